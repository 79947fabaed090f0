package abuse_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/moderation/abuse"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/testkit/apptest"
)

func codeOf[T any](_ T, err error) fault.Code { return fault.CodeOf(err) }

func stranger(t *testing.T, n int) context.Context {
	t.Helper()
	return ratelimit.WithClient(t.Context(), netip.MustParseAddr(fmt.Sprintf("192.0.2.%d", n)))
}

func report(t *testing.T, f *apptest.Fixture, by int, l links.Link, reason projection.Reason) {
	t.Helper()
	require.NoError(t,
		f.Abuse.Report(stranger(t, by), abuse.Letter{ShortURL: l.ShortURL, Email: "reporter@example.com"}, reason))
}

func TestReportsMergeOrderTheQueueAndNeverBlock(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "RATE_LIMITS=on")
	analyst, owner := f.Staff(access.Analyst), f.Tenant(100)
	spam, phishing, busy := f.Link(owner, ""), f.Link(owner, ""), f.Link(owner, "")
	report(t, f, 1, spam, projection.Spam)
	for by := range 40 {
		report(t, f, 10+by/2, phishing, projection.Phishing)
	}
	report(t, f, 1, busy, projection.Spam)
	require.Len(t, f.Mails(analyst.Email), 1)
	f.Visit(busy, 100)
	f.Visit(busy, 100)

	queue := f.OpenCases()
	require.Equal(t, []uuid.UUID{busy.ID, phishing.ID, spam.ID},
		[]uuid.UUID{queue[0].SubjectID, queue[1].SubjectID, queue[2].SubjectID})
	require.Equal(t, 40.0, queue[0].ClicksPerMinute)
	require.Equal(t, 20, queue[1].Reports)
	require.False(t, f.Blocked(phishing))
	require.Len(t, f.Mails(analyst.Email), 2)
	require.Contains(t, f.Mails(analyst.Email)[0].Subject, "surging")

	var err error
	for i := 0; i < 20 && err == nil; i++ {
		err = f.Abuse.Report(stranger(t, 1), abuse.Letter{ShortURL: spam.ShortURL}, projection.Spam)
	}
	require.Equal(t, fault.RateLimited, fault.CodeOf(err))
}

func TestTwoAnalystsCannotDecideOneCase(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	first, second, l := f.Staff(access.Analyst), f.Staff(access.Analyst), f.Link(f.Tenant(5), "")
	report(t, f, 1, l, projection.Phishing)
	id := f.CaseOf(l.ID).ID
	require.NoError(t, f.Abuse.Claim(first, id))
	require.Equal(t, fault.CaseTaken, fault.CodeOf(f.Abuse.Claim(second, id)))
	require.Equal(t, fault.CaseTaken, fault.CodeOf(f.Abuse.Release(second, id)))
	require.Equal(t, fault.CaseTaken, codeOf(f.Abuse.Decide(second, id, abuse.Decision{Action: abuse.Dismiss})))
	require.Equal(t, fault.InvalidInput, codeOf(f.Abuse.Decide(first, id, abuse.Decision{Action: abuse.Block})),
		"it needs a reason")
	require.Equal(t, fault.InvalidInput, codeOf(f.Abuse.Decide(first, id, abuse.Decision{Action: abuse.Reinstate})))
	f.Advance(31 * time.Minute)
	require.False(t, f.CaseOf(l.ID).Claimant.Valid)

	var codes [2]fault.Code
	var both sync.WaitGroup
	both.Go(func() {
		codes[0] = codeOf(f.Abuse.Decide(first, id, abuse.Decision{Action: abuse.Block, Reason: "phishing"}))
	})
	both.Go(func() { codes[1] = codeOf(f.Abuse.Decide(second, id, abuse.Decision{Action: abuse.Dismiss})) })
	both.Wait()
	require.ElementsMatch(t, []fault.Code{"", fault.CaseTaken}, codes[:])
	require.Equal(t, codes[0] == "", f.Blocked(l))
	require.Zero(t, f.Count(`SELECT count(contact) FROM findings`), "addresses go when the case closes")
}

