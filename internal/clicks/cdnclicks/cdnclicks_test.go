package cdnclicks_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"waypost/internal/edge/cdnlog"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/platform/store"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

const day = 24 * time.Hour

func TestMain(m *testing.M) { testenv.Main(m) }

func line(path string, at time.Time) cdnlog.Line {
	return cdnlog.Line{Key: uuid.New(), At: at, Host: "WP.example:443", Path: path, Status: 302, Visitor: 7}
}

func TestALineCountsOnceHoweverItIsDelivered(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	f.Link(f.Tenant(100), "first")
	f.Link(f.Tenant(100), "second")
	var lines []cdnlog.Line
	for i := range 40 {
		lines = append(lines, line([]string{"/first", "/second"}[i%2], f.Now().Add(-time.Duration(i)*time.Hour)))
	}
	backward := slices.Clone(lines)
	slices.Reverse(backward)
	var group errgroup.Group
	for _, batch := range [][]cdnlog.Line{lines, backward, lines[10:], slices.Concat(lines, lines)} {
		group.Go(func() error { return f.CDNClicks.Ingest(t.Context(), cdnlog.Batch{Lines: batch}) })
	}
	require.NoError(t, group.Wait())
	require.EqualValues(t, 40, f.Count(`SELECT count(*) FROM clicks`))
	require.EqualValues(t, 40, f.Count(`SELECT sum(served) FROM served_tallies`))
	require.EqualValues(t, 2, f.Count(`SELECT count(DISTINCT visitor) FROM clicks`),
		"one visitor has a hash per tenant")

	for wait, remembered := range []int{40, 0} {
		f.Advance(time.Duration(88-82*wait) * day)
		require.NoError(t, f.CDNClicks.Purge(t.Context()))
		require.EqualValues(t, remembered, f.Count(`SELECT count(*) FROM cdn_lines`))
		require.NoError(t, f.CDNClicks.Ingest(t.Context(), cdnlog.Batch{Lines: lines}))
		require.EqualValues(t, 40, f.Count(`SELECT count(*) FROM clicks`))
	}
}

func TestOnlyALinksOwnRedirectsCount(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	f.Link(owner, "sale")
	f.Link(owner, "gone")
	now := f.Now()
	_, err := f.Store.Unscoped.Exec(t.Context(), `WITH gone AS (UPDATE links SET deleted_at = $1 WHERE code = 'gone')
		UPDATE domains SET fallback_url = 'https://old.example/'`, now)
	require.NoError(t, err)
	elsewhere := line("/sale", now)
	elsewhere.Host = "other.example\x00"

	for l, want := range map[cdnlog.Line]int64{
		line("/sale", now): 1, line("/SALE).", now): 1, line("/%73ale", now): 1, line("/gone", now.Add(time.Second)): 1,
		line("/", now): 0, line("/unknown", now): 0, line("/%00", now): 0, elsewhere: 0,
		line("/sale", now.Add(-time.Minute)): 0, line("/gone", now.Add(time.Minute)): 0,
		line("/sale", now.Add(2*day)): 0,
	} {
		before := f.Count(`SELECT count(*) FROM clicks`)
		require.NoError(t, f.CDNClicks.Ingest(t.Context(), cdnlog.Batch{Lines: []cdnlog.Line{l}}))
		require.Equal(t, want, f.Count(`SELECT count(*) FROM clicks`)-before, l)
	}
}

func TestAForwardedPathCountsAndARedirectAfterExpiryDoesNot(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	f.Link(owner, "docs")
	f.Link(owner, "sale")
	now := f.Now()
	_, err := f.Store.Unscoped.Exec(t.Context(), `UPDATE links SET expires_at = $1,
		plan = '{"forwardPath": true, "expiredUrl": "https://over.example/"}' WHERE code = 'docs'`,
		now.Add(time.Minute))
	require.NoError(t, err)
	for l, want := range map[cdnlog.Line]int64{
		line("/docs/a/b", now): 1, line("/sale/a", now): 0, line("/docs", now.Add(time.Hour)): 0,
	} {
		before := f.Count(`SELECT count(*) FROM clicks`)
		require.NoError(t, f.CDNClicks.Ingest(t.Context(), cdnlog.Batch{Lines: []cdnlog.Line{l}}))
		require.Equal(t, want, f.Count(`SELECT count(*) FROM clicks`)-before, l)
	}
}

func TestALineHasTheParametersThatItsLinkHadThen(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	l := f.TrackedLink(owner, "poster")
	before := line("/"+l.Code, f.Now())
	_, err := f.Links.Update(owner, l.ID, links.UpdateInput{
		Settings: links.Settings{UTM: &routing.UTM{Source: "radio"}, ForwardQuery: true},
	})
	require.NoError(t, err)
	after := line("/"+l.Code, f.Now())
	before.UTM, after.UTM = routing.UTM{Term: "dropped"}, routing.UTM{Source: "loses", Term: "kept & sent"}
	require.NoError(t, f.CDNClicks.Ingest(t.Context(), cdnlog.Batch{Lines: []cdnlog.Line{before, after}}))
	stored, err := store.Column[string](t.Context(), f.Store.Unscoped, `SELECT utm FROM clicks ORDER BY at`)
	require.NoError(t, err)
	require.Equal(t, []string{"poster\t\t\t\t", "radio\t\t\tkept & sent\t"}, stored)
}
