package abuse

import (
	"context"
	"errors"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/ent/link"
	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/links"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

const (
	trendHours   = 48
	relatedShown = 20
)

// File is the background of a case.
type File struct {
	Findings     []Finding
	Destinations []Checked
	// Content is what the link shows or opens beside those.
	Content string
	// Trend is the link's visits by the hour, oldest first. It is empty while statistics are unavailable.
	Trend        []int64
	Edits        []Edit
	Tenant       *TenantHistory
	Related      []Reviewed
	RelatedCount int
}

// Finding is one reason for a case.
type Finding struct {
	Source        Source
	At            time.Time
	Title, Detail string
	Contact       *string
}

// Checked is a destination, and what its last check found.
type Checked struct {
	Location  string
	CheckedAt *time.Time
	Chain     []screening.Step
	Problem   *string
}

// Edit is a change of a link's destination.
type Edit struct {
	At       time.Time
	From, To string
}

// TenantHistory is a tenant's record.
type TenantHistory struct {
	CreatedAt           time.Time
	Suspended           bool
	Links, BlockedLinks int64
	OtherCases          int
	Evidence            []Evidence
}

// File gathers what an analyst reads before deciding.
func (s *Service) File(ctx context.Context, c Case) (f File, err error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return f, err
	}
	ctx = access.AcrossTenants(ctx)
	f.Findings, err = store.Rows[Finding](ctx, s.Store, `
		SELECT source, created_at, title, detail, contact FROM (
			SELECT * FROM findings WHERE case_id = $1 ORDER BY source = 'report', key <> $2, created_at DESC LIMIT 100
		) shown ORDER BY created_at DESC`, c.ID, ownersAppeal)
	if err == nil && c.TenantID.Valid {
		f.Tenant, err = s.history(ctx, c)
	}
	switch {
	case err != nil:
	case c.Link != nil:
		err = errors.Join(s.aboutLink(ctx, &f, c.Link), s.relate(ctx, &f, screening.HostArea(c.Link.URL), c.Link.ID))
	case c.HeldEntry != nil:
		err = s.relate(ctx, &f, screening.EntryArea(*c.HeldEntry), uuid.Nil)
	}
	return f, err
}

func (s *Service) aboutLink(ctx context.Context, f *File, l *Reviewed) (err error) {
	id := l.ID
	f.Content = links.ContentOf(l.Link.Link)
	f.Destinations, err = store.Rows[Checked](ctx, s.Store, `
		SELECT location, checked_at, chain, problem FROM destinations WHERE subject_id = $1 AND hop_of = 0
		ORDER BY added_at, location`, id)
	if err != nil {
		return err
	}
	f.Edits, err = store.Rows[Edit](ctx, s.Store, `
		SELECT * FROM (
			SELECT replaced_at, fields ->> 'url' AS was, coalesce(lead(fields ->> 'url') OVER (ORDER BY number),
				(SELECT url FROM links WHERE id = $1)) AS became
			FROM link_versions WHERE link_id = $1
		) edits WHERE was <> became ORDER BY replaced_at DESC LIMIT 50`, id)
	if err != nil {
		return err
	}
	hours := make([]time.Time, trendHours)
	for i := range hours {
		hours[i] = s.Now().Add(time.Duration(i-trendHours) * time.Hour)
	}
	f.Trend, _, err = s.Clicks.Measure(ctx,
		clicks.Query{Scope: clicks.Scope{Tenant: l.TenantID, Link: id}, From: hours[0]}, clicks.Everyone, hours)
	if fault.CodeOf(err) == fault.Unavailable {
		f.Trend, err = []int64{}, nil
	}
	return err
}

func (s *Service) relate(ctx context.Context, f *File, area screening.Area, except uuid.UUID) (err error) {
	query := s.Store.Ent.Link.Query().Where(link.IDNEQ(except), within(area))
	if f.RelatedCount, err = query.Clone().Count(access.AcrossTenants(ctx)); err != nil {
		return err
	}
	f.Related, err = s.reviewed(ctx, query.Order(link.ByCreatedAt(sql.OrderDesc())).Limit(relatedShown))
	return err
}

func within(area screening.Area) func(*sql.Selector) {
	return func(links *sql.Selector) { links.Where(area.Holds(links.C(link.FieldID))) }
}

func (s *Service) history(ctx context.Context, c Case) (*TenantHistory, error) {
	h, tenant := &TenantHistory{Suspended: c.Suspended}, c.TenantID.UUID
	err := s.Store.QueryRow(ctx, `
		SELECT created_at, coalesce((SELECT live_links FROM wallets WHERE tenant_id = $1), 0),
			(SELECT count(*) FROM links WHERE ever_stopped AND tenant_id = $1 AND block_reason IS NOT NULL),
			(SELECT count(*) FROM cases WHERE tenant_id = $1 AND id <> $2)
		FROM tenants WHERE id = $1`, tenant, c.ID).Scan(&h.CreatedAt, &h.Links, &h.BlockedLinks, &h.OtherCases)
	if err != nil {
		return nil, err
	}
	latest, err := s.evidence(ctx, paging.Request{First: new(10)}, sql.EQ("tenant_id", tenant))
	h.Evidence = latest.Items
	return h, err
}
