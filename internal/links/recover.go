package links

import (
	"cmp"
	"context"
	"errors"
	"time"

	"waypost/ent"
	"waypost/internal/access"
	"waypost/internal/codes"
	"waypost/internal/projection"
	"waypost/internal/screening"
	"waypost/internal/store"
)

// lostDestination stands in for that of a link which Redis knows only as stopped. Nobody can own the name.
const lostDestination = "https://destination-lost.invalid/"

// ErrCodeReissued means that the database has given a recovered link's code to another link.
var ErrCodeReissued = errors.New("another link has this code")

// Recover writes the later state that Redis has for a link into a restored database, and reports
// whether the link was missing. It charges nothing, tells nobody, and leaves publishing to a rebuild.
func (s *Service) Recover(ctx context.Context, tx *store.Tx, key projection.Key, record *projection.Record) (missing bool, err error) {
	ctx = access.InTenant(ctx, record.TenantID)
	row, err := tx.Ent.Link.Get(ctx, record.LinkID)
	if missing = ent.IsNotFound(err); missing {
		row, err = s.insertLost(ctx, tx, key, record)
	}
	if err != nil {
		return false, err
	}
	wasCounted := row.DeletedAt == nil
	if err := s.applyRecord(row, record); err != nil {
		return false, err
	}
	var reason string
	if record.State == projection.Blocked {
		reason = projection.ReasonNames[record.Reason]
	}
	err = cmp.Or(save(ctx, tx, row),
		tx.Write(ctx, `UPDATE links SET block_reason = $2, block_credit = $3 WHERE id = $1`, row.ID, orNil(reason), orNil(string(record.Credit))))
	if counted := row.DeletedAt == nil; err == nil && counted != wasCounted { // The quota has already had its say.
		err = tx.Write(ctx, `UPDATE wallets SET live_links = greatest(live_links + CASE WHEN $2 THEN 1 ELSE -1 END, 0) WHERE tenant_id = $1`, row.TenantID, counted)
	}
	switch {
	case err != nil:
		return false, err
	case row.DeletedAt != nil:
		return missing, screening.Untrack(ctx, tx, row.ID)
	}
	return missing, s.Screener.Retrack(ctx, tx, row.ID, destinationsOf(row), false)
}

// insertLost reserves the code, and gives it a tombstone for the record to fill.
func (s *Service) insertLost(ctx context.Context, tx *store.Tx, key projection.Key, record *projection.Record) (*ent.Link, error) {
	hostname, code, anyCase := key.Code()
	holders, err := holdersOf(ctx, tx.Ent, hostname, codes.Fold(code))
	if err != nil {
		return nil, err
	}
	var variant string
	for _, holder := range holders {
		if variant = code; anyCase || holder.AnyCase || holder.Code == code {
			return nil, ErrCodeReissued
		}
	}
	on, err := s.Domains.ForRecoveredLink(ctx, tx, hostname)
	if err != nil {
		return nil, err
	}
	err = tx.Write(ctx, `
		WITH reserved AS (INSERT INTO reservations (id, hostname, code, any_case, folded, variant) VALUES ($1, $2, $3, $4, $5, $6))
		INSERT INTO links (id, hostname, code, any_case, tenant_id, domain_id, url, url_digest, created_at, updated_at, deleted_at)
		VALUES ($1, $2, $3, $4, $7, $8, $9, 0, $10, $10, $11)`,
		record.LinkID, hostname, code, anyCase, codes.Fold(code), variant, record.TenantID, on.ID, lostDestination,
		time.Unix(record.LinkID.Time().UnixTime()), s.now())
	if err != nil {
		return nil, err
	}
	return tx.Ent.Link.Get(ctx, record.LinkID)
}

// applyRecord changes only what the record knows: a stop hides all that ranks below it.
func (s *Service) applyRecord(row *ent.Link, record *projection.Record) error {
	row.Version, row.UpdatedAt = max(row.Version, record.Version.Counter()), s.now()
	// Any edit may have been a stop, which a rebuild must write first.
	row.EverStopped = row.EverStopped || record.Version.Counter() > 1 || record.State != projection.Live
	switch record.State {
	case projection.Blocked:
	case projection.Deleted:
		row.DeletedAt = cmp.Or(row.DeletedAt, &row.UpdatedAt)
	case projection.Deactivated:
		row.DeletedAt, row.Deactivated = nil, true
	case projection.Live:
		row.DeletedAt, row.Deactivated = nil, false
		row.URL, row.RedirectStatus, row.Private, row.CapReached = string(record.Location), record.Status, record.Private, record.CapReached
		row.StartsAt, row.ExpiresAt = instant(record.StartsAt), instant(record.ExpiresAt)
		return applyPlan(row, record.Plan)
	}
	return nil
}

func applyPlan(row *ent.Link, encoded []byte) error {
	plan, err := projection.DecodePlan(encoded)
	if err != nil || (row.Plan == nil && len(encoded) == 0) {
		return err
	}
	if row.Plan != nil {
		plan.Numbered = row.Plan.Numbered
	}
	for _, rule := range plan.Rules {
		plan.Numbered = max(plan.Numbered, rule.Number)
	}
	for _, variant := range plan.Variants {
		plan.Numbered = max(plan.Numbered, variant.Number)
	}
	row.Plan = plan
	return nil
}

func instant(microseconds int64) *time.Time {
	if microseconds == 0 {
		return nil
	}
	return new(time.UnixMicro(microseconds))
}
