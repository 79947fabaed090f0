// Package reconcile owns the daily proof that clicks add up: it keeps what the nodes or the CDN say
// that they served, and compares it with what was stored and what is shown.
package reconcile

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

const (
	// Tolerance is the drift past which a day alarms.
	Tolerance = 0.005

	day = 24 * time.Hour
	// A day is compared several times, since its clicks may arrive late.
	recentDays = 3
	// grace lets a day's last clicks arrive before it is first compared.
	grace   = time.Hour
	keptFor = 90 * day
)

// Service is safe for concurrent use, also by several processes.
type Service struct {
	Store *store.Store
	// Counts returns a UTC day's clicks of all classes.
	Counts func(ctx context.Context, day time.Time) (stored, shown int64, err error)
	Mail   *mail.Mailer
	Now    func() time.Time
	Log    *slog.Logger
}

// Day is the three figures of one UTC day.
type Day struct {
	Date                  time.Time
	Served, Stored, Shown int64
}

// Drift is the gap between the highest figure and the lowest, as a share of the highest.
func (d Day) Drift() float64 {
	most := max(d.Served, d.Stored, d.Shown)
	return float64(most-min(d.Served, d.Stored, d.Shown)) / float64(max(most, 1))
}

// Alarming reports whether the figures are further apart than Tolerance.
func (d Day) Alarming() bool { return d.Drift() > Tolerance }

func (d Day) String() string {
	return fmt.Sprintf("%s: %d served, %d stored, %d shown (%.2f%% apart)", d.Date.Format(time.DateOnly), d.Served,
		d.Stored, d.Shown, 100*d.Drift())
}

// Run compares the recent days, and raises the alarm for those that drift.
func (s *Service) Run(ctx context.Context) error {
	days, err := s.Compare(ctx)
	if err != nil {
		return err
	}
	for _, d := range days {
		if d.Alarming() {
			s.Log.ErrorContext(ctx, "a day's clicks do not add up", "day", d.Date.Format(time.DateOnly), "served",
				d.Served, "stored", d.Stored, "shown", d.Shown)
		}
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error { return s.keep(ctx, tx, days) })
}

// Compare returns the recent whole days, oldest first. It changes nothing.
func (s *Service) Compare(ctx context.Context) ([]Day, error) {
	end := s.Now().Add(-grace).UTC().Truncate(day)
	days := make([]Day, recentDays)
	for i := range days {
		d := &days[i]
		d.Date = end.AddDate(0, 0, i-recentDays)
		err := s.Store.QueryRow(ctx, `
			SELECT coalesce(sum(served), 0) FROM served_tallies WHERE day = $1`, d.Date).Scan(&d.Served)
		if err == nil {
			d.Stored, d.Shown, err = s.Counts(ctx, d.Date)
		}
		if err != nil {
			return nil, fmt.Errorf("count the clicks of %s: %w", d.Date.Format(time.DateOnly), err)
		}
	}
	return days, nil
}

// Drift is a gauge read from Postgres, so that every process shows it, whichever ran the comparison.
func (s *Service) Drift() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_clicks_drift_ratio",
		Help: "The widest gap between clicks served, stored and shown, among the days last compared.",
	}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		var drift float64
		err := s.Store.QueryRow(ctx, `SELECT coalesce(max(drift), 0)
			FROM (SELECT drift FROM click_reconciliations ORDER BY day DESC LIMIT $1) recent`, recentDays).Scan(&drift)
		if err != nil {
			return math.NaN()
		}
		return drift
	})
}
