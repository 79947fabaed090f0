package clicks

import (
	"context"
	"fmt"
	"time"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// Metric is a figure that only raw clicks have for each step of a series.
type Metric string

// Every metric.
const (
	Visitors Metric = "visitors"
	Scans    Metric = "scans"
	Bots     Metric = "bots"
)

var metricSQL = map[Metric]string{
	Visitors: `count(DISTINCT visitor) FILTER (WHERE class = 0)`,
	Scans:    `count(*) FILTER (WHERE class = 0 AND scanned)`,
	Bots:     `count(*) FILTER (WHERE class <> 0)`,
}

// Measure returns a metric for each of the steps that begin at these times, and when the raw clicks begin.
func (s *Service) Measure(
	ctx context.Context, q Query, metric Metric, starts []time.Time,
) (values []int64, rawFrom time.Time, err error) {
	values = make([]int64, len(starts))
	err = s.inSnapshot(access.InTenant(ctx, q.Tenant), func(now *snapshot) error {
		where := q.closed().condition()
		steps, err := store.Rows[struct{ Step, Value int64 }](access.InTenant(ctx, q.Tenant), now.Tx, fmt.Sprintf(`
			SELECT greatest(width_bucket(at, $%d::timestamptz[]), 1), %s FROM clicks WHERE %s GROUP BY 1`,
			len(where.args)+1, metricSQL[metric], where), append(where.args, starts)...)
		for _, step := range steps {
			values[step.Step-1] = step.Value
		}
		rawFrom = now.rawFrom
		return err
	})
	return values, rawFrom, err
}
