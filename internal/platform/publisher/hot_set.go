package publisher

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/uuid"

	"waypost/internal/edge/projection"
)

const (
	// A link is put back in Redis at most once in so long, and at most so many are.
	visitSpan = 30 * time.Second
	maxVisits = 250_000
	// leastBudget gives each partition room for a few links.
	leastBudget = 100_000
)

// Settings are the operator's choices.
type Settings struct {
	Bytes Bytes `env:"PROJECTION_BYTES"`
}

// Bytes is a budget as an operator writes it.
type Bytes projection.Budget

// UnmarshalText refuses a number that was probably meant in another unit.
func (b *Bytes) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes > math.MaxInt64 || bytes != 0 && bytes < leastBudget {
		return fmt.Errorf("%q is not a size of 100kB or more, such as 2GB; 0 keeps every link in Redis", text)
	}
	*b = Bytes(bytes)
	return nil
}

// SetBudget makes a budget the installation's. The sync loop then brings Redis into line.
func (p *Publisher) SetBudget(ctx context.Context, budget Bytes) error {
	_, err := p.store.Unscoped.Exec(ctx, `UPDATE installation SET projection_bytes = $1 WHERE projection_bytes <> $1`,
		int64(budget))
	return err
}

// visits are the links that have been clicked lately.
type visits struct {
	mu      sync.Mutex
	since   time.Time
	seen    map[uuid.UUID]bool
	waiting []uuid.UUID
}

// NoteVisits keeps links in the hot set, or brings them back. It waits for no server.
func (p *Publisher) NoteVisits(links iter.Seq[uuid.UUID]) {
	if p.budget.Load() == 0 {
		return
	}
	v := &p.visits
	v.mu.Lock()
	defer v.mu.Unlock()
	if time.Since(v.since) > visitSpan {
		v.since, v.seen = time.Now(), map[uuid.UUID]bool{}
	}
	for link := range links {
		if !v.seen[link] && max(len(v.seen), len(v.waiting)) < maxVisits {
			v.seen[link], v.waiting = true, append(v.waiting, link)
		}
	}
}

func (p *Publisher) warmVisited(ctx context.Context) error {
	p.visits.mu.Lock()
	links := p.visits.waiting
	p.visits.waiting = nil
	p.visits.mu.Unlock()
	return p.eachPageOfLinks(ctx, links, func(rows []projection.Row) error {
		written, err := p.writer.Put(ctx, projection.Changes, projection.Visited, projection.Entries(rows))
		return p.observe(errors.Join(err, p.writer.Announce(ctx, projection.Changes, written.Replaced)))
	})
}

func (p *Publisher) eachPageOfLinks(ctx context.Context, ids []uuid.UUID, use func([]projection.Row) error) error {
	for page := range slices.Chunk(ids, pageSize) {
		rows, err := p.source.Links(ctx, page...)
		if err != nil {
			return err
		}
		if err := use(rows); err != nil {
			return err
		}
	}
	return nil
}

// horizon reads Redis's clock first: what was written there before then had been committed by now.
func (p *Publisher) horizon(ctx context.Context) (h projection.Horizon, err error) {
	if h.At, err = p.writer.Now(ctx); err != nil {
		return h, p.observe(err)
	}
	err = p.store.Unscoped.QueryRow(ctx, `SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint`).Scan(&h.Position)
	return h, err
}

// trim keeps the hot set within its budget. It goes by a horizon that standbys have had time to reach.
func (s *syncLoop) trim(ctx context.Context) error {
	budget := projection.Budget(s.budget.Load())
	if s.metrics.budget.Set(float64(budget)); budget == 0 {
		s.horizons = nil
		s.metrics.hotBytes.Set(0)
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patrolTimeout)
	defer cancel()
	now, err := s.horizon(ctx)
	if err != nil {
		return err
	}
	var settled projection.Horizon
	for s.horizons = append(s.horizons, now); now.At.Sub(s.horizons[0].At) >= projection.Settled; {
		settled, s.horizons = s.horizons[0], s.horizons[1:]
	}
	if settled.At.IsZero() {
		return nil
	}
	bytes, err := s.writer.Trim(ctx, budget, settled)
	if err == nil {
		s.metrics.hotBytes.Set(float64(bytes))
	}
	return s.observe(err)
}
