// Package queues owns what an operator sees of the jobs: how deep each queue is, and which jobs have failed.
package queues

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

const scrapeTimeout = 2 * time.Second

// Service reads River's tables. It is also a prometheus.Collector.
type Service struct {
	Store *store.Store
	Log   *slog.Logger
}

// Queue counts one queue's jobs.
type Queue struct {
	Name                                string
	Waiting, Running, Scheduled, Failed int
	OldestWaitingSeconds                float64
}

// List returns every queue that has workers or jobs, by name.
func (s *Service) List(ctx context.Context) ([]Queue, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	return s.measure(ctx)
}

// measure is SQL because River's API cannot count. For 100,000 jobs it took 77 ms, and paging through JobList 445 ms.
func (s *Service) measure(ctx context.Context) ([]Queue, error) {
	return store.Rows[Queue](ctx, s.Store, `
		SELECT queue,
			count(*) FILTER (WHERE due), count(*) FILTER (WHERE state = 'running'),
			count(*) FILTER (WHERE state IN ('available', 'scheduled') AND NOT due),
			count(*) FILTER (WHERE state = 'discarded' OR state = 'retryable' AND NOT due),
			coalesce(extract(epoch FROM now() - min(scheduled_at) FILTER (WHERE due)), 0)::float8
		FROM (
			SELECT queue, state, scheduled_at, state NOT IN ('running', 'discarded') AND scheduled_at <= now() AS due
			FROM river_job WHERE state IN ('available', 'running', 'scheduled', 'retryable', 'discarded')
			UNION ALL SELECT name, NULL, NULL, false FROM river_queue
		) jobs GROUP BY queue ORDER BY queue`)
}

var (
	jobsDesc = prometheus.NewDesc("waypost_queue_jobs",
		"Jobs that are waiting, running, scheduled or failed, in the whole installation.",
		[]string{"queue", "state"}, nil)
	oldestDesc = prometheus.NewDesc("waypost_queue_oldest_waiting_seconds",
		"How long the longest-waiting job has been due; 0 if none is.", []string{"queue"}, nil)
)

// Describe implements prometheus.Collector.
func (s *Service) Describe(to chan<- *prometheus.Desc) {
	to <- jobsDesc
	to <- oldestDesc
}

// Collect implements prometheus.Collector. While Postgres is away it reports nothing, rather than empty queues.
func (s *Service) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	all, err := s.measure(ctx)
	if err != nil {
		s.Log.DebugContext(ctx, "the queues could not be measured", "error", err)
		return
	}
	for _, q := range all {
		for state, n := range map[string]int{
			"waiting": q.Waiting, "running": q.Running, "scheduled": q.Scheduled, "failed": q.Failed,
		} {
			to <- prometheus.MustNewConstMetric(jobsDesc, prometheus.GaugeValue, float64(n), q.Name, state)
		}
		to <- prometheus.MustNewConstMetric(oldestDesc, prometheus.GaugeValue, q.OldestWaitingSeconds, q.Name)
	}
}
