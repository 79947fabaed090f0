package rescreening_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/domains"
	"waypost/internal/links"
	"waypost/internal/moderation/abuse"
	"waypost/internal/safety/feeds"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
)

func block(t *testing.T, f *apptest.Fixture, entry string) {
	t.Helper()
	require.NoError(t, f.Screener.AddEntry(f.Platform, screening.BlockList, entry, "phishing", ""))
	require.NoError(t, f.Rescreening.Sweep(t.Context()))
}

func TestANewEntryBlocksExactlyWhatItCovers(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "blocklist.txt")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	f, _ := withFeeds(t, nil, "BLOCKLIST_FILE="+file)
	owner := f.SignUp()
	want := map[string]bool{
		"bad.example": true, "a.BAD.example.:81/x": true, "notbad.example": false, "www.docs.example/a/b": true,
		"docs.example/ab": false, "forms.example/f?u=1&id=7": true, "forms.example/f?id=70": false,
		"http://0xc0000201/%00": true,
	}
	made := map[string]links.Link{}
	for url := range want {
		made[url] = f.LinkTo(owner, url)
	}
	require.NoError(t,
		os.WriteFile(file, []byte("bad.example\ndocs.example/a\nforms.example/f?id=7\n192.0.2.1"), 0o600))
	require.Equal(t, fault.DestinationRefused, creating(owner, f, "bad.example"), "the file counts before it is copied")
	require.NoError(t, f.Screener.SyncFile(t.Context()))
	require.NoError(t, f.Rescreening.Sweep(t.Context()))
	for url, blocked := range want {
		require.Equal(t, blocked, f.Blocked(made[url]), url)
	}
	require.Len(t, f.OpenCases(), 5)
	require.Equal(t, "5 of your links have been blocked", f.Mails(owner.Email)[0].Subject)

	require.NoError(t, os.WriteFile(file, []byte("192.0.2.1 # kept\nnotbad.example"), 0o600))
	require.Empty(t, creating(owner, f, "bad.example"), "and so does a removal")
	require.NoError(t, f.Screener.SyncFile(t.Context()))
	require.NoError(t, f.Rescreening.Sweep(t.Context()))
	require.True(t, f.Blocked(made["notbad.example"]))
	require.EqualValues(t, 2, f.Count(`SELECT count(*) FROM list_entries`))
	f.Advance(8 * 24 * time.Hour)
	require.NoError(t, f.Abuse.Purge(t.Context()))
	require.Empty(t, f.OpenCases(), "an uncontested block needs no analyst")
	require.True(t, f.Blocked(made["bad.example"]))
}

