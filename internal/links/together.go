package links

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

// MaxTogether is the most links with destinations, which take time to screen, to make or change in one transaction.
const MaxTogether = 100

// ItemError says which of several links is at fault.
type ItemError struct {
	Place int
	Err   error
}

func (e *ItemError) Error() string { return fmt.Sprintf("link %d: %s", e.Place+1, e.Err) }
func (e *ItemError) Unwrap() error { return e.Err }

// CreateTogether makes all of the links, with generated codes, or none. also runs in their transaction.
// Like UpdateTogether, it returns how soon every visitor gets them.
func (s *Service) CreateTogether(
	ctx context.Context, domain string, wanted []Settings, maxCost *int64, also func(*store.Tx, []uuid.UUID) error,
) (within time.Duration, err error) {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err != nil {
		return 0, err
	}
	room, err := s.Wallets.Room(ctx)
	if err = cmp.Or(err, s.Wallets.KeepTo(ctx, maxCost, room.Cost(len(wanted)))); err == nil {
		ctx, err = s.Trust.BeginBulk(ctx)
	}
	if err != nil {
		return 0, err
	}
	on, err := s.Domains.ForNewLink(ctx, domain)
	if err != nil {
		return 0, err
	}
	fresh, rows, made := make([]newLink, len(wanted)), make([]*ent.Link, len(wanted)), make([]uuid.UUID, len(wanted))
	bill := wallet.NewBill(ctx, maxCost)
	for i, settings := range wanted {
		rows[i] = s.draft(caller.TenantID, on)
		fresh[i], made[i] = newLink{Link: rows[i], bill: bill}, rows[i].ID
		if fresh[i].admission, err = s.fill(ctx, rows[i], on, CreateInput{Settings: settings}); err != nil {
			return 0, &ItemError{i, err}
		}
	}
	for range createAttempts {
		for _, row := range rows {
			for !generate(ctx, row, on) { //nolint:revive // Nearly every code is fit.
			}
		}
		err = s.add(ctx, fresh, 0, func(tx *store.Tx) error { return also(tx, made) },
			func(*store.Tx) error { return nil })
		if err == nil {
			return s.Publisher.Deliver(ctx, changeToAll(rows)), nil
		} else if !store.Violates(err, codeIsTaken) {
			return 0, err
		}
		s.collisions.Inc()
	}
	return 0, errExhausted(on)
}

// UpdateTogether edits all of the links or none, but passes over those that are deleted or blocked.
// An edit is worked out from the link as it is. first runs in their transaction.
func (s *Service) UpdateTogether(
	ctx context.Context, ids []uuid.UUID, editOf func(place int, row *ent.Link) UpdateInput,
	first func(*store.Tx) error,
) (within time.Duration, err error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return 0, err
	}
	rows, err := s.Store.Ent.Link.Query().Where(link.IDIn(ids...), link.DeletedAtIsNil(), link.BlockReasonIsNil()).
		Order(link.ByID()).All(ctx)
	if err != nil {
		return 0, err
	}
	edits := make([]*edit, len(rows))
	for i, row := range rows {
		place := slices.Index(ids, row.ID)
		if edits[i], err = s.prepare(ctx, row, editOf(place, row)); err != nil {
			return 0, &ItemError{place, err}
		}
	}
	changes := make([]publisher.Change, len(rows))
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		err := first(tx)
		for i := 0; i < len(rows) && err == nil; i++ {
			_, changes[i], err = s.changeIn(ctx, tx, rows[i].ID, audit.LinkUpdate, func(_ *store.Tx,
				row *ent.Link) error {
				if row.Revision != rows[i].Revision || row.DeletedAt != nil || row.BlockReason != nil {
					return fault.New(fault.EditConflict, "One of the links has just been changed. Try again.")
				}
				return edits[i].apply(row)
			})
		}
		return err
	})
	// Once Redis has failed, the rest are left to their jobs.
	for i := 0; i < len(changes) && err == nil && within < publisher.UndeliveredBound; i++ {
		within = s.Publisher.Deliver(ctx, changes[i])
	}
	return within, err
}
