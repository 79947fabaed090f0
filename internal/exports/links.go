// Package exports owns taking a tenant's links and clicks out, as streams. It reads a page at a time,
// so a slow reader holds no connection.
package exports

import (
	"cmp"
	"context"
	"io"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/access"
	"waypost/internal/clicks"
	"waypost/internal/linkfile"
	"waypost/internal/links"
	"waypost/internal/store"
)

const pageSize = 2000

// Service writes the exports.
type Service struct {
	Store  *store.Store
	Links  *links.Service
	Clicks *clicks.Service
}

// WriteLinks writes every link that is not deleted, oldest first, in a form that can be imported.
func (s *Service) WriteLinks(ctx context.Context, to io.Writer, format linkfile.Format) error {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return err
	}
	file := linkfile.NewWriter(to, format)
	for after := (&ent.Link{}); ; {
		page, err := s.Store.Ent.Link.Query().Where(link.DeletedAtIsNil(), func(rows *sql.Selector) {
			rows.Where(sql.CompositeGT([]string{link.FieldCreatedAt, link.FieldID}, after.CreatedAt, after.ID))
		}).Order(link.ByCreatedAt(), link.ByID()).Limit(pageSize).All(ctx)
		if err != nil {
			return err
		} else if len(page) == 0 {
			return file.Close()
		}
		if err := s.writePage(ctx, file, page); err != nil {
			return err
		}
		after = page[len(page)-1]
	}
}

func (s *Service) writePage(ctx context.Context, file *linkfile.Writer, page []*ent.Link) error {
	ids := make([]uuid.UUID, len(page))
	for i, row := range page {
		ids[i] = row.ID
	}
	if caller, _ := access.Caller(ctx); !caller.Holds(access.LinksWrite) {
		for _, row := range page {
			row.Plan.WithholdPassword()
		}
	}
	totals, err := s.Clicks.Totals(ctx, ids)
	for i := 0; i < len(page) && err == nil; i++ {
		var l links.Link
		if l, err = s.Links.Describe(ctx, page[i]); err == nil {
			err = file.Write(rowOf(l.Link, totals[l.ID].Clicks), l.ShortURL, totals[l.ID].Imported)
		}
	}
	return err
}

// rowOf has a blocked link as deactivated, so that no import brings it back to life.
func rowOf(l *ent.Link, clicks int64) linkfile.Row {
	return linkfile.Row{
		Host: l.Hostname, Code: l.Code, URL: l.URL, Title: *cmp.Or(l.Title, new("")), Notes: *cmp.Or(l.Notes, new("")), Tags: l.Tags,
		CreatedAt: &l.CreatedAt, StartsAt: l.StartsAt, ExpiresAt: l.ExpiresAt, Clicks: &clicks, ClickCap: l.ClickCap, RedirectStatus: &l.RedirectStatus,
		Deactivated: l.Deactivated || l.BlockReason != nil, Archived: l.Archived, Private: l.Private, AnyCase: l.AnyCase, Plan: l.Plan,
	}
}
