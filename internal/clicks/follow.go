package clicks

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks/rollup"
	"waypost/internal/platform/store"
)

// This file makes clicks follow their links from one tenant to another.

const followAtOnce = 200_000

// Handover is some links on one hostname that one tenant had, and another has now.
type Handover struct {
	From, To uuid.UUID
	Hostname string
	Links    []uuid.UUID
}

// underPresentOwners corrects the clicks that a node logged before it heard of a transfer.
func underPresentOwners(ctx context.Context, tx *store.Tx, rows []Row) error {
	tenants := map[uuid.UUID]bool{}
	for i := range rows {
		tenants[rows[i].Tenant] = true
	}
	givers, err := store.Column[uuid.UUID](ctx, tx, `
		SELECT tenant FROM unnest($1::uuid[]) tenant WHERE EXISTS (SELECT FROM link_moves
			WHERE giver = tenant OFFSET 0)`,
		slices.Collect(maps.Keys(tenants)))
	if err != nil || len(givers) == 0 {
		return err
	}
	owners := map[uuid.UUID]uuid.UUID{}
	for i := range rows {
		if slices.Contains(givers, rows[i].Tenant) {
			owners[rows[i].Link] = uuid.Nil
		}
	}
	moved, err := store.Rows[struct{ Link, Owner uuid.UUID }](ctx, tx, `
		SELECT id, tenant_id FROM link_moves JOIN links ON id = link_id WHERE link_id = ANY($1)`,
		slices.Collect(maps.Keys(owners)))
	for _, one := range moved {
		owners[one.Link] = one.Owner
	}
	for i := range rows {
		rows[i].Tenant = cmp.Or(owners[rows[i].Link], rows[i].Tenant)
	}
	return err
}

// FollowLinks is FollowLinksOf every tenant. It makes up for a restore, which replays only the links' move.
func (s *Service) FollowLinks(ctx context.Context) error {
	_, err := s.FollowLinksOf(ctx, nil)
	return err
}

// FollowLinksOf gives the stored clicks of the links that a tenant has given away to their present owners. It reports
// false if that must wait: for another caller, or for a move to ClickHouse.
func (s *Service) FollowLinksOf(ctx context.Context, giver *uuid.UUID) (followed bool, err error) {
	ctx = everyTenant(ctx)
	for more := true; more && err == nil; {
		err = s.db.InTx(ctx, func(tx *store.Tx) error {
			err := tx.QueryRow(ctx, `
				SELECT pg_try_advisory_xact_lock(hashtext('waypost.link_moves')) AND place <> 'moving'
					FROM click_store`).Scan(&more)
			if err != nil || !more {
				return err
			}
			var h Handover
			var latest time.Time
			err = tx.QueryRow(ctx, `
				SELECT giver, tenant_id, hostname, array_agg(link_id), max(pending_since) FROM (
					SELECT giver, tenant_id, hostname, link_id, pending_since FROM link_moves JOIN links ON id = link_id
					WHERE pending_since IS NOT NULL AND coalesce(giver = $1, true) LIMIT $2
				) pending GROUP BY 1, 2, 3 LIMIT 1`, giver, followAtOnce).Scan(&h.From, &h.To, &h.Hostname, &h.Links,
				&latest)
			if followed = store.NoRows(err); followed {
				more = false
				return nil
			} else if err == nil && h.From != h.To {
				err = s.follow(ctx, h)
			}
			if err != nil {
				return err
			}
			return tx.Write(ctx, `
				UPDATE link_moves SET pending_since = NULL WHERE giver = $1 AND link_id = ANY($2)
					AND pending_since <= $3`,
				h.From, h.Links, latest)
		})
	}
	return followed, err
}

func (s *Service) follow(ctx context.Context, h Handover) error {
	// Once the batches that began before the move have ended and are counted, no more come under the giver's name.
	if _, err := s.db.Exec(ctx, `SELECT pg_advisory_xact_lock(`+PlaceLock+`)`); err != nil {
		return err
	}
	return s.tend(ctx, func(current Writer, ctx context.Context) error {
		if err := current.Flush(ctx); err != nil {
			return err
		}
		err := s.Locked(ctx, func(tx *store.Tx) error {
			return tx.Write(ctx, `UPDATE click_totals SET tenant_id = $2 WHERE link_id = ANY($1)`, h.Links, h.To)
		})
		if err != nil {
			return err
		}
		return current.HandOver(ctx, h)
	})
}

// Wider is domains' and tenants' rollups, as made again from those of their links.
type Wider map[WiderPeriod]*rollup.Summary

// WiderPeriod names one of them. Its Kind is the stored one: 1 for a domain, and 2 for a tenant.
type WiderPeriod struct {
	Tenant, Scope uuid.UUID
	Kind          int16
	StartsAt      int64
	OfMonth       bool
}

// Add counts a link's rollup, whose period is given with its domain for the Scope.
func (w Wider) Add(link uuid.UUID, p WiderPeriod, stored *rollup.Stored) (err error) {
	for i, scope := range []uuid.UUID{p.Scope, p.Tenant} {
		p.Kind, p.Scope = int16(i+1), scope
		w[p] = cmp.Or(w[p], &rollup.Summary{})
		if err = cmp.Or(err, w[p].AddStored(stored)); stored.Clicks > 0 {
			w[p].Shares[rollup.Link].Add(link[:], stored.Clicks)
		}
	}
	return err
}
