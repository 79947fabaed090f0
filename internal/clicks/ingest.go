package clicks

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
	"waypost/internal/edge/clicklog"
	"waypost/internal/platform/store"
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
	rows   []row
	tooOld int
	token  uuid.UUID
}

// Ingest stores the part of a batch that is new. The rows and the segment's offset commit together,
// so a batch may be repeated, overlap another or be cut anywhere.
func (s *Service) Ingest(ctx context.Context, batch clicklog.Batch) (receipt clicklog.Receipt, err error) {
	ctx = access.AcrossTenants(ctx)
	var damaged int
	err = s.Store(ctx, func(tx *store.Tx) (events []clicklog.Event, err error) {
		// The row's lock makes deliveries of one segment take turns.
		err = tx.QueryRow(ctx, `INSERT INTO click_segments (id, next_offset, updated_at) VALUES ($1, 0, $2)
			ON CONFLICT (id) DO UPDATE SET updated_at = $2
			RETURNING next_offset`, batch.Segment, s.now()).Scan(&receipt.Next)
		known := receipt.Next - batch.Offset
		if err != nil || known < 0 || known >= int64(len(batch.Data)) {
			return nil, err
		}
		var used int
		used, damaged = clicklog.Scan(batch.Segment, batch.Data[known:], batch.Final, func(e clicklog.Event) {
			events = append(events, e)
		})
		receipt.Next += int64(used)
		_, err = tx.Exec(ctx, `UPDATE click_segments SET next_offset = $2 WHERE id = $1`, batch.Segment, receipt.Next)
		return events, err
	})
	if err != nil {
		return clicklog.Receipt{}, err
	}
	if s.metrics.damagedBytes.Add(float64(damaged)); damaged > 0 {
		s.log.WarnContext(ctx, "skipped a damaged part of a click log", "segment", batch.Segment, "bytes", damaged)
	}
	return receipt, nil
}

// Store is the one way in for clicks. It inserts what pick returns, in pick's own transaction.
func (s *Service) Store(ctx context.Context, pick func(*store.Tx) ([]clicklog.Event, error)) error {
	ctx = access.AcrossTenants(ctx)
	var taken intake
	err := s.store.InTx(ctx, func(tx *store.Tx) error {
		events, err := pick(tx)
		if err != nil {
			return err
		}
		now := s.now()
		taken.rows = make([]row, 0, len(events))
		for i := range events {
			taken.add(&events[i], now)
		}
		return taken.insert(ctx, tx)
	})
	if err != nil {
		return fmt.Errorf("store clicks: %w", err)
	}
	s.metrics.stored.Add(float64(len(taken.rows)))
	if s.metrics.tooOld.Add(float64(taken.tooOld)); taken.tooOld > 0 {
		s.log.WarnContext(ctx, "dropped clicks that arrived too late", "clicks", taken.tooOld)
	}
	if len(taken.rows) > 0 {
		counts := taken.counts()
		if s.hashes.write(ctx, taken.token, counts); s.onStored != nil {
			s.onStored(ctx, counts)
		}
	}
	return nil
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

func (in *intake) insert(ctx context.Context, tx *store.Tx) error {
	if len(in.rows) == 0 {
		return nil
	}
	// Rows that are read together are stored together.
	slices.SortFunc(in.rows, func(a, b row) int {
		return cmp.Or(bytes.Compare(a.tenantID[:], b.tenantID[:]), bytes.Compare(a.linkID[:], b.linkID[:]))
	})
	days, earliest := map[time.Time]bool{}, in.rows[0].at
	for i := range in.rows {
		if in.rows[i].at.Before(earliest) {
			earliest = in.rows[i].at
		}
		days[in.rows[i].at.UTC().Truncate(day)] = true
	}
	if _, err := tx.Exec(ctx, `
		SELECT ensure_click_partition(day) FROM unnest($1::date[]) day`, slices.Collect(maps.Keys(days))); err != nil {
		return err
	}
	var batchID int64
	err := tx.QueryRow(ctx, `INSERT INTO uncounted_batches (size, earliest) VALUES ($1, $2) RETURNING id, token`,
		len(in.rows), earliest).Scan(&batchID, &in.token)
	if err != nil {
		return err
	}
	err = tx.CopyFrom(ctx, "clicks", rowColumns,
		pgx.CopyFromSlice(len(in.rows), func(i int) ([]any, error) {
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
