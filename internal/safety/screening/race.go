package screening

// A destination is screened before the transaction that indexes it, so an entry can arrive in between. The two
// halves here leave no order of events in which it goes unnoticed. A writer first writes to the index, and then
// looks for entries again. A sweep first reads its entries, and then waits for those who are writing to the index.

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"waypost/internal/platform/store"
)

const (
	writersPoll = 10 * time.Millisecond
	// writersPatience keeps one stuck transaction from holding up the block of all else that an entry covers.
	writersPatience = time.Second
)

// SweepAgain queues a sweep of each entry that would block one of the destinations, but for those that the caller
// has seen. It must follow their write to the index, in the same transaction.
func (s *Screener) SweepAgain(ctx context.Context, tx *store.Tx, indexed []Tracked, seen ...uuid.UUID) {
	if len(indexed) == 0 {
		return
	}
	var (
		subjects           []uuid.UUID
		keyOf, paramOf     []int
		allKeys, allParams []string
	)
	for i, one := range indexed {
		target := storedPattern(one.Location).place
		subjects = append(subjects, one.Link)
		for _, key := range target.coveringKeys() {
			keyOf, allKeys = append(keyOf, i+1), append(allKeys, key)
		}
		for _, param := range target.params {
			paramOf, allParams = append(paramOf, i+1), append(allParams, param)
		}
	}
	// The inner SELECTs hide the arrays' length, for which Postgres would plan the statement afresh each time.
	s.sweepIfAdded(ctx, tx, tx.Queue(ctx, `
		WITH hits AS (
			SELECT k.n, (SELECT $1::uuid[])[k.n] AS subject, e.id, e.list
			FROM unnest((SELECT $2::integer[]), (SELECT $3::bytea[])) k (n, key), LATERAL (
				SELECT id, list FROM list_entries
				WHERE key = k.key AND coalesce(review, '') IN ('', 'confirmed') AND params <@ ARRAY(
					SELECT param FROM unnest((SELECT $4::integer[]), (SELECT $5::bytea[])) p (n, param) WHERE p.n = k.n)
				OFFSET 0) e
		)
		INSERT INTO unswept_entries (entry_id)
		SELECT DISTINCT id FROM hits h
		WHERE list = ANY((SELECT $6::text[])::text[]) AND (id = ANY($7::uuid[])) IS NOT TRUE
			AND (list IN ('`+BlockList+`', '`+FileList+`')
				OR n NOT IN (SELECT n FROM hits WHERE list = '`+AllowList+`'))
			AND (SELECT true FROM clearances WHERE link_id = h.subject AND key = h.id) IS NULL
			AND (SELECT block_reason FROM links WHERE id = h.subject) IS NULL`,
		subjects, keyOf, asBytes(allKeys), paramOf, asBytes(allParams), s.activeLists(), seen))
}

// sweepIfAdded starts a sweep after the commit, if the statement adds unswept entries. Those rows are what
// must not be lost, and the sweep of each minute finds them if this job is.
func (s *Screener) sweepIfAdded(ctx context.Context, tx *store.Tx, statement *pgx.QueuedQuery) {
	statement.Exec(func(added pgconn.CommandTag) error {
		if added.RowsAffected() > 0 {
			tx.AfterCommit(func() {
				if _, err := s.Store.Jobs.Insert(context.WithoutCancel(ctx), SweepJob{}, nil); err != nil {
					s.Log.WarnContext(ctx, "new list entries wait for the next sweep", "error", err)
				}
			})
		}
		return nil
	})
}

// awaitWriters reports whether every transaction that had written to the index by now has ended. It holds none up.
func (s *Screener) awaitWriters(ctx context.Context) (ended bool, err error) {
	var writers []string
	for end := time.Now().Add(writersPatience); time.Now().Before(end); {
		err := s.Store.QueryRow(ctx, `
			SELECT array_agg(virtualtransaction) FROM pg_locks
			WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
				AND relation = 'destinations'::regclass AND mode = 'RowExclusiveLock'
				AND ($1::text[] IS NULL OR virtualtransaction = ANY($1))`, writers).Scan(&writers)
		if err != nil || len(writers) == 0 {
			return err == nil, err
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(writersPoll):
		}
	}
	return false, nil
}
