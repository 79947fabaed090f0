package abuse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/tenant"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/links"
	"waypost/internal/platform/store"
)

// rateWindow is the time over which a case's click rate is taken.
const rateWindow = 5 * time.Minute

var errNoCase = fault.At("id", fault.NotFound, "There is no such case.")

// Case is everything that is known against one link, tenant or list entry.
type Case struct {
	ID, SubjectID    uuid.UUID
	LinkID, TenantID uuid.NullUUID
	HeldEntry        *string
	Severity         Severity
	Sources          []Source
	OpenedAt         time.Time
	Reports          int
	ClicksPerMinute  float64
	// Claimant is null once a claim has lapsed.
	Claimant           uuid.NullUUID
	ClaimantName       *string
	ClosedAt           *time.Time
	Outcome            *Action
	DecidedBy, Note    *string
	TenantName         *string
	Blocked, Suspended bool
	TenantDeleted      bool

	Link *Reviewed `db:"-"`
}

// Reviewed is any tenant's link.
type Reviewed struct {
	links.Link
	TenantName      string
	TenantSuspended bool
	TenantDeleted   bool
}

// caseSQL selects Cases from the rows of `cases` that the condition picks.
func caseSQL(condition, order string) string {
	return `
		SELECT c.id, c.subject_id, c.link_id, c.tenant_id, c.held_entry, c.severity, c.sources, c.opened_at,
			(SELECT count(DISTINCT coalesce(sender, key)) FROM findings WHERE case_id = c.id AND source = 'report'),
			c.rate, c.claimant, ` +
		access.NameSQL("c.claimant") + `,
			c.closed_at, c.outcome, ` + access.NameSQL("c.decided_by") +
		`, c.note, (SELECT name FROM tenants WHERE id = c.tenant_id),
			EXISTS (SELECT FROM links WHERE id = c.link_id AND block_reason IS NOT NULL),
			EXISTS (SELECT FROM tenants WHERE id = c.tenant_id AND suspended_at IS NOT NULL),
			EXISTS (SELECT FROM tenants WHERE id = c.tenant_id AND deleted_at IS NOT NULL)
		FROM (
			SELECT *, CASE WHEN claimed_at > $2 AND closed_at IS NULL THEN claimed_by END AS claimant
			FROM (
				SELECT cases.*, coalesce(requests, 0)::float8 / ` + fmt.Sprint(rateWindow.Minutes()) + ` AS rate
				FROM cases LEFT JOIN unnest($4::uuid[], $5::bigint[]) recent (link_id, requests) USING (link_id)
			) cases
			WHERE ` + condition + ` ORDER BY ` + order + ` LIMIT $3
		) c ORDER BY ` + order
}

// Cases returns the first of the open or the closed cases, with a source if one is given, and how many there are.
func (s *Service) Cases(
	ctx context.Context, first *int, closed bool, source Source,
) (cases []Case, total int, err error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return nil, 0, err
	}
	ctx = access.AcrossTenants(ctx)
	size, err := paging.Size(first)
	if err != nil {
		return nil, 0, err
	}
	// One step of severity weighs as much as ten times the clicks.
	state, order := `closed_at IS NULL`, `(rate + 1) * 10 ^ severity DESC, opened_at, id`
	if closed {
		state, order = `closed_at IS NOT NULL`, `closed_at DESC`
	}
	if err := s.Store.QueryRow(ctx, `SELECT count(*) FROM cases WHERE `+state+
		` AND ($1 = '' OR $1 = ANY(sources))`, source).Scan(&total); err != nil {
		return nil, 0, err
	}
	cases, err = s.cases(ctx, state+` AND ($1 = '' OR $1 = ANY(sources))`, order, size, source)
	return cases, total, err
}

// Case returns one case.
func (s *Service) Case(ctx context.Context, id uuid.UUID) (Case, error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return Case{}, err
	}
	ctx = access.AcrossTenants(ctx)
	found, err := s.cases(ctx, `id = $1`, `id`, 1, id)
	if err != nil {
		return Case{}, err
	} else if len(found) == 0 {
		return Case{}, errNoCase
	}
	return found[0], nil
}

// cases takes a condition with one argument. Open cases are ranked by their links' clicks, so all of those are counted.
func (s *Service) cases(ctx context.Context, condition, order string, size int, argument any) ([]Case, error) {
	shown, err := store.Column[uuid.UUID](ctx, s.Store, `
		SELECT link_id FROM (
			SELECT link_id FROM cases WHERE closed_at IS NULL AND `+condition+`
			UNION (SELECT link_id FROM cases WHERE `+condition+` ORDER BY closed_at DESC LIMIT $2)
		) c WHERE link_id IS NOT NULL`, argument, size)
	if err != nil {
		return nil, err
	}
	requests, err := s.requests(ctx, shown, rateWindow)
	if err != nil {
		return nil, err
	}
	clicked, counts := slices.Collect(maps.Keys(requests)), []int64{}
	for _, link := range clicked {
		counts = append(counts, requests[link])
	}
	cases, err := store.Rows[Case](ctx, s.Store, caseSQL(condition, order), argument, s.Now().Add(-claimLifetime),
		size, clicked, counts)
	if err != nil {
		return nil, err
	}
	byLink := map[uuid.UUID][]*Case{}
	var ids []uuid.UUID
	for i, c := range cases {
		byLink[c.LinkID.UUID], ids = append(byLink[c.LinkID.UUID], &cases[i]), append(ids, c.LinkID.UUID)
	}
	reviewed, err := s.reviewed(ctx, s.Store.Ent.Link.Query().Where(link.IDIn(ids...)))
	for i, l := range reviewed {
		for _, c := range byLink[l.ID] {
			c.Link = &reviewed[i]
		}
	}
	return cases, err
}

func (s *Service) reviewed(ctx context.Context, query *ent.LinkQuery) ([]Reviewed, error) {
	rows, err := query.All(access.AcrossTenants(ctx))
	if err != nil {
		return nil, err
	}
	owners := make([]uuid.UUID, len(rows))
	for i, row := range rows {
		owners[i] = row.TenantID
	}
	found, err := s.Store.Ent.Tenant.Query().Where(tenant.IDIn(owners...)).All(ctx)
	byID := map[uuid.UUID]ent.Tenant{}
	for _, owner := range found {
		byID[owner.ID] = *owner
	}
	reviewed := make([]Reviewed, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		owner := byID[rows[i].TenantID]
		reviewed[i].TenantName, reviewed[i].TenantSuspended = owner.Name, owner.SuspendedAt != nil
		reviewed[i].TenantDeleted = owner.DeletedAt != nil
		reviewed[i].Link, err = s.Links.Describe(ctx, rows[i])
	}
	return reviewed, err
}
