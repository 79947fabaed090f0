package abuse

import (
	"cmp"
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/core/spreadsheet"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

// Evidence is one record, with its reviewer's present name.
type Evidence struct {
	ID                                     uuid.UUID
	At                                     time.Time
	Action                                 string
	TenantID                               uuid.UUID
	Link, Destination, Reason, Feed, Match *string
	Score                                  *int
	ReviewerID                             uuid.NullUUID
	Reviewer                               *string
	Note                                   string
	// These are the tenant's name and state today.
	TenantName      string
	TenantSuspended bool
}

var evidenceColumns = []string{
	"id", "created_at", "action", "tenant_id", "link", "destination", "reason", "feed", "match", "score", "reviewer_id",
	access.NameSQL("reviewer_id"), "note", `coalesce((SELECT name FROM tenants WHERE id = evidence.tenant_id), '')`,
	`EXISTS (SELECT FROM tenants WHERE id = evidence.tenant_id AND suspended_at IS NOT NULL)`,
}

func (s *Service) recordEvidence(ctx context.Context, tx *store.Tx, rows []*ent.Link, r ruling) error {
	var records, subjects []uuid.UUID
	var feeds, matches []string
	var scores []int
	for _, row := range rows {
		hit := r.hits[row.ID]
		records, subjects = append(records, uuid.Must(uuid.NewV7())), append(subjects, row.ID)
		feeds, matches, scores = append(feeds, hit.Feed), append(matches, hit.Match), append(scores, hit.Score)
	}
	return tx.Write(ctx, `
		INSERT INTO evidence (id, created_at, action, tenant_id, link_id, link, destination, reason, feed, match, score,
			reviewer_id, wave_id, note)
		SELECT e.id, $1, CASE $2::text WHEN '' THEN 'reinstate' ELSE 'block' END, l.tenant_id, l.id,
			l.hostname || '/' || l.code, l.url,
			nullif($2, ''), nullif(e.feed, ''), nullif(e.match, ''), nullif(e.score, 0), $3, $4, $5
		FROM unnest($6::uuid[], $7::uuid[], $8::text[], $9::text[], $10::integer[]) e (id, link_id, feed, match, score)
		JOIN links l ON l.id = e.link_id`,
		s.Now(), r.Reason, access.Actor(ctx), r.wave, r.note, records, subjects, feeds, matches, scores)
}

// Evidence returns a page of the records, newest first. The search is a tenant's ID, or text in its name, the short
// URL, the destination or the note.
func (s *Service) Evidence(
	ctx context.Context, search string, request paging.Request,
) (page paging.Page[Evidence], err error) {
	ctx = access.AcrossTenants(ctx)
	_, err = access.Require(ctx, access.Moderate)
	if err != nil {
		return page, err
	}
	if err := fault.CheckText("search", search, destination.MaxBytes); err != nil {
		return page, err
	}
	typed := strings.TrimSpace(search)
	if search = screening.Refang(search); search == "" {
		return s.evidence(ctx, request)
	}
	short := strings.TrimPrefix(strings.TrimPrefix(search, "https://"), "http://")
	if origin, code, ok := strings.Cut(short, "/"); ok {
		hostname, _, _ := strings.Cut(origin, ":")
		short = hostname + "/" + code
	}
	named := sql.Select("id").From(sql.Table("tenants")).Where(sql.ContainsFold("name", typed))
	return s.evidence(ctx, request, sql.Or(sql.ContainsFold("link", short), sql.ContainsFold("destination", search),
		sql.ContainsFold("note", typed), sql.EQ("tenant_id", ids.Tenant.Parse(typed)), sql.In("tenant_id", named)))
}

func (s *Service) evidence(
	ctx context.Context, request paging.Request, conditions ...*sql.Predicate,
) (page paging.Page[Evidence], err error) {
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	query, args := window.Query("evidence", evidenceColumns, conditions...)
	records, err := store.Rows[Evidence](ctx, s.Store, query, args...)
	return paging.Cut(window, records), err
}

// ExportEvidence writes every record as CSV, oldest first. Destinations are exact, not defanged.
func (s *Service) ExportEvidence(ctx context.Context, to io.Writer) error {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return err
	}
	ctx = access.AcrossTenants(ctx)
	rows, err := s.Store.Query(ctx,
		`SELECT `+strings.Join(evidenceColumns, ", ")+` FROM evidence ORDER BY created_at, id`)
	if err != nil {
		return err
	}
	defer rows.Close()
	out := spreadsheet.NewCSV(to, "time", "action", "tenant", "link", "destination", "reason", "feed", "match", "score",
		"reviewer_id", "reviewer", "note")
	for rows.Next() {
		e, err := pgx.RowToStructByPos[Evidence](rows)
		if err != nil {
			return err
		}
		out.Row(e.cells()...)
	}
	return cmp.Or(rows.Err(), out.Close())
}

func (e Evidence) cells() []string {
	text := func(cell *string) string { return spreadsheet.Text(*cmp.Or(cell, new(""))) }
	var score, reviewer string
	if e.Score != nil {
		score = strconv.Itoa(*e.Score)
	}
	if e.ReviewerID.Valid {
		reviewer = e.ReviewerID.UUID.String()
	}
	return []string{
		e.At.UTC().Format(time.RFC3339Nano), e.Action, ids.Tenant.Format(e.TenantID), text(e.Link), text(e.Destination),
		text(e.Reason), text(e.Feed), text(e.Match), score, reviewer, text(e.Reviewer), text(&e.Note),
	}
}