func TestAnAppealIsAnswered(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	l := f.Link(owner, "")
	_, err := f.Links.Update(owner, l.ID, links.UpdateInput{Settings: links.Settings{URL: "https://shop.example/new"}})
	require.NoError(t, err)
	f.Link(f.Tenant(0), "neighbour")
	appeal := abuse.Letter{ShortURL: l.ShortURL, Message: "It is my shop."}
	require.Equal(t, fault.InvalidInput, fault.CodeOf(f.Abuse.Appeal(owner, appeal)), "it is not blocked")
	require.Empty(t, codeOf(f.Abuse.Block(f.Platform, l.ShortURL, projection.Phishing, "")))
	require.Contains(t, f.Mails(owner.Email)[0].Subject, "has been blocked")

	for action, subject := range []struct {
		abuse.Action
		mail string
	}{{abuse.Dismiss, "was not upheld"}, {abuse.Reinstate, "has been reinstated"}} {
		require.NoError(t, f.Abuse.Appeal(stranger(t, 1), appeal))
		waiting, err := f.Abuse.Appealed(owner, []uuid.UUID{l.ID})
		require.NoError(t, err)
		require.Empty(t, waiting, "a stranger's appeal is not the owner's")
		require.NoError(t, f.Abuse.Appeal(owner, appeal))
		file, err := f.Abuse.File(f.Platform, f.CaseOf(l.ID))
		require.NoError(t, err)
		require.Equal(t, "From the owner", file.Findings[0].Title)
		require.Equal(t, "https://shop.example/new", file.Edits[0].To)
		require.Equal(t, 1, file.RelatedCount)
		require.Equal(t, action, file.Tenant.OtherCases)

		require.Empty(t, codeOf(f.Abuse.Decide(f.Platform, f.CaseOf(l.ID).ID, abuse.Decision{Action: subject.Action})))
		require.Contains(t, f.Mails(owner.Email)[0].Subject, subject.mail)
		require.Equal(t, subject.Action == abuse.Dismiss, f.Blocked(l))
	}
}

func TestSuspensionStopsKeysAndTheOwnersNewWorkspaces(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	key, err := f.Keys.Issue(owner, f.Store.Ent, "Key", access.LinksRead)
	require.NoError(t, err)
	l := f.Link(owner, "")
	report(t, f, 1, l, projection.Spam)
	require.Empty(t, codeOf(f.Abuse.Decide(f.Platform, f.CaseOf(l.ID).ID, abuse.Decision{Action: abuse.Suspend})))
	require.Equal(t, fault.Forbidden, codeOf(f.Keys.Authenticate(t.Context(), key)))
	require.Equal(t, fault.Forbidden, codeOf(f.Tenants.Create(owner, "Again")))

	require.NoError(t, f.Abuse.AppealSuspension(f.Again(owner, nil), "Please."))
	require.NoError(t, f.Abuse.Appeal(stranger(t, 1), abuse.Letter{ShortURL: l.ShortURL, Message: "Please."}))
	require.Len(t, f.OpenCases(), 1, "both are about the tenant, not the link")
	require.Empty(t,
		codeOf(f.Abuse.Decide(f.Platform, f.CaseOf(owner.TenantID).ID, abuse.Decision{Action: abuse.Reinstate})))
	require.Empty(t, codeOf(f.Keys.Authenticate(t.Context(), key)))
	require.Empty(t, codeOf(f.Tenants.Create(owner, "Again")))
	require.EqualValues(t, 2, f.Count(`SELECT count(*) FROM evidence WHERE action IN ('suspend', 'unsuspend')`))
}

func TestEvidenceCannotBeChangedAndOutlivesTheTenant(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner, analyst := f.SignUp(), f.Staff(access.Analyst)
	l := f.LinkTo(owner, "https://bad.example/a,b")
	require.Empty(t, codeOf(f.Abuse.Block(analyst, l.ShortURL, projection.Malware, "=1+1")))
	require.Empty(t, codeOf(f.Abuse.Block(analyst, l.ShortURL, projection.Malware, "a repeat is no new evidence")))
	require.Empty(t, codeOf(f.Abuse.Reinstate(analyst, l.ShortURL, "")))
	require.NoError(t, f.Accounts.Delete(owner, apptest.Password))
	require.NoError(t, f.Links.Erase(t.Context(), owner.TenantID))
	require.NoError(t, f.Abuse.Purge(t.Context()))
	require.Zero(t, f.Count(`SELECT count(*) FROM destinations`))
	for _, statement := range []string{`UPDATE evidence SET note = ''`, `DELETE FROM evidence`, `TRUNCATE evidence`} {
		_, err := f.Store.Unscoped.Exec(t.Context(), statement)
		require.ErrorContains(t, err, "not allowed")
	}

	var file strings.Builder
	require.Equal(t, fault.Forbidden, fault.CodeOf(f.Abuse.ExportEvidence(f.Tenant(0), &file)))
	require.NoError(t, f.Abuse.ExportEvidence(analyst, &file))
	rows, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 3)
	require.Equal(t, []string{
		"https://bad.example/a,b", "malware", "", "", "", analyst.UserID.String(), "Name of " + analyst.Email, "'=1+1",
	}, rows[1][4:])
	for search, want := range map[string]int{l.ShortURL: 2, "hxxps://bad[.]example": 2, "%": 0} {
		page, err := f.Abuse.Evidence(analyst, search, paging.Request{})
		require.NoError(t, err)
		require.Len(t, page.Items, want, search)
	}
}
