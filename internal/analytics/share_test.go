package analytics_test

import (
	"context"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/analytics"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/calendar"
	"waypost/internal/core/fault"
	"waypost/internal/testkit/apptest"
)

func tokenOf(
	owner context.Context, t *testing.T, f *apptest.Fixture, of analytics.Selection, options ...analytics.ShareOptions,
) string {
	t.Helper()
	share, err := f.Analytics.Share(owner, of, append(options, analytics.ShareOptions{})[0])
	require.NoError(t, err)
	return path.Base(share.URL)
}

// openPage returns nil for a page that is locked or not shared.
func openPage(t *testing.T, f *apptest.Fixture, token, pass string, filter ...analytics.Condition) *analytics.Report {
	t.Helper()
	page, err := f.Analytics.Shared(t.Context(), token, pass)
	if fault.CodeOf(err) == fault.NotFound {
		return nil
	}
	require.NoError(t, err)
	subject, err := page.Subject()
	if page.Locked {
		require.Equal(t, fault.Forbidden, fault.CodeOf(err))
		require.Empty(t, page.Title)
		return nil
	}
	opened, err := f.Analytics.Report(t.Context(), subject, analytics.Request{Filter: filter})
	require.NoError(t, err)
	opened.WithShares = true
	return opened
}

func source(name string) analytics.Condition {
	return analytics.Condition{By: rollup.UTMSource, Value: name}
}

func TestAShareCoversJustItsSelection(t *testing.T) {
	t.Parallel()
	f, owner := newMarket(t)
	tagged := tokenOf(owner, t, f, analytics.Selection{Tag: "Print"})
	require.Equal(t, tagged, tokenOf(owner, t, f, analytics.Selection{Tag: "print"}))
	posters := tokenOf(owner, t, f, analytics.Selection{Filter: []analytics.Condition{source("poster")}})
	for want, r := range map[int64][]*analytics.Report{
		5: {openPage(t, f, tagged, "")},
		3: {openPage(t, f, posters, ""), openPage(t, f, posters, "", source("poster"), source("mail"))},
		0: {openPage(t, f, tagged, "", source("mail")), openPage(t, f, posters, "", source("mail"))},
	} {
		for _, one := range r {
			require.Equal(t, want, clicksIn(t, one))
		}
	}

	page := openPage(t, f, tagged, "")
	_, err := page.Results(t.Context())
	require.Equal(t, fault.Forbidden, fault.CodeOf(err))
	for _, by := range []rollup.Dimension{rollup.UTMSource, analytics.ByDomain, analytics.ByTag} {
		_, _, err = page.Breakdown(t.Context(), by, nil, by != analytics.ByTag)
		require.Equal(t, fault.Forbidden, fault.CodeOf(err))
	}
	file, err := page.CSV(t.Context(), calendar.Day)
	require.NoError(t, err)
	require.NotRegexp(t, "revenue|outdoor|mail", file)

	tokenOf(owner, t, f, analytics.Selection{Tag: "print"}, analytics.ShareOptions{WithConversions: new(true)})
	results, err := openPage(t, f, tagged, "").Results(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 4500, results.In("GHS"))
}

func TestAShareCanHaveAPasswordAndAnEnd(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "RATE_LIMITS=on")
	owner, whole := f.Tenant(0), analytics.Selection{}
	token := tokenOf(owner, t, f, whole,
		analytics.ShareOptions{Password: new("open sesame"), EndsAt: new(f.Now().Add(time.Hour))})
	require.Equal(t, token, tokenOf(owner, t, f, whole), "asking again takes neither away")
	require.Nil(t, openPage(t, f, token, "open sesame"))
	pass, err := f.Analytics.Unlock(t.Context(), token, "open sesame")
	require.NoError(t, err)
	require.NotNil(t, openPage(t, f, token, pass))
	other := tokenOf(owner, t, f, analytics.Selection{Tag: "x"}, analytics.ShareOptions{Password: new("open sesame")})
	require.Nil(t, openPage(t, f, other, pass))
	tokenOf(owner, t, f, whole, analytics.ShareOptions{Password: new("another")})
	require.Nil(t, openPage(t, f, token, pass))

	codes := map[fault.Code]bool{}
	for range 15 {
		_, err := f.Analytics.Unlock(t.Context(), token, "guess")
		codes[fault.CodeOf(err)] = true
	}
	require.Equal(t, map[fault.Code]bool{fault.InvalidCredentials: true, fault.RateLimited: true}, codes)

	tokenOf(owner, t, f, whole, analytics.ShareOptions{Password: new("")})
	require.NotNil(t, openPage(t, f, token, ""))
	f.Advance(time.Hour)
	require.Nil(t, openPage(t, f, token, ""))
	require.NotNil(t, openPage(t, f, tokenOf(owner, t, f, whole), ""))
	require.Nil(t, openPage(t, f, token, ""), "an address that has ended stays so")
}
