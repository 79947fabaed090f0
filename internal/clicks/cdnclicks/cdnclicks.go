// Package cdnclicks owns the counting of a CDN's log lines: which of them are clicks, on which link,
// and that each counts once.
package cdnclicks

import (
	"context"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/internal/clicks"
	"waypost/internal/clicks/reconcile"
	"waypost/internal/core/access"
	"waypost/internal/edge/cdnlog"
	"waypost/internal/edge/clicklog"
	"waypost/internal/platform/store"
)

const (
	day = 24 * time.Hour
	// A line is remembered for longer than it may be late, so one that is forgotten is never taken again.
	maxDelay = 90 * day
	memory   = maxDelay + 2*day
	// maxLead keeps out lines that would be remembered without bound.
	maxLead = day

	purgeRows = 50_000
)

// Service is safe for concurrent use, also by several processes.
type Service struct {
	store  *store.Store
	clicks *clicks.Service
	now    func() time.Time
	lines  *prometheus.CounterVec
}

// New returns a service.
func New(db *store.Store, stored *clicks.Service, now func() time.Time, metrics prometheus.Registerer) *Service {
	return &Service{store: db, clicks: stored, now: now, lines: promauto.With(metrics).
		NewCounterVec(prometheus.CounterOpts{
			Name: "waypost_cdn_lines_total", Help: "Redirects in CDN logs, by what became of them.",
		}, []string{"result"})}
}

// Ingest stores the lines that are clicks and are new. Their keys commit with them.
func (s *Service) Ingest(ctx context.Context, batch cdnlog.Batch) error {
	ctx = access.AcrossTenants(ctx)
	now := s.now()
	var timely []cdnlog.Line
	for _, line := range batch.Lines {
		if line.At.After(now.Add(-maxDelay)) && line.At.Before(now.Add(maxLead)) {
			timely = append(timely, line)
		}
	}
	found, err := s.resolve(ctx, timely)
	if err == nil {
		err = s.addUTM(ctx, found)
	}
	if err != nil {
		return fmt.Errorf("find the links in a CDN's log: %w", err)
	}
	var fresh []clicklog.Event
	if len(found) > 0 {
		err = s.clicks.Store(ctx, func(tx *store.Tx) (_ []clicklog.Event, err error) {
			if fresh, err = claim(ctx, tx, found, now); err != nil {
				return nil, err
			}
			return fresh, reconcile.AddServed(ctx, tx, fresh)
		})
	}
	if err != nil {
		return err
	}
	for result, count := range map[string]int{
		"out_of_range": len(batch.Lines) - len(timely), "no_link": len(timely) - len(found),
		"repeated": len(found) - len(fresh), "counted": len(fresh),
	} {
		s.lines.WithLabelValues(result).Add(float64(count))
	}
	return nil
}

// addUTM gives each line the parameters of its destination, which a CDN does not log.
func (s *Service) addUTM(ctx context.Context, found []click) error {
	visits := make([]clicks.PastVisit, len(found))
	for i, c := range found {
		visits[i] = clicks.PastVisit{Link: c.linkID, At: c.At, Own: c.UTM}
	}
	sent, err := clicks.SentOn(ctx, s.store, visits...)
	for i := range sent {
		found[i].UTM = sent[i]
	}
	return err
}

// claim returns the events of the lines that nobody has claimed before.
func claim(ctx context.Context, tx *store.Tx, found []click, now time.Time) ([]clicklog.Event, error) {
	days, keys, byKey := make([]time.Time, len(found)), make([]uuid.UUID, len(found)), map[uuid.UUID]click{}
	for i, c := range found {
		days[i], keys[i], byKey[c.Key] = c.At.UTC(), c.Key, c
	}
	// In order, so that batches which overlap cannot deadlock.
	rows, _ := tx.Query(ctx, `INSERT INTO cdn_lines SELECT * FROM unnest($1::date[], $2::uuid[]) ORDER BY 1, 2
		ON CONFLICT DO NOTHING RETURNING key`, days, keys)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (clicklog.Event, error) {
		key, err := pgx.RowTo[uuid.UUID](row)
		return byKey[key].event(now), err
	})
}

// click is a line and the link that it reached.
type click struct {
	cdnlog.Line
	tenantID, linkID uuid.UUID
}

func (c click) event(now time.Time) clicklog.Event {
	e := clicklog.Event{
		At: c.At, TenantID: c.tenantID, LinkID: c.linkID, Visitor: clicklog.ForTenant(c.Visitor, c.tenantID),
		Scanned: c.Scanned, Head: c.Head, Prefetch: c.Prefetch, Region: c.Region, City: c.City,
		Referrer: []byte(c.Referrer), UserAgent: []byte(c.UserAgent), Language: []byte(c.Language),
		UTM: c.UTM.Query(), Tiebreak: crc32.ChecksumIEEE(c.Key[:]),
	}
	if e.At.After(now) {
		e.At = now
	}
	copy(e.Country[:], c.Country)
	return e
}

// Purge forgets the lines that are too old to be taken again.
func (s *Service) Purge(ctx context.Context) error {
	for {
		deleted, err := s.store.Exec(ctx, `
			DELETE FROM cdn_lines WHERE ctid = ANY (ARRAY(SELECT ctid FROM cdn_lines WHERE day < $1 LIMIT $2))`,
			s.now().UTC().Add(-memory), purgeRows)
		if err != nil || deleted.RowsAffected() < purgeRows {
			return err
		}
	}
}
