package demo_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/cmd/waypost/demo"
	"waypost/internal/analytics"
	"waypost/internal/core/access"
	"waypost/internal/testkit/apptest"
)

func TestTheDemoIsMadeOnceInAWorkspaceOfItsOwn(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	clicksOf := func(owner context.Context) int64 {
		subject, err := analytics.OfTenant(owner, "")
		require.NoError(t, err)
		report, err := f.Analytics.Report(owner, subject, analytics.Request{})
		require.NoError(t, err)
		totals, err := report.Totals(owner)
		require.NoError(t, err)
		return totals.Clicks + totals.BotClicks
	}

	_, err := demo.Fill(t.Context(), f.App)
	require.ErrorContains(t, err, "no operator")
	operator := f.Staff(access.Operator)
	made, err := demo.Fill(t.Context(), f.App)
	require.NoError(t, err)
	require.EqualValues(t, made.Clicks, clicksOf(f.Again(operator, &made.TenantID)))
	require.Zero(t, clicksOf(operator))
	require.EqualValues(t, 3, f.Count(`SELECT count(DISTINCT kind) FROM conversions WHERE link_id IS NOT NULL`))
	require.Positive(t, f.Count(`SELECT count(utm) FROM clicks`))
	again, err := demo.Fill(t.Context(), f.App)
	require.NoError(t, err)
	require.Equal(t, demo.Result{TenantID: made.TenantID}, again)
}
