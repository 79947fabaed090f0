package rescreening_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/moderation/abuse"
	"waypost/internal/safety/feeds"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/feedstest"
)

// withFeeds is an installation with free links, whose named feeds are stand-ins.
func withFeeds(t *testing.T, names []string, settings ...string) (*apptest.Fixture, *feedstest.Server) {
	t.Helper()
	outside := feedstest.Start(t)
	return apptest.New(t, append(append(outside.Settings(names...), "PRICE_PER_LINK=0"), settings...)...), outside
}

var webRisk = []string{feeds.WebRisk}

// creating tries again where a busy machine made a stand-in miss its 200 ms.
func creating(owner context.Context, f *apptest.Fixture, url string) (code fault.Code) {
	for range 5 {
		_, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: url}})
		if code = fault.CodeOf(err); code != fault.Unavailable {
			break
		}
	}
	return code
}

func TestABadVerdictIsRefusedInEverySpellingAndCostsNothing(t *testing.T) {
	t.Parallel()
	f, outside := withFeeds(t, webRisk, "PRICE_PER_LINK=5", "SIGN_UP_CREDIT=50")
	outside.List(feeds.WebRisk, "https://bad.example/login")
	owner := f.SignUp()
	for _, spelling := range []string{"bad.example/login", "HTTPS://BAD.example.:8443/x/../%6cogin#top"} {
		require.Equal(t, fault.DestinationRefused, creating(owner, f, spelling), spelling)
	}
	require.EqualValues(t, 50, f.Balance(owner))
	require.Empty(t, creating(owner, f, "good.example"))
}

func TestWithAFeedDownOnlyATrustedTenantGetsItsLink(t *testing.T) {
	t.Parallel()
	for name, breakIt := range map[string]func(*feedstest.Server){
		"quota": func(s *feedstest.Server) { s.Fail(feeds.WebRisk, http.StatusTooManyRequests) },
		"slow":  func(s *feedstest.Server) { s.Delay(feeds.WebRisk, time.Second) },
	} {
		f, outside := withFeeds(t, webRisk)
		outside.List(feeds.WebRisk, "https://bad.example/")
		breakIt(outside)
		_, err := f.Links.Create(f.SignUp(), links.CreateInput{Settings: links.Settings{URL: "bad.example"}})
		require.Equal(t, fault.Unavailable, fault.CodeOf(err), name)

		l := f.LinkTo(f.Tenant(0), "bad.example")
		outside.Fail(feeds.WebRisk, 0)
		outside.Delay(feeds.WebRisk, 0)
		require.NoError(t, f.Rescreening.CheckUrgent(t.Context()))
		require.True(t, f.Blocked(l), "the early re-screen catches it")
	}
}

func TestTheMonthlyCapHoldsAndLeavesCallsForNewLinks(t *testing.T) {
	t.Parallel()
	f, outside := withFeeds(t, webRisk, "WEBRISK_PER_MONTH=10")
	owner := f.Tenant(0)
	f.LinkTo(owner, "good.example")
	for range 12 {
		_, err := f.Store.Unscoped.Exec(t.Context(), `UPDATE destinations SET due_at = '2000-01-01', urgent = false`)
		require.NoError(t, err)
		require.NoError(t, f.Rescreening.CheckRoutine(t.Context()))
	}
	require.LessOrEqual(t, outside.Calls(feeds.WebRisk), 8)
	for range 12 {
		f.LinkTo(owner, "good.example")
	}
	require.LessOrEqual(t, outside.Calls(feeds.WebRisk), 10)
	require.EqualValues(t, 10, f.Count(`SELECT calls FROM feed_calls`))
	require.Equal(t, fault.Unavailable, creating(f.SignUp(), f, "good.example"), "a spent cap is not a clean verdict")
	f.Advance(32 * 24 * time.Hour)
	require.Empty(t, creating(f.SignUp(), f, "good.example"))
}

func TestTheAllowListBeatsFeedsButNotTheBlockList(t *testing.T) {
	t.Parallel()
	f, outside := withFeeds(t, []string{feeds.WebRisk, feeds.OpenPhish})
	outside.List(feeds.WebRisk, "https://docs.example/a")
	outside.List(feeds.OpenPhish, "https://docs.example/a")
	require.NoError(t, f.Screener.AddEntry(f.Platform, screening.AllowList, "docs.example", "", ""))
	require.NoError(t, f.Screener.AddEntry(f.Platform, screening.BlockList, "hxxps://docs[.]example/b", "spam", ""))
	owner := f.Tenant(0)
	l := f.LinkTo(owner, "docs.example/a")
	require.NoError(t, f.Screener.SyncLists(t.Context()))
	require.NoError(t, f.Rescreening.Sweep(t.Context()))
	require.False(t, f.Blocked(l))
	require.Zero(t, outside.Calls(feeds.WebRisk))
	f.LinkTo(owner, "docs.example/a/more")
	require.Zero(t, f.Count(`SELECT count(*) FROM unswept_entries`),
		"an entry that the allow list beats is not swept again")
	require.Equal(t, fault.DestinationRefused, creating(owner, f, "www.docs.example/b/c"))

	require.NoError(t, f.Screener.RemoveEntry(f.Platform, screening.KeyOf(screening.AllowList, "docs.example")))
	var job screening.HastenJob
	require.NoError(t,
		f.Store.Unscoped.QueryRow(t.Context(), `SELECT args FROM river_job WHERE kind = $1`, job.Kind()).Scan(&job))
	require.NoError(t, f.Screener.Hasten(t.Context(), job))
	require.NoError(t, f.Rescreening.CheckRoutine(t.Context()))
	require.True(t, f.Blocked(l))
	require.Equal(t, fault.InvalidInput,
		fault.CodeOf(f.Screener.AddEntry(f.Platform, screening.BlockList, "co.uk", "", "")))
}

func TestASignalOpensOneCaseAndNeverBlocks(t *testing.T) {
	t.Parallel()
	f, _ := withFeeds(t, nil)
	l := f.LinkTo(f.SignUp(), "https://paypal-login.example/")
	require.NoError(t, f.Rescreening.CheckUrgent(t.Context()))
	c := f.CaseOf(l.ID)
	require.Equal(t, []abuse.Source{abuse.Signal}, c.Sources)
	require.False(t, f.Blocked(l))

	_, err := f.Abuse.Decide(f.Platform, c.ID, abuse.Decision{Action: abuse.Dismiss})
	require.NoError(t, err)
	f.Advance(7 * 24 * time.Hour)
	require.NoError(t, f.Rescreening.CheckRoutine(t.Context()))
	require.EqualValues(t, 1, f.Count(`
		SELECT count(*) FROM destinations WHERE checked_at > $1`, f.Now().Add(-time.Minute)))
	require.Empty(t, f.OpenCases())
}