func TestAFailedDownloadKeepsTheOldList(t *testing.T) {
	t.Parallel()
	f, outside := withFeeds(t, []string{feeds.URLhaus})
	owner := f.Tenant(0)
	l := f.LinkTo(owner, "files.example/a.exe")
	require.Equal(t, fault.Unavailable, creating(f.SignUp(), f, "good.example"),
		"a list that has never arrived calls nothing clean")
	outside.List(feeds.URLhaus, "http://files.example/a.exe")
	require.NoError(t, f.Screener.SyncLists(t.Context()))
	require.NoError(t, f.Screener.SyncLists(t.Context()))
	require.Equal(t, 1, outside.Calls(feeds.URLhaus), "it is not due again yet")
	require.NoError(t, f.Rescreening.Sweep(t.Context()))
	require.True(t, f.Blocked(l))
	require.EqualValues(t, 1, f.Count(`
		SELECT count(*) FROM links WHERE block_reason = 'malware' AND block_credit = 'urlhaus'`))

	outside.Unlist(feeds.URLhaus, "http://files.example/a.exe")
	for _, status := range []int{http.StatusInternalServerError, 0} { // broken, then empty
		outside.Fail(feeds.URLhaus, status)
		f.Advance(time.Hour)
		require.Error(t, f.Screener.SyncLists(t.Context()))
		require.Equal(t, fault.DestinationRefused, creating(owner, f, "files.example/a.exe"))
	}
	states, err := f.Screener.Feeds(f.Platform)
	require.NoError(t, err)
	require.NotNil(t, states[0].Problem)

	outside.List(feeds.URLhaus, "http://files.example/")
	f.Advance(time.Hour)
	require.NoError(t, f.Screener.SyncLists(t.Context()))
	require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM list_entries`))
	require.Empty(t, creating(owner, f, "other.files.example/a.exe"), "a feed's URL does not cover subdomains")
}

func TestAnEntryThatMatchesManyTrustedTenantsWaits(t *testing.T) {
	t.Parallel()
	f, _ := withFeeds(t, nil, "HOLD_AT_TENANTS=2")
	analyst := f.Staff("analyst")
	for action, host := range map[abuse.Action]string{abuse.Block: "one.example", abuse.Dismiss: "two.example"} {
		first, second := f.LinkTo(f.Tenant(0), host), f.LinkTo(f.Tenant(0), host+"/x")
		block(t, f, host)
		_, err := f.Store.Unscoped.Exec(t.Context(), `UPDATE destinations SET due_at = '2000-01-01' WHERE hop_of = 0`)
		require.NoError(t, err)
		require.NoError(t, f.Rescreening.CheckRoutine(t.Context()))
		require.False(t, f.Blocked(first))
		require.Equal(t, "A list entry is waiting for you", f.Mails(analyst.Email)[0].Subject)

		held := f.CaseOf(screening.KeyOf(screening.BlockList, host))
		file, err := f.Abuse.File(analyst, held)
		require.NoError(t, err)
		require.Equal(t, 2, file.RelatedCount)
		_, err = f.Abuse.Decide(analyst, held.ID, abuse.Decision{Action: action})
		require.NoError(t, err)
		require.NoError(t, f.Rescreening.Sweep(t.Context()))
		require.Equal(t, action == abuse.Block, f.Blocked(first) && f.Blocked(second))
		require.Equal(t, action == abuse.Block, creating(f.Tenant(0), f, host) == fault.DestinationRefused)
	}
	require.Empty(t, f.OpenCases(), "a confirmed entry's links need no second look")
	f.LinkTo(f.Tenant(0), "removed.example")
	f.LinkTo(f.Tenant(0), "removed.example")
	block(t, f, "removed.example")
	require.NoError(t, f.Abuse.RemoveEntry(analyst, f.OpenCases()[0].SubjectID))
	require.Empty(t, f.OpenCases())
	many := []links.Link{f.LinkTo(f.SignUp(), "three.example"), f.LinkTo(f.SignUp(),
		"three.example"), f.LinkTo(f.Tenant(0), "three.example")}
	block(t, f, "three.example")
	require.True(t, f.Blocked(many[0]), "untrusted tenants hold nothing up")
}

func TestADomainLosesARedirectThatBecomesListed(t *testing.T) {
	t.Parallel()
	f, _ := withFeeds(t, nil)
	owner := f.SignUp()
	domain, err := f.Domains.Add(owner, "go.acme.example", false)
	require.NoError(t, err)
	f.DNS.Set(domain.Records[0].Name, "TXT", domain.Records[0].Value)
	_, err = f.Domains.Verify(owner, domain.ID)
	require.NoError(t, err)
	_, err = f.Domains.Update(owner, domain.ID, domains.Edit{
		RootURL: new("acme.example"), FallbackURL: new("old.example/{code}"),
	})
	require.NoError(t, err)
	block(t, f, "old.example")
	domain, err = f.Domains.Get(owner, domain.ID)
	require.NoError(t, err)
	require.Equal(t, []string{"https://acme.example", ""}, []string{domain.RootURL, domain.FallbackURL})
	require.Equal(t, "A redirect was removed from go.acme.example", f.Mails(owner.Email)[0].Subject)

	block(t, f, "pages.example/bad")
	_, err = f.Domains.Update(owner, domain.ID, domains.Edit{FallbackURL: new("pages.example/{code}")})
	require.Equal(t, fault.DestinationRefused, fault.CodeOf(err))
}
