package links

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

// lostDestination stands in for that of a link which Redis knows only as stopped. Nobody can own the name.
const lostDestination = "https://destination-lost.invalid/"

// ErrCodeReissued means that the database has given a recovered link's code to another link.
var ErrCodeReissued = errors.New("another link has this code")

// Recover writes the later state that Redis has for a link into a restored database, and reports
// whether the link was missing. It charges nothing, tells nobody, and leaves publishing to a rebuild.
func (s *Service) Recover(
	ctx context.Context, tx *store.Tx, key projection.Key, record *projection.Record,
) (missing bool, err error) {
	ctx = access.InTenant(ctx, record.TenantID)
	if err := s.recoverTransfer(ctx, tx, record); err != nil {
		return false, err
	}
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
	row.BlockReason, row.BlockCredit = nil, orNil(string(record.Credit))
	if record.State == projection.Blocked {
		row.BlockReason = new(projection.ReasonNames[record.Reason])
	}
	err = save(ctx, tx, row)
	if counted := row.DeletedAt == nil; err == nil && counted != wasCounted { // The quota has already had its say.
		err = tx.Write(ctx, `
			UPDATE wallets SET live_links = greatest(live_links + CASE WHEN $2 THEN 1 ELSE -1 END, 0)
			WHERE tenant_id = $1`, row.TenantID, counted)
	}
	switch {
	case err != nil:
		return false, err
	case row.DeletedAt != nil:
		return missing, screening.Untrack(ctx, tx, row.ID)
	}
	return missing, s.Screener.Retrack(ctx, tx, row.ID, destinationsOf(row), false)
}

// recoverTransfer gives a link to the tenant that Redis has for it, if that is another.
func (s *Service) recoverTransfer(ctx context.Context, tx *store.Tx, record *projection.Record) error {
	everywhere := access.AcrossTenants(ctx)
	row, err := tx.Ent.Link.Query().Where(link.ID(record.LinkID), link.TenantIDNEQ(record.TenantID)).Only(everywhere)
	if err != nil {
		return ent.MaskNotFound(err)
	}
	on, err := s.Domains.ForRecoveredLink(ctx, tx, row.Hostname)
	if err != nil {
		return err
	}
	if row.DeletedAt == nil {
		wallet.HandOverLinks(everywhere, tx, row.TenantID, record.TenantID, 1)
	}
	leaveBehind(everywhere, tx, []uuid.UUID{row.ID})
	s.passTo(record.TenantID, row)
	row.DomainID = on.ID
	return save(everywhere, tx, row)
}

// Replayed completes links whose rows a journal has written back: it reserves their codes and indexes their
// destinations.
func (s *Service) Replayed(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
	rows, err := tx.Ent.Link.Query().Where(link.IDIn(ids...)).All(access.AcrossTenants(ctx))
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := reserveAgain(ctx, tx, row); err != nil {
			return err
		}
		var destinations []string
		if row.DeletedAt == nil {
			destinations = destinationsOf(row)
		}
		if err := s.Screener.Retrack(ctx, tx, row.ID, append([]string{}, destinations...), false); err != nil {
			return err
		}
	}
	// A tombstone with no destination has been erased, and so has its history. So has that of a link that has moved.
	return tx.Write(ctx, `
		DELETE FROM link_versions WHERE link_id IN (SELECT id FROM links WHERE id = ANY($1) AND url = ''
			UNION ALL SELECT link_id FROM link_moves WHERE link_id = ANY($1) AND pending_since >= now())`, ids)
}

// reserveAgain does nothing if the link has its code already.
func reserveAgain(ctx context.Context, tx *store.Tx, row *ent.Link) error {
	holders, err := holdersOf(ctx, tx.Ent, row.Hostname, codes.Fold(row.Code))
	if err != nil || slices.ContainsFunc(holders, func(holder *ent.Reservation) bool { return holder.ID == row.ID }) {
		return err
	}
	for _, holder := range holders {
		if row.AnyCase || holder.AnyCase || holder.Code == row.Code {
			return fmt.Errorf("%s/%s: %w", row.Hostname, row.Code, ErrCodeReissued)
		}
	}
	reserve(ctx, tx, newLink{Link: row})
	return nil
}

// insertLost reserves the code, and gives it a tombstone for the record to fill.
func (s *Service) insertLost(
	ctx context.Context, tx *store.Tx, key projection.Key, record *projection.Record,
) (*ent.Link, error) {
	hostname, code, anyCase := key.Code()
	on, err := s.Domains.ForRecoveredLink(ctx, tx, hostname)
	if err != nil {
		return nil, err
	}
	row := s.draft(record.TenantID, on)
	row.ID, row.Code, row.AnyCase, row.URL = record.LinkID, code, anyCase, lostDestination
	row.CreatedAt, row.DeletedAt = time.Unix(row.ID.Time().UnixTime()), new(s.now())
	if err := reserveAgain(ctx, tx, row); err != nil {
		return nil, err
	}
	return row, insert(ctx, tx, row)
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
		if backup := routingOf(row).BackupURL; string(record.Location) != backup { // or else it is on a detour
			row.URL = string(record.Location)
		}
		row.RedirectStatus, row.Private, row.CapReached = record.Status, record.Private, record.CapReached
		row.StartsAt, row.ExpiresAt = instant(record.StartsAt), instant(record.ExpiresAt)
		if record.ClickCap > 0 {
			row.ClickCap = new(record.ClickCap)
		}
		return applyRouting(row, record)
	}
	return nil
}

func applyRouting(row *ent.Link, record *projection.Record) error {
	options, err := projection.DecodeRouting(record.Routing)
	if err != nil || (row.Routing == nil && len(record.Routing)+len(record.ClickKey) == 0) {
		return err
	}
	options.Numbered, options.BackupURL = routingOf(row).Numbered, routingOf(row).BackupURL
	options.TrackConversions = len(record.ClickKey) > 0
	for _, button := range cmp.Or(options.Page, &routing.Page{}).Buttons {
		options.Numbered = max(options.Numbered, button.Number)
	}
	for _, rule := range options.Rules {
		options.Numbered = max(options.Numbered, rule.Number)
	}
	for _, variant := range options.Variants {
		options.Numbered = max(options.Numbered, variant.Number)
	}
	row.Routing = options
	return nil
}

func instant(microseconds int64) *time.Time {
	if microseconds == 0 {
		return nil
	}
	return new(time.UnixMicro(microseconds))
}
