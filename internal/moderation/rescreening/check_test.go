package rescreening_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/moderation/abuse"
	"waypost/internal/safety/feeds"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
)

var fetching = []string{"FETCH_DESTINATIONS=on", "OUTBOUND_ALLOW=127.0.0.1/32"}

// page is a destination whose owner can change it.
type page struct {
	*httptest.Server
	leadsTo      atomic.Pointer[string]
	gone         atomic.Bool
	fetchedTimes atomic.Int64
}

func newPage(t *testing.T) *page {
	t.Helper()
	p := &page{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.fetchedTimes.Add(1); p.gone.Load() {
			http.NotFound(w, r)
		} else if to := p.leadsTo.Load(); to != nil {
			http.Redirect(w, r, *to, http.StatusFound)
		}
	}))
	t.Cleanup(p.Close)
	return p
}

func after(t *testing.T, f *apptest.Fixture, wait time.Duration) {
	t.Helper()
	f.Advance(wait)
	require.NoError(t, f.Rescreening.HastenBusy(t.Context()))
	require.NoError(t, errors.Join(f.Rescreening.CheckUrgent(t.Context()), f.Rescreening.CheckRoutine(t.Context())))
}

func TestAPageThatTurnsBadIsBlockedAndNotTwiceForTheSameReason(t *testing.T) {
	t.Parallel()
	f, _ := withFeeds(t, nil, fetching...)
	owner, site := f.SignUp(), newPage(t)
	block(t, f, "bad.example")
	block(t, f, "worse.example")
	l := f.LinkTo(owner, site.URL)
	after(t, f, 0)
	require.False(t, f.Blocked(l))

	site.leadsTo.Store(new("https://bad.example/login"))
	f.Visit(l, 40)
	after(t, f, 0)
	require.True(t, f.Blocked(l), "a surge is checked at once")
	file, err := f.Abuse.File(f.Platform, f.CaseOf(l.ID))
	require.NoError(t, err)
	require.Len(t, file.Destinations[0].Chain, 2)
	require.Equal(t, []screening.Opinion{{Feed: "block", Result: screening.Listed, Detail: "bad.example"}},
		file.Destinations[0].Chain[1].Opinions)
	require.EqualValues(t, 40, file.Trend[47])

	_, err = f.Abuse.Decide(f.Platform, f.CaseOf(l.ID).ID, abuse.Decision{Action: abuse.Reinstate})
	require.NoError(t, err)
	block(t, f, "bad.example")
	after(t, f, 7*24*time.Hour)
	require.False(t, f.Blocked(l))

	site.leadsTo.Store(new("https://worse.example/"))
	after(t, f, 7*24*time.Hour)
	require.True(t, f.Blocked(l), "new evidence counts")
}

func TestANewEntryReachesALinkThroughItsRedirects(t *testing.T) {
	t.Parallel()
	f, _ := withFeeds(t, nil, fetching...)
	owner, site := f.Tenant(0), newPage(t)
	site.leadsTo.Store(new("https://later.example/"))
	l, mended := f.LinkTo(owner, site.URL), f.LinkTo(owner, site.URL)
	after(t, f, 0)
	_, err := f.Links.Update(owner, mended.ID, links.UpdateInput{Settings: links.Settings{URL: "good.example"}})
	require.NoError(t, err)
	block(t, f, "later.example")
	require.Equal(t, []bool{true, false}, []bool{f.Blocked(l), f.Blocked(mended)})
}

func TestClickedLinksAreCheckedWithinMinutesAndOthersWithinAWeek(t *testing.T) {
	t.Parallel()
	f, _ := withFeeds(t, nil, fetching...)
	owner, busy, quiet, stopped := f.Tenant(0), newPage(t), newPage(t), newPage(t)
	l := f.LinkTo(owner, busy.URL)
	f.LinkTo(owner, quiet.URL)
	_, err := f.Links.Deactivate(owner, f.LinkTo(owner, stopped.URL).ID)
	require.NoError(t, err)
	fetches := func() []int64 {
		return []int64{busy.fetchedTimes.Load(), quiet.fetchedTimes.Load(), stopped.fetchedTimes.Load()}
	}
	after(t, f, 365*24*time.Hour)
	f.Visit(l, 3)
	after(t, f, time.Minute)
	require.Equal(t, []int64{1, 1, 0}, fetches())
	after(t, f, 5*time.Minute)
	require.Equal(t, []int64{2, 1, 0}, fetches())
	after(t, f, 6*24*time.Hour)
	require.Equal(t, []int64{3, 2, 0}, fetches())
}

