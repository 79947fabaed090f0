package clicks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/clicklog"
)

const (
	day = 24 * time.Hour
	// maxDelay is how late a click may arrive. A segment's offset is remembered for longer, so a
	// segment that is sent again after it was forgotten adds nothing.
	maxDelay      = 90 * day
	segmentMemory = maxDelay + 10*day
	// maxSkew is how far a node's clock may run ahead before its clicks take their time of arrival.
	maxSkew = 5 * time.Minute
)

// intake is what one batch adds.
type intake struct {
	rows            []row
	tooOld, damaged int
	token           uuid.UUID
}

// Ingest stores the part of a batch that is new. The rows and the segment's offset commit together,
// so a batch may be repeated, overlap another or be cut anywhere.
func (s *Service) Ingest(ctx context.Context, batch clicklog.Batch) (clicklog.Receipt, error) {
	var (
		receipt clicklog.Receipt
		taken   intake
	)
	now := s.now()
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// The row's lock makes deliveries of one segment take turns.
		err := tx.QueryRow(ctx, `INSERT INTO click_segments (id, next_offset, updated_at) VALUES ($1, 0, $2)
			ON CONFLICT (id) DO UPDATE SET updated_at = $2 RETURNING next_offset`, batch.Segment, now).Scan(&receipt.Next)
		known := receipt.Next - batch.Offset
		if err != nil || known < 0 || known >= int64(len(batch.Data)) {
			return err
		}
		var used int
		used, taken.damaged = clicklog.Scan(batch.Segment, batch.Data[known:], batch.Final, func(e clicklog.Event) { taken.add(&e, now) })
		receipt.Next += int64(used)
		if err := taken.insert(ctx, tx); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE click_segments SET next_offset = $2 WHERE id = $1`, batch.Segment, receipt.Next)
		return err
	})
	if err != nil {
		return clicklog.Receipt{}, fmt.Errorf("store clicks: %w", err)
	}

	s.metrics.stored.Add(float64(len(taken.rows)))
	s.metrics.tooOld.Add(float64(taken.tooOld))
	s.metrics.damagedBytes.Add(float64(taken.damaged))
	if taken.tooOld > 0 || taken.damaged > 0 {
		s.log.WarnContext(ctx, "skipped part of a click log", "segment", batch.Segment, "damagedBytes", taken.damaged, "clicksTooOld", taken.tooOld)
	}
	if len(taken.rows) > 0 {
		counts := taken.counts()
		if s.hashes.write(ctx, taken.token, counts); s.onStored != nil {
			s.onStored(ctx, counts)
		}
	}
	return receipt, nil
}

func (in *intake) add(e *clicklog.Event, now time.Time) {
	if e.At.Before(now.Add(-maxDelay)) {
		in.tooOld++
		return
	}
	if e.At.After(now.Add(maxSkew)) {
		e.At = now
	}
	in.rows = append(in.rows, newRow(e))
}

func (in *intake) insert(ctx context.Context, tx pgx.Tx) error {
	if len(in.rows) == 0 {
		return nil
	}
	days := map[time.Time]bool{}
	for i := range in.rows {
		days[in.rows[i].at.UTC().Truncate(day)] = true
	}
	if _, err := tx.Exec(ctx, `SELECT ensure_click_partition(day) FROM unnest($1::date[]) day`, slices.Collect(maps.Keys(days))); err != nil {
		return err
	}
	var batchID int64
	if err := tx.QueryRow(ctx, `INSERT INTO uncounted_batches DEFAULT VALUES RETURNING id, token`).Scan(&batchID, &in.token); err != nil {
		return err
	}
	_, err := tx.CopyFrom(ctx, pgx.Identifier{"clicks"}, rowColumns, pgx.CopyFromSlice(len(in.rows), func(i int) ([]any, error) {
		return in.rows[i].values(batchID), nil
	}))
	return err
}

func (in *intake) counts() map[uuid.UUID]Counts {
	byLink := map[uuid.UUID]Counts{}
	for i := range in.rows {
		r := &in.rows[i]
		byLink[r.linkID] = byLink[r.linkID].plus(r.counts())
	}
	return byLink
}
