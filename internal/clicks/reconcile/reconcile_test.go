package reconcile_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks/reconcile"
	"waypost/internal/edge/clicklog"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestADayAlarmsPastHalfAPercentAndMailsOnce(t *testing.T) {
	const day, operator = 24 * time.Hour, "operator@example.com"
	f := apptest.New(t)
	_, err := f.Accounts.AddOperator(f.Platform, operator, "Operator", "a long and unusual password")
	require.NoError(t, err)
	owner := f.Tenant(100)
	link, date := f.Link(owner, "sale"), f.Now().UTC().Truncate(day).Add(-2*day)
	deliver := func(clicks int) {
		events := make([]clicklog.Event, clicks)
		for i := range events {
			events[i] = clicklog.Event{At: date, TenantID: owner.ID, LinkID: link.ID}
		}
		f.Deliver(events...)
	}
	record := func(node uuid.UUID, served int64) {
		require.NoError(t, f.Reconciler.Record(t.Context(), clicklog.Tally{ID: node, Day: date, Served: served}))
	}
	check := func(drift float64, mails int) {
		t.Helper()
		require.NoError(t, f.Reconciler.Run(t.Context()))
		require.InDelta(t, drift, testutil.ToFloat64(f.Reconciler.Drift()), 1e-9)
		require.Len(t, f.Mails(operator), mails)
	}
	check(0, 0)

	first, second := uuid.New(), uuid.New()
	for _, served := range []int64{100, 150, 150, 100} {
		record(first, served)
	}
	record(second, 50)
	deliver(199)
	check(0.005, 0)

	record(second, 100)
	check(51.0/250, 1)
	require.NoError(t, f.Clicks.Flush(t.Context()))
	check(51.0/250, 1)
	require.Contains(t, f.Mails(operator)[0].Paragraphs[0], "250 served, 199 stored, 199 shown")

	deliver(51)
	check(0, 1)

	f.Advance(90 * day)
	require.NoError(t, f.Reconciler.Purge(t.Context()))
	require.Zero(t, f.Count(`
		SELECT (SELECT count(*) FROM served_tallies) + (SELECT count(*) FROM click_reconciliations)`))
}

func TestAnyOneFigureCanRaiseTheAlarm(t *testing.T) {
	for _, d := range []reconcile.Day{{Served: 1}, {Stored: 1}, {Shown: 1}, {Served: 1000, Stored: 1000, Shown: 994}} {
		require.True(t, d.Alarming(), d)
	}
}
