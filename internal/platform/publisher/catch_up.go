package publisher

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/edge/projection"
)

const (
	// idleCheckpoint is how old a checkpoint may get while nothing changes.
	idleCheckpoint = time.Minute
	// wholeLog is a snapshot from before every transaction.
	wholeLog = "3:3:"
)

// survey is how Redis stands, and how Postgres stood just after.
type survey struct {
	partitions []projection.PartitionState
	now        projection.Checkpoint
	budget     projection.Budget
}

func (p *Publisher) survey(ctx context.Context) (s survey, err error) {
	brief, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	s.partitions, err = p.writer.Survey(brief)
	incomplete := 0
	for _, partition := range s.partitions {
		if !partition.Whole() {
			incomplete++
		}
	}
	if p.whole.Store(err == nil && incomplete == 0); p.observe(err) != nil {
		return s, p.observe(err)
	}
	p.metrics.incomplete.Set(float64(incomplete))
	err = p.store.Unscoped.QueryRow(ctx, `
		SELECT epoch, now(), pg_current_snapshot()::text, projection_bytes FROM installation`).
		Scan(&s.now.Epoch, &s.now.At, &s.now.Snapshot, &s.budget)
	if err == nil {
		p.budget.Store(int64(s.budget))
	}
	return s, err
}

func (s survey) canCatchUp(partition projection.PartitionState) bool {
	return partition.Inherited() && partition.Checkpoint.LeadsTo(s.now)
}

// CatchUp gives each partition what has changed since its checkpoint. After a failover, a restart from a snapshot or a
// moved slot, that is all that it needs. At other times it finds the changes there, and only moves the checkpoint on.
func (p *Publisher) CatchUp(ctx context.Context) error {
	s, err := p.survey(ctx)
	if err == nil {
		s.partitions, err = p.writer.DropBrokenMoves(ctx, s.partitions)
	}
	if err != nil {
		return err
	}
	since := map[string][]projection.PartitionState{}
	for _, partition := range s.partitions {
		from := partition.Checkpoint.Snapshot
		if !partition.Checkpoint.LeadsTo(s.now) {
			from = wholeLog
		}
		if partition.Served() || s.canCatchUp(partition) {
			since[from] = append(since[from], partition)
		}
	}
	for from, partitions := range since {
		err = errors.Join(err, p.replay(ctx, partitions, from, s.now))
	}
	return err
}

func (p *Publisher) replay(
	ctx context.Context, partitions []projection.PartitionState, from string, to projection.Checkpoint,
) error {
	var wanted [projection.Partitions]bool
	read, inherited, due := 0, 0, from == wholeLog
	for _, partition := range partitions {
		if wanted[partition.Number] = true; partition.Inherited() {
			inherited++
		}
		due = due || to.At.Sub(partition.Checkpoint.At) > idleCheckpoint
	}
	err := p.eachChange(ctx, from, to.Snapshot, func(stream projection.Stream, rows []projection.Row) error {
		read += len(rows)
		written, err := p.writer.Put(ctx, stream, projection.Changed, within(&wanted, rows))
		if errors.Is(err, projection.ErrRefused) {
			err = nil // The partition has lost its marker, so a rebuild will bring the record.
		}
		return p.observe(errors.Join(err, p.writer.Announce(ctx, stream, append(written.Replaced, written.Added...))))
	})
	if err != nil || read+inherited == 0 && !due {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	if err := p.writer.Advance(ctx, partitions, to); err != nil || inherited == 0 {
		return p.observe(err)
	}
	p.metrics.builds.WithLabelValues("caught_up").Inc()
	p.metrics.caughtUp.Add(float64(read))
	p.log.InfoContext(ctx, "Redis has caught up with Postgres", "partitions", inherited, "records", read)
	return nil
}

// within returns the entries that belong to some partitions.
func within(partitions *[projection.Partitions]bool, rows []projection.Row) []projection.Entry {
	return slices.DeleteFunc(projection.Entries(rows), func(e projection.Entry) bool {
		return !partitions[e.Key.Partition()]
	})
}

// eachChange gives the rows that transactions have changed between two snapshots, as they are now, stops first.
func (p *Publisher) eachChange(
	ctx context.Context, from, to string, use func(projection.Stream, []projection.Row) error,
) error {
	var page, next Change
	flush := func() error {
		rows, err := p.source.Rows(ctx, page.Subject, page.More...)
		if page.More = page.More[:0]; err != nil {
			return err
		}
		return use(page.stream(), rows)
	}
	// It is planned afresh each time, since the table may have been empty at the last.
	changes, _ := p.store.Unscoped.Query(ctx, `
		SELECT subject, stop, ids FROM projection_changes
		WHERE xid >= pg_snapshot_xmax($1::text::pg_snapshot) AND xid < pg_snapshot_xmax($2::text::pg_snapshot)
			OR xid = ANY(ARRAY(SELECT pg_snapshot_xip($1::text::pg_snapshot)))
		ORDER BY stop DESC, subject`, pgx.QueryExecModeCacheDescribe, from, to)
	var ids []uuid.UUID
	_, err := pgx.ForEachRow(changes, []any{&next.Subject, &next.Stop, &ids}, func() (err error) {
		if len(page.More) > 0 &&
			(len(page.More) >= pageSize || next.Subject != page.Subject || next.Stop != page.Stop) {
			err = flush()
		}
		page.Subject, page.Stop, page.More = next.Subject, next.Stop, append(page.More, ids...)
		return err
	})
	if err != nil || len(page.More) == 0 {
		return err
	}
	return flush()
}

// ForgetOldChanges keeps the log of changes to its span.
func (p *Publisher) ForgetOldChanges(ctx context.Context) error {
	_, err := p.store.Unscoped.Exec(ctx, `DELETE FROM projection_changes WHERE changed_at < now() - $1::interval`,
		projection.ChangesKept)
	return err
}
