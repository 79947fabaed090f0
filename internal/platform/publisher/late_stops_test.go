package publisher_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/testkit/apptest"
)

func failures(t *testing.T, f *apptest.Fixture, duty string) float64 {
	t.Helper()
	families, err := f.Metrics.Gather()
	require.NoError(t, err)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "waypost_keeper_failures_total" && metric.GetLabel()[0].GetValue() == duty {
				return metric.GetCounter().GetValue()
			}
		}
	}
	return 0
}

func TestAQueueThatCannotBeReadIsReportedAndSilencesNoAlarm(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(10)
	l := f.Link(owner, "sale")
	f.RedisServer.Kill()
	_, err := f.Links.Deactivate(owner, l.ID)
	require.NoError(t, err)
	f.RedisServer.Start()
	_, err = f.Store.Unscoped.Exec(t.Context(), `ALTER TABLE river_job RENAME TO away`)
	require.NoError(t, err)

	startSync(t, f)
	eventually(t, "the alarm", func() bool { return gauge(t, f, "waypost_undelivered_stop_age_seconds") > 0 })
	eventually(t, "the report", func() bool { return failures(t, f, "stops") > 0 })

	_, err = f.Store.Unscoped.Exec(t.Context(), `ALTER TABLE away RENAME TO river_job`)
	require.NoError(t, err)
	eventually(t, "the stop", isProjected(f, "sale", projection.Deactivated))
	eventually(t, "the all-clear", func() bool { return gauge(t, f, "waypost_undelivered_stop_age_seconds") == 0 })
}
