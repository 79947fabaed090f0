package chclicks

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/platform/store"
)

// erasureLock is held by whatever else replaces raw clicks too.
const erasureLock = "waypost.click_erasure"

// KeepClicksSQL keeps raw clicks from being replaced, until its session of Postgres ends.
const KeepClicksSQL = `SELECT pg_advisory_lock(hashtextextended('` + erasureLock + `', 0))`

// Erase implements clicks.Writer.
func (s *Store) Erase(ctx context.Context, tenant uuid.UUID) error {
	if err := s.Flush(ctx); err != nil {
		return err
	}
	return s.erase(ctx, tenant, true)
}

// erase leaves a load that is under way, which the views could else not recognise. The next Age takes that.
func (s *Store) erase(ctx context.Context, tenant uuid.UUID, count bool) error {
	return s.db.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, erasureLock); err != nil {
			return err
		}
		st, err := s.state(ctx, tx)
		if err != nil {
			return err
		}
		const ofTenant, loaded = `tenant = {erased:UUID}`, ` AND load <= {load:UInt64}`
		p := params{"erased": tenant, "load": st.loaded}
		var days []time.Time
		var counts []int64
		err = s.query(ctx, statement{SQL: `
			SELECT toDateTime(` + daySQL + `, 'UTC') AS start, sum(` + peopleSQL + ` + ` + robotsSQL + `) FROM @clicks
			WHERE ` + ofTenant + loaded + ` GROUP BY start`, Params: p,
		}, func(r *row) { days, counts = append(days, r.Seconds().UTC()), append(counts, r.Int()) })
		if err != nil {
			return err
		}
		// The clicks go last, so that they are counted again if this is interrupted before.
		for _, deletion := range [][2]string{
			{"clicks_anew", ofTenant}, {"history", ofTenant}, {"months", ofTenant + loaded},
			{"days", ofTenant + loaded},
			{"clicks", ofTenant + loaded},
		} {
			if err := s.deleteAny(ctx, deletion[0], deletion[1], p); err != nil {
				return err
			}
		}
		if !count {
			return nil
		}
		tx.Queue(ctx, `
			INSERT INTO erased_clicks AS e (day, clicks) SELECT * FROM unnest($1::date[], $2::bigint[])
			ON CONFLICT (day) DO UPDATE SET clicks = e.clicks + excluded.clicks`, days, counts)
		tx.Queue(ctx, clicks.LockTotalsSQL, 0, clicks.Shards-1)
		return clicks.EraseTotals(ctx, tx, tenant)
	})
}

// ForgetDeleted erases the deleted tenants whose clicks Postgres has erased and accounted for.
func (s *Store) ForgetDeleted(ctx context.Context) error { return s.eraseDeleted(ctx, false) }

// eraseDeleted erases what deleted tenants still have, such as clicks that arrived after their erasure.
func (s *Store) eraseDeleted(ctx context.Context, count bool) error {
	deleted, err := store.Column[uuid.UUID](ctx, s.db, `SELECT id FROM tenants WHERE deleted_at IS NOT NULL`)
	if err != nil || len(deleted) == 0 {
		return err
	}
	var parts []string
	for _, table := range tenantsTables {
		parts = append(parts, `SELECT DISTINCT tenant FROM @`+table+` WHERE tenant IN deleted`)
	}
	var left []uuid.UUID
	err = s.query(ctx, statement{
		SQL: strings.Join(parts, ` UNION DISTINCT `), Sets: map[string][]uuid.UUID{"deleted": deleted},
	}, func(r *row) { left = append(left, r.UUID()) })
	if err == nil && len(left) > 0 && count {
		err = s.counter.FlushTotals(ctx, nil)
	}
	for i := 0; i < len(left) && err == nil; i++ {
		err = s.erase(ctx, left[i], count)
	}
	return err
}
