package chclicks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/klauspost/compress/s2"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/platform/clickhouse"
	"waypost/internal/platform/store"
)

const (
	// loadEvery gathers batches, since ClickHouse likes few large inserts.
	loadEvery   = time.Second
	loadClicks  = 1_000_000
	loadTimeout = 2 * time.Minute

	loadLock = "waypost.click_loads"
)

// inOnePart keeps a load, and what each view makes of it, from being cut into blocks.
var inOnePart = map[string]string{
	"max_insert_block_size": "100000000", "max_block_size": "100000000", "max_insert_threads": "1",
	"min_insert_block_size_rows": "100000000", "min_insert_block_size_bytes": "0",
	"max_partitions_per_insert_block":                    "0",
	"deduplicate_blocks_in_dependent_materialized_views": "1",
}

// Run loads clicks as they are staged, and between loads keeps watch on ClickHouse.
func (s *Store) Run(ctx context.Context) {
	for ctx.Err() == nil {
		rest, before := time.After(loadEvery), s.trouble.Load()
		if err := s.Load(ctx); err != nil && before == nil && ctx.Err() == nil {
			s.log.ErrorContext(ctx, "clicks cannot be loaded into ClickHouse, and wait on the nodes", "error", err)
		} else if err == nil && before != nil {
			s.log.InfoContext(ctx, "ClickHouse takes clicks again")
		}
		if s.loadedLately.Swap(false) {
			await(ctx, rest, nil)
		} else {
			await(ctx, rest, s.staged)
		}
	}
}

func await(ctx context.Context, rest <-chan time.Time, staged <-chan struct{}) {
	select {
	case <-ctx.Done():
	case <-rest:
	case <-staged:
	}
}

// Load puts all that has been staged so far into ClickHouse.
func (s *Store) Load(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	var place clicks.Place
	var last int64
	err := s.db.QueryRow(ctx, `SELECT place, (SELECT coalesce(max(id), 0) FROM staged_clicks) FROM click_store`).
		Scan(&place, &last)
	for more := place != clicks.InPostgres; more && err == nil; {
		err = s.settled(ctx, func(tx *store.Tx, st *state) error {
			// The load's rows are fixed, and committed, before the first attempt to send them.
			taken, err := tx.Exec(ctx, `
				UPDATE staged_clicks SET load = $1 WHERE id IN (
					SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY id) - size AS before FROM staged_clicks) waiting
					WHERE before < $2
				) AND EXISTS (SELECT FROM staged_clicks WHERE id <= $3)`,
				max(st.loaded+1, s.now().UnixMilli()), loadClicks, last)
			more = taken.RowsAffected() > 0
			return err
		})
	}
	return err
}

// settled does work in a transaction during which ClickHouse is this database's, and has no part of a load.
func (s *Store) settled(ctx context.Context, work func(*store.Tx, *state) error) (err error) {
	for done := false; !done && err == nil; {
		err = s.db.InTx(ctx, func(tx *store.Tx) error {
			if err := tx.Lock(ctx, loadLock); err != nil {
				return err
			}
			st, err := s.state(ctx, tx)
			if err != nil {
				return err
			} else if st.place == clicks.InPostgres {
				return errors.New("clicks are kept in Postgres")
			}
			own, err := s.own(ctx, tx, st)
			if err != nil {
				return s.note(ctx, err, errors.Is(err, ErrCopy))
			}
			if done = st.pending == 0 && !own.changed; done {
				s.trouble.Store(nil)
				return work(tx, st)
			} else if own.changed {
				return nil
			}
			return s.note(ctx, s.finish(ctx, tx, st, own.owner), true)
		})
	}
	return err
}

// finish sends the pending load, and then counts it in the transaction that takes it out of Postgres.
func (s *Store) finish(ctx context.Context, tx *store.Tx, st *state, last owner) (err error) {
	var size int
	err = tx.QueryRow(ctx, `SELECT sum(size) FROM staged_clicks WHERE load = $1`, st.pending).Scan(&size)
	if err != nil {
		return err
	}
	block, uncounted, err := takeStaged(ctx, tx, st.pending, size)
	if err != nil {
		return fmt.Errorf("read staged clicks: %w", err)
	}
	counts, err := countLoad(ctx, tx, block, uncounted)
	if err != nil {
		return err
	}
	if err := s.send(ctx, st, last, block); err != nil {
		return err
	}
	tx.Queue(ctx, `UPDATE click_store SET loaded = $1`, st.pending)
	stored := counts.queue(ctx, tx)
	tx.AfterCommit(func() {
		s.loadedLately.Store(true)
		s.counter.Stored(ctx, stored)
	})
	return nil
}

// takeStaged also returns how many of the rows, from the first, are not in the totals yet.
func takeStaged(ctx context.Context, tx *store.Tx, load int64, size int) (*clickhouse.Block, int, error) {
	rows, _ := tx.Query(ctx, `
		SELECT CASE WHEN counted THEN 0 ELSE size END, rows FROM staged_clicks WHERE load = $1 ORDER BY counted`, load)
	block := clickhouse.NewBlock(clickColumns, size)
	var uncounted, more int
	var packed pgtype.DriverBytes
	var data []byte
	_, err := pgx.ForEachRow(rows, []any{&more, &packed}, func() (err error) {
		if data, err = s2.Decode(data[:cap(data)], packed); err != nil {
			return err
		}
		uncounted += more
		return clickhouse.EachRow(data, block.Add)
	})
	if err != nil {
		return nil, 0, err
	}
	loads := block.Column("load")
	for range size {
		clickhouse.AppendInt(loads.Take(8)[:0], load)
	}
	tx.Queue(ctx, `DELETE FROM staged_clicks WHERE load = $1`, load)
	return block, uncounted, nil
}

func (s *Store) send(ctx context.Context, st *state, last owner, block *clickhouse.Block) (err error) {
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	if last.load != st.pending {
		last = owner{st.installation, st.history, st.pending, last.number + 1}
		if err := s.sign(ctx, last); err != nil {
			return err
		}
	}
	// The views pass over what has arrived. The token and the ID are for an attempt that is still on its way.
	attempt, began := fmt.Sprintf("%s-%d-%d", s.client.Database, st.pending, last.number), time.Now()
	defer func() { s.loadSeconds.Observe(time.Since(began).Seconds()) }()
	return s.write(ctx, statement{
		SQL: `INSERT INTO intake FORMAT Native`, Data: block.Native(),
		Settings: with(inOnePart, map[string]string{"insert_deduplication_token": attempt, "query_id": attempt}),
	})
}

// trouble is why no clicks are taken.
type trouble struct {
	err error
	// readable means that the figures can still be shown.
	readable bool
}

func (s *Store) note(ctx context.Context, err error, readable bool) error {
	if err != nil && ctx.Err() == nil {
		s.trouble.Store(&trouble{err, readable})
	}
	return err
}

// Flush implements clicks.Writer. What has been loaded is counted even while ClickHouse is down.
func (s *Store) Flush(ctx context.Context) error {
	return errors.Join(s.Load(ctx), s.counter.FlushTotals(ctx, nil))
}

// Merge implements clicks.Writer. ClickHouse merges by itself.
func (s *Store) Merge(context.Context) error { return nil }
