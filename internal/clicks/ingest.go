package clicks

import (
	"context"
	"fmt"
	"hash/crc32"
	"time"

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

	usualRecordBytes = 200
)

// Ingest stores the part of a batch that is new. The rows and the segment's offset commit together,
// so a batch may be repeated, overlap another or be cut anywhere.
func (s *Service) Ingest(ctx context.Context, batch clicklog.Batch) (receipt clicklog.Receipt, err error) {
	ctx = everyTenant(ctx)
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
		first := crc32.ChecksumIEEE(batch.Segment[:]) + uint32(receipt.Next)
		events = make([]clicklog.Event, 0, len(batch.Data)/usualRecordBytes)
		used, damaged = clicklog.ScanAt(batch.Segment, batch.Data[known:], batch.Final, func(e clicklog.Event, at int) {
			e.Tiebreak = first + uint32(at)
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

// Store is the one way in for clicks. It stores what pick returns, in pick's own transaction.
func (s *Service) Store(ctx context.Context, pick func(*store.Tx) ([]clicklog.Event, error)) error {
	ctx = everyTenant(ctx)
	var stored, tooOld int
	err := s.db.InTx(ctx, func(tx *store.Tx) error {
		current, err := s.holdStore(ctx, tx)
		if err != nil {
			return err
		}
		events, err := pick(tx)
		if err != nil {
			return err
		}
		rows := Rows(events, s.now())
		if stored, tooOld = len(rows), len(events)-len(rows); stored == 0 {
			return nil
		}
		if err := underPresentOwners(ctx, tx, rows); err != nil {
			return err
		}
		if err := current.Add(ctx, tx, rows); err != nil {
			return err
		}
		return logEvents(ctx, tx, rows, s.now())
	})
	if err != nil {
		return fmt.Errorf("store clicks: %w", err)
	}
	s.metrics.stored.Add(float64(stored))
	if s.metrics.tooOld.Add(float64(tooOld)); tooOld > 0 {
		s.log.WarnContext(ctx, "dropped clicks that arrived too late", "clicks", tooOld)
	}
	return nil
}
