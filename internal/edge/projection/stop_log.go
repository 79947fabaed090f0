package projection

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

const stopLogPage = 1000

// StopLog follows the stops in Postgres's log of changes, on a primary or a standby.
// Its first read has the recent ones.
type StopLog struct {
	Source
	// Every transaction before `from` has been read, and so have those in `seen`. A whole snapshot would say it more
	// briefly, but a standby's does not list the transactions that are under way.
	from int64
	seen []int64
}

// Read gives use the records of what has been stopped since the last call, as the stream of stops would have them.
func (l *StopLog) Read(ctx context.Context, use func([]Entry)) error {
	rows, _ := l.DB.Query(ctx, `SELECT pg_snapshot_xmin(pg_current_snapshot())::text::bigint`)
	next, err := pgx.CollectExactlyOneRow(rows, pgx.RowTo[int64])
	if err != nil {
		return err
	}
	since := ChangesKept
	if l.from == 0 {
		since = StopMemory
	}
	rows, _ = l.DB.Query(ctx, `
		SELECT xid::text::bigint, subject, ids FROM projected_stops
		WHERE xid >= $1::bigint::text::xid8 AND xid::text::bigint <> ALL(coalesce($2::bigint[], '{}'))
			AND changed_at > now() - $3::interval`, pgx.QueryExecModeCacheDescribe, l.from, l.seen, since)
	var transaction int64
	var subject Subject
	var ids []uuid.UUID
	seen, stopped := slices.Clone(l.seen), map[Subject][]uuid.UUID{}
	_, err = pgx.ForEachRow(rows, []any{&transaction, &subject, &ids}, func() error {
		seen, stopped[subject] = append(seen, transaction), append(stopped[subject], ids...)
		return nil
	})
	if err != nil {
		return err
	}
	for subject, ids := range stopped {
		for page := range slices.Chunk(ids, stopLogPage) {
			found, err := l.Rows(ctx, subject, page...)
			if err != nil {
				return err
			}
			entries := Entries(found)
			for i := range entries {
				entries[i] = entries[i].asStop()
			}
			use(entries)
		}
	}
	l.from, l.seen = next, slices.DeleteFunc(seen, func(id int64) bool { return id < next })
	return nil
}
