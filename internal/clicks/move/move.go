// Package move takes a running installation's clicks from Postgres to ClickHouse. Postgres answers until the figures
// of both have been found to agree.
package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"waypost/internal/clicks"
	"waypost/internal/clicks/chclicks"
	"waypost/internal/clicks/pgclicks"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// Mover can be stopped at any point. The next goes on from there.
type Mover struct {
	DB   *store.Store
	From *pgclicks.Store
	To   *chclicks.Store
	// Report is told of progress, in words.
	Report func(format string, args ...any)
	// Patience is how long a process that has no ClickHouse may take to object.
	Patience time.Duration

	// rawFrom parts the raw clicks from history. It stays as it is during a move.
	rawFrom time.Time
}

var errUnready = errors.New("the clicks are copied, but a `serve` is running without WAYPOST_CLICKHOUSE_URL: " +
	"restart each with it, and run this again")

// Run returns once ClickHouse answers for the installation.
func (m *Mover) Run(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	if err := m.To.Check(ctx); err != nil {
		return err
	}
	began := time.Now()
	place, err := m.begin(ctx)
	if err != nil {
		return err
	}
	if place == clicks.Moving {
		// The second round takes what arrived during the first, so that little is left for the pause.
		for range 2 {
			if err := m.copy(ctx, m.DB.InTx); err != nil {
				return err
			}
		}
		if err := m.awaitObjections(ctx, began); err != nil {
			return err
		}
		if err := m.DB.InTx(ctx, func(tx *store.Tx) error { return m.finish(ctx, tx) }); err != nil {
			return err
		}
	}
	m.Report("ClickHouse answers for all clicks. Postgres frees their space within the hour.")
	return nil
}

func (m *Mover) begin(ctx context.Context) (place clicks.Place, err error) {
	return place, m.DB.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, clicks.LockTotalsSQL, 0, clicks.Shards-1) // Ageing holds it to move rawFrom.
		tx.Queue(ctx, `UPDATE click_store SET place = 'moving' WHERE place = 'postgres'`)
		return tx.QueryRow(ctx, `SELECT place, raw_clicks_from FROM click_store, installation`).Scan(&place, &m.rawFrom)
	})
}

func (m *Mover) awaitObjections(ctx context.Context, began time.Time) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(m.Patience - time.Since(began)):
	}
	var unready bool
	err := m.DB.QueryRow(ctx, `SELECT coalesce(unready_at > now() - $1::interval, false) FROM click_store`, m.Patience).
		Scan(&unready)
	if unready {
		return errUnready
	}
	return err
}

const pause = `SELECT pg_advisory_xact_lock(` + clicks.PlaceLock + `)`

// finish holds new clicks back on the nodes until its transaction ends.
func (m *Mover) finish(ctx context.Context, tx *store.Tx) error {
	m.Report("Holding new clicks on the nodes, to copy the last and compare.")
	if err := tx.Write(ctx, pause); err != nil {
		return err
	}
	if place, err := clicks.PlaceOf(ctx, tx); err != nil || place != clicks.Moving {
		return cmp.Or(err, errors.New("another command has ended this move"))
	}
	if err := m.From.EraseDeleted(ctx); err != nil {
		return err
	}
	if err := m.copy(ctx, func(_ context.Context, work func(*store.Tx) error) error { return work(tx) }); err != nil {
		return err
	}
	if err := m.To.ForgetDeleted(ctx); err != nil {
		return err
	}
	if err := m.compare(ctx); err != nil {
		return fmt.Errorf("the clicks stay in Postgres, since the figures were not found to agree: %w", err)
	}
	return tx.Write(ctx, `UPDATE click_store SET place = 'clickhouse'`)
}

// copy brings all that Postgres has so far. inTx gives it the transaction in which to wait for batches under way.
func (m *Mover) copy(ctx context.Context, inTx func(context.Context, func(*store.Tx) error) error) error {
	var until int64
	err := inTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, pause)
		return tx.QueryRow(ctx, `SELECT coalesce(pg_sequence_last_value('uncounted_batches_id_seq'), 0)`).Scan(&until)
	})
	if err != nil {
		return err
	}
	if err := m.From.Flush(ctx); err != nil {
		return err
	}
	if err := m.copyRaw(ctx, until); err != nil {
		return fmt.Errorf("copy raw clicks: %w", err)
	}
	if err := m.copyHistory(ctx); err != nil {
		return fmt.Errorf("copy older figures: %w", err)
	}
	return nil
}

// copyRaw stages each piece in the transaction that notes it as taken, so a click is moved as surely as it is stored.
func (m *Mover) copyRaw(ctx context.Context, until int64) error {
	for copied := 0; ; {
		if err := m.To.Load(ctx); err != nil {
			return err
		}
		var rows []clicks.Row
		err := m.DB.InTx(ctx, func(tx *store.Tx) (err error) {
			var after int64
			err = tx.QueryRow(ctx, `SELECT moved_batch FROM click_store WHERE place = 'moving' FOR UPDATE`).Scan(&after)
			if store.NoRows(err) {
				return errors.New("another command has ended this move")
			} else if err == nil {
				rows, err = pgclicks.Batches(ctx, tx, after, until, m.rawFrom)
			}
			if err != nil || len(rows) == 0 {
				return err
			}
			tx.Queue(ctx, `UPDATE click_store SET moved_batch = $1`, rows[len(rows)-1].Cursor)
			return m.To.AddCounted(ctx, tx, rows)
		})
		if err != nil || len(rows) == 0 {
			return err
		}
		copied += len(rows)
		m.Report("Copied %d raw clicks, up to batch %d of %d.", copied, rows[len(rows)-1].Cursor, until)
	}
}
