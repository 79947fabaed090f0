// Package exports owns taking a tenant's links and clicks out, as streams. It reads a page at a time,
// so a slow reader holds no connection.
package exports

import (
	"cmp"
	"context"
	"io"
	"strings"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/predicate"
	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/fair"
	"waypost/internal/platform/store"
)

const pageSize = 1000

var (
	// downloads bounds memory, since each holds a page for as long as its reader takes.
	downloads = &fair.Pool{Name: "exports", Size: 24, Share: 3}
	// pages bounds the work of reading them.
	pages = &fair.Pool{Name: "exports", Size: 2, Share: 1, Queue: downloads.Share}
)

// Service writes the exports.
type Service struct {
	Store  *store.Store
	Links  *links.Service
	Clicks *clicks.Service
}

// WriteLinks writes every link that is not deleted, oldest first, in a form that can be imported.
// A link that has a password is marked so, and no import takes it.
func (s *Service) WriteLinks(ctx context.Context, to io.Writer, format linkfile.Format) error {
	return s.writeLinks(ctx, to, format, false)
}

// WriteLinksWithPasswordHashes is WriteLinks for an owner who wants those links to import too.
func (s *Service) WriteLinksWithPasswordHashes(ctx context.Context, to io.Writer, format linkfile.Format) error {
	return s.writeLinks(ctx, to, format, true)
}

func (s *Service) writeLinks(ctx context.Context, to io.Writer, format linkfile.Format, withHashes bool) error {
	caller, err := access.Require(ctx, access.LinksRead)
	if err != nil {
		return err
	}
	if withHashes && !caller.Holds(access.OwnershipWrite) {
		return fault.New(fault.Forbidden, "Only an owner can export password hashes. A key needs %s.",
			access.OwnershipWrite.Name())
	}
	release, err := downloads.Take(ctx, fair.Caller(ctx))
	if err != nil {
		return err
	}
	defer release()
	var file linkWriter = linkfile.NewWriter(to, format)
	if format == linkfile.Parquet {
		file = parquetLinks{NewTable[parquetLink](to, format, nil, nil)}
	}
	for after := (&ent.Link{}); ; {
		page, totals, err := s.linksAfter(ctx, after)
		if err != nil {
			return err
		} else if len(page) == 0 {
			return file.Close()
		}
		for _, row := range page {
			if row.Routing != nil {
				row.Routing.Detour = nil // It is no setting.
			}
			if !withHashes {
				row.Routing.WithholdPassword()
			}
			if err := s.writeLink(ctx, file, row, totals[row.ID]); err != nil {
				return err
			}
		}
		after = page[len(page)-1]
	}
}

func (s *Service) pageAfter(ctx context.Context, after *ent.Link, conditions ...predicate.Link) ([]*ent.Link, error) {
	release, err := pages.Take(ctx, fair.Caller(ctx))
	if err != nil {
		return nil, err
	}
	defer release()
	return s.Store.Ent.Link.Query().Where(conditions...).Where(link.DeletedAtIsNil(), func(rows *sql.Selector) {
		rows.Where(sql.CompositeGT([]string{link.FieldCreatedAt, link.FieldID}, after.CreatedAt, after.ID))
	}).Order(link.ByCreatedAt(), link.ByID()).Limit(pageSize).All(ctx)
}

func (s *Service) linksAfter(ctx context.Context, after *ent.Link) ([]*ent.Link, map[uuid.UUID]clicks.Counts, error) {
	page, err := s.pageAfter(ctx, after)
	if err != nil {
		return nil, nil, err
	}
	listed := make([]uuid.UUID, len(page))
	for i, row := range page {
		listed[i] = row.ID
	}
	totals, err := s.Clicks.Totals(ctx, listed)
	return page, totals, err
}

func (s *Service) writeLink(ctx context.Context, file linkWriter, row *ent.Link, total clicks.Counts) error {
	l, err := s.Links.Describe(ctx, row)
	if err != nil {
		return err
	}
	return file.Write(rowOf(row, total.Clicks), l.ShortURL, total.Imported)
}

// rowOf has a blocked link as deactivated, so that no import brings it back to life.
func rowOf(l *ent.Link, clicks int64) linkfile.Row {
	return linkfile.Row{
		Host: l.Hostname, Code: l.Code, URL: l.URL, Title: *cmp.Or(l.Title, new("")), Notes: *cmp.Or(l.Notes, new("")),
		Tags: l.Tags, ExternalID: *cmp.Or(l.ExternalID, new("")), Metadata: l.Metadata, ID: ids.Link.Format(l.ID),
		Origin:    strings.ToUpper(l.Origin),
		CreatedAt: &l.CreatedAt, StartsAt: l.StartsAt, ExpiresAt: l.ExpiresAt, Clicks: &clicks, ClickCap: l.ClickCap,
		RedirectStatus: &l.RedirectStatus,
		Deactivated:    l.Deactivated || l.BlockReason != nil, Archived: l.Archived, Private: l.Private,
		AnyCase: l.AnyCase, Routing: l.Routing,
	}
}