func TestAPrivateLinkIsScreenedButNeverFetched(t *testing.T) {
	t.Parallel()
	f, outside := withFeeds(t, webRisk, fetching...)
	site := newPage(t)
	private := links.CreateInput{Settings: links.Settings{URL: site.URL + "/once", Private: true}}
	_, err := f.Links.Create(f.SignUp(), private)
	require.Equal(t, fault.InvalidInput, fault.CodeOf(err), "only for the trusted")
	created, err := f.Links.Create(f.Tenant(0), private)
	require.NoError(t, err)
	after(t, f, time.Hour)
	outside.List(feeds.WebRisk, "http://127.0.0.1/once")
	after(t, f, 24*time.Hour)
	require.True(t, f.Blocked(created.Link))
	require.Zero(t, site.fetchedTimes.Load())
}

func TestADestinationThatStaysBrokenIsFlaggedOnce(t *testing.T) {
	t.Parallel()
	f, _ := withFeeds(t, nil, fetching...)
	owner, site := f.SignUp(), newPage(t)
	l := f.LinkTo(owner, site.URL)
	site.gone.Store(true)
	flagged := func(wait time.Duration) (bool, int) {
		after(t, f, wait)
		require.NoError(t, f.Rescreening.TellOfBroken(t.Context()))
		broken, err := f.Rescreening.BrokenOf(owner, []uuid.UUID{l.ID})
		require.NoError(t, err)
		return broken[l.ID] != nil, len(f.Mails(owner.Email)) - 1
	}
	for day, want := range []int{0, 1, 1} {
		shown, mails := flagged(25 * time.Hour)
		require.Equal(t, want, mails, day)
		require.Equal(t, want == 1, shown, day)
	}
	site.gone.Store(false)
	shown, _ := flagged(25 * time.Hour)
	require.False(t, shown)
}

func TestGooglesAdvisoryIsNotShownPastItsExpiry(t *testing.T) {
	t.Parallel()
	f, outside := withFeeds(t, webRisk)
	owner := f.Tenant(0)
	cleared, doubtful := f.LinkTo(owner, "one.example"), f.LinkTo(owner, "two.example")
	outside.List(feeds.WebRisk, "https://one.example/")
	outside.List(feeds.WebRisk, "https://two.example/")
	credited := func() int64 {
		outside.SetExpiry(f.Now().Add(9 * time.Minute))
		f.Advance(4 * time.Minute)
		require.NoError(t, f.Abuse.RenewAdvisories(t.Context()))
		return f.Count(`SELECT count(*) FROM links WHERE block_credit = 'webrisk'`)
	}
	outside.SetExpiry(f.Now().Add(7 * time.Minute))
	after(t, f, 2*time.Minute)
	require.EqualValues(t, 2, credited())

	outside.Unlist(feeds.WebRisk, "https://one.example/")
	require.EqualValues(t, 1, credited())
	outside.Fail(feeds.WebRisk, http.StatusServiceUnavailable)
	require.Zero(t, credited())
	require.Equal(t, []bool{false, true}, []bool{f.Blocked(cleared), f.Blocked(doubtful)})
	require.Len(t, f.OpenCases(), 1)

	outside.Fail(feeds.WebRisk, 0)
	outside.Unlist(feeds.WebRisk, "https://two.example/")
	f.Advance(10 * time.Minute)
	require.Zero(t, credited())
	require.False(t, f.Blocked(doubtful), "a lapsed block is lifted too")
	require.Empty(t, f.OpenCases())
}

func TestGoogleIsAskedEverMoreRarelyAboutABlock(t *testing.T) {
	t.Parallel()
	f, outside := withFeeds(t, webRisk)
	owner := f.SignUp()
	l := f.LinkTo(owner, "one.example")
	outside.List(feeds.WebRisk, "https://one.example/")
	outside.SetExpiry(f.Now().Add(7 * time.Minute))
	after(t, f, 2*time.Minute)
	asked, mailed := outside.Calls(feeds.WebRisk), len(f.Mails(owner.Email))
	pass := func(span, step time.Duration) {
		for range span / step {
			f.Advance(step)
			outside.SetExpiry(f.Now().Add(5 * time.Minute))
			require.NoError(t, f.Abuse.RenewAdvisories(t.Context()))
		}
	}
	pass(2*time.Hour, 4*time.Minute)
	pass(30*24*time.Hour, 6*time.Hour)
	require.NoError(t, f.Abuse.Purge(t.Context()))
	require.Less(t, outside.Calls(feeds.WebRisk)-asked, 35)
	require.True(t, f.Blocked(l))
	require.Zero(t, f.Count(`SELECT count(block_credit) FROM links`))
	require.Len(t, f.Mails(owner.Email), mailed)

	outside.Unlist(feeds.WebRisk, "https://one.example/")
	pass(8*24*time.Hour, 24*time.Hour)
	require.False(t, f.Blocked(l))
}
