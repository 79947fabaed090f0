package shipper

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/internal/edge/clicklog"
)

// A segment that fails rests for twice as long each time, between these bounds.
const (
	minRest = shipEvery
	maxRest = time.Minute
)

type shipper struct {
	dir        string
	api        *client
	log        *slog.Logger
	now        func() time.Time
	batchBytes int64
	progress   map[uuid.UUID]*progress
	tallied    map[uuid.UUID]int64 // what the API has confirmed of each tally

	history   string // the database's, when it was last asked
	historyAt time.Time

	failing      bool
	unauthorized atomic.Bool
	backlog      atomic.Int64
	toldAt       time.Time
	failures     prometheus.Counter
}

// progress is what is known of one segment. Losing it costs one batch sent again.
type progress struct {
	stored int64
	backoff
}

// backoff sets aside a file that fails.
type backoff struct {
	rest    time.Duration
	retryAt time.Time
	cause   error
}

func (b *backoff) failed(now time.Time, cause error) {
	b.cause = cause
	b.rest = min(max(2*b.rest, minRest), maxRest)
	b.retryAt = now.Add(b.rest)
}

func newShipper(dir string, api *client, log *slog.Logger, registry prometheus.Registerer) *shipper {
	metrics := promauto.With(registry)
	s := &shipper{
		dir: dir, api: api, log: log, now: time.Now, batchBytes: clicklog.MaxBatchBytes,
		failures: metrics.NewCounter(prometheus.CounterOpts{
			Name: "waypost_ship_failures_total", Help: "Failed attempts to deliver a file.",
		}),
	}
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_ship_backlog_bytes", Help: "Bytes of click log that the API has not confirmed.",
	}, func() float64 { return float64(s.backlog.Load()) })
	return s
}

// ship delivers each segment, oldest first. One that fails is set aside, so that it holds up no other.
func (s *shipper) ship(ctx context.Context) error {
	segments, err := clicklog.List(s.dir)
	if err != nil {
		return fmt.Errorf("WAYPOST_CLICK_DIR: %w", err)
	}
	s.track(segments)
	defer s.measure(segments)
	for _, segment := range segments {
		p := s.progress[segment.ID]
		if s.now().Before(p.retryAt) {
			continue
		}
		err := s.deliver(ctx, segment, p)
		if err == nil || errors.Is(err, fs.ErrNotExist) { // The node may delete a segment too.
			p.backoff = backoff{}
			continue
		}
		s.failures.Inc()
		if stopsAll(err) {
			return err
		}
		p.failed(s.now(), err)
		s.log.ErrorContext(ctx, "a segment of the click log was not delivered", "path", segment.Path, "retryIn", p.rest,
			"error", err)
	}
	return nil
}

func (s *shipper) segmentSetAside() error {
	for _, p := range s.progress {
		if p.cause != nil {
			return p.cause
		}
	}
	return nil
}

// track keeps a progress for these segments and no others.
func (s *shipper) track(segments []clicklog.Segment) {
	known := s.progress
	s.progress = make(map[uuid.UUID]*progress, len(segments))
	for _, segment := range segments {
		if s.progress[segment.ID] = known[segment.ID]; known[segment.ID] == nil {
			s.progress[segment.ID] = &progress{}
		}
	}
	s.measure(segments)
}

func (s *shipper) measure(segments []clicklog.Segment) {
	var waiting int64
	for _, segment := range segments {
		waiting += max(0, segment.Size-s.progress[segment.ID].stored)
	}
	s.backlog.Store(waiting)
}

// deliver sends what the segment holds now, and puts it aside once it is sealed and all stored.
func (s *shipper) deliver(ctx context.Context, segment clicklog.Segment, p *progress) error {
	file, sealed, err := segment.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat() // Only a size read after the seal is final.
	if err != nil {
		return err
	}
	size := info.Size()
	if sealed && size > 0 && p.stored >= size { // The database may have been restored since it said so.
		next, err := s.api.send(ctx, clicklog.Batch{Segment: segment.ID, Version: segment.Version, Offset: size})
		if err != nil {
			return err
		}
		p.stored = next
	}
	for p.stored < size {
		batch := clicklog.Batch{Segment: segment.ID, Version: segment.Version, Offset: p.stored}
		batch.Data = make([]byte, min(s.batchBytes, size-p.stored))
		batch.Final = sealed && batch.Offset+int64(len(batch.Data)) == size
		if _, err := file.ReadAt(batch.Data, batch.Offset); err != nil {
			return err
		}
		next, err := s.api.send(ctx, batch)
		if err != nil || next == p.stored { // All that is left is a record still being written.
			return err
		}
		p.stored = next
	}
	if sealed {
		return clicklog.KeepDelivered(segment.Path, s.now())
	}
	return nil
}
