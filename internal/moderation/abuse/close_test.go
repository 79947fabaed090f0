package abuse_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/edge/projection"
	"waypost/internal/moderation/abuse"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
)

func TestAnUndoSaysWhatItLeftAndCanBeRunAgain(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	appealed, listed := f.LinkTo(owner, "a.forms.example"), f.LinkTo(owner, "b.forms.example")
	wave, err := f.Abuse.BlockWave(f.Platform, abuse.WaveFilter{Destination: "forms.example"}, 2, projection.Spam, "")
	require.NoError(t, err)
	require.NoError(t, f.Abuse.Appeal(owner, abuse.Letter{ShortURL: appealed.ShortURL, Message: "A mistake"}))
	list := func() {
		require.NoError(t, f.Screener.AddEntry(f.Platform, screening.BlockList, "b.forms.example", "", ""))
		require.NoError(t, f.Rescreening.Sweep(t.Context()))
	}
	undo := func() []int {
		wave, err = f.Abuse.UndoWave(f.Platform, wave.ID)
		require.NoError(t, err)
		return []int{wave.Reinstated, wave.LeftBlocked}
	}
	list()
	require.Equal(t, []int{1, 1}, undo())
	require.NoError(t, f.Abuse.RemoveEntry(f.Platform, screening.KeyOf(screening.BlockList, "b.forms.example")))
	require.Equal(t, []int{2, 0}, undo())
	require.False(t, f.Blocked(listed))
	require.Empty(t, f.OpenCases(), "no appeal is left to be refused")
	for _, message := range f.Mails(owner.Email) {
		require.NotContains(t, message.Subject, "not upheld")
	}
	list()
	require.True(t, f.Blocked(listed), "an undo clears a link of nothing")
}

func TestADecisionClosesOnlyWhatItAnswers(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	l := f.Link(owner, "")
	report(t, f, 1, l, projection.Spam)
	require.Equal(t, fault.InvalidInput, codeOf(f.Abuse.Reinstate(f.Platform, l.ShortURL, "")))
	require.Equal(t, fault.InvalidInput, codeOf(f.Abuse.SetSuspended(f.Platform, owner.TenantID, false, "")))
	require.Len(t, f.OpenCases(), 1)

	require.Empty(t, codeOf(f.Abuse.Block(f.Platform, l.ShortURL, projection.Spam, "")))
	require.NoError(t, f.Abuse.RequestTrust(owner, "For tickets"))
	require.Empty(t, codeOf(f.Abuse.SetSuspended(f.Platform, owner.TenantID, true, "Complaints")))
	require.NoError(t, f.Abuse.AppealSuspension(f.Again(owner, nil), "A mistake"))
	require.NoError(t, f.Abuse.SetTrust(f.Platform, owner.TenantID, new(true)))
	require.Equal(t, []abuse.Source{abuse.Appeal}, f.CaseOf(owner.TenantID).Sources)

	report(t, f, 2, l, projection.Phishing)
	const appellant = "appellant@example.com"
	letter := abuse.Letter{ShortURL: l.ShortURL, Message: "It is ours", Email: appellant}
	require.NoError(t, f.Abuse.Appeal(stranger(t, 3), letter))
	ruled, err := f.Abuse.Reinstate(f.Platform, l.ShortURL, "")
	require.NoError(t, err)
	require.Equal(t, "The link’s block is lifted. The workspace was suspended already, and its links stay stopped. "+
		"Its case stays open, for what this does not answer.", ruled.Summary)
	require.Equal(t, []abuse.Source{abuse.Report}, f.CaseOf(l.ID).Sources, "the report of a blocked link was kept")
	require.True(t, f.CaseOf(l.ID).Link.TenantSuspended)
	require.Contains(t, f.Mails(appellant)[0].Paragraphs[0], "the block is lifted")
	_, err = f.Abuse.Reinstate(f.Platform, l.ShortURL, "")
	require.ErrorContains(t, err, "its workspace is suspended")

	for _, search := range []string{"name’s work", "complaints", ids.Tenant.Format(owner.TenantID)} {
		found, err := f.Abuse.Evidence(f.Platform, search, paging.Request{})
		require.NoError(t, err)
		require.True(t, slices.ContainsFunc(found.Items, func(e abuse.Evidence) bool {
			return e.Action == "suspend" && e.TenantName == "Name’s workspace"
		}), search)
	}
}

func TestASecondReportFromOneNetworkErasesNothing(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	l := f.Link(f.Tenant(100), "")
	write := func(message string, reason projection.Reason) error {
		letter := abuse.Letter{ShortURL: l.ShortURL, Message: message, Email: message + "@example.com"}
		return f.Abuse.Report(stranger(t, 1), letter, reason)
	}
	require.NoError(t, write("first", projection.Phishing))
	require.NoError(t, write("second", projection.Spam))
	file, err := f.Abuse.File(f.Platform, f.CaseOf(l.ID))
	require.NoError(t, err)
	require.Len(t, file.Findings, 2)
	first := file.Findings[1]
	require.Equal(t, []string{"phishing", "first", "first@example.com"},
		[]string{first.Title, first.Detail, *first.Contact})
	require.Equal(t, 1, f.CaseOf(l.ID).Reports)
	for n := range 8 {
		require.NoError(t, write(strconv.Itoa(n), projection.Spam))
	}
	require.Equal(t, fault.QuotaExceeded, fault.CodeOf(write("last", projection.Spam)))
}

func TestALinkOfADeletedWorkspaceIsNotCalledLive(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.Tenant(0)
	l := f.Link(owner, "")
	_, err := f.Abuse.Block(f.Platform, l.ShortURL, projection.Spam, "")
	require.NoError(t, err)
	require.NoError(t, f.Tenants.Delete(owner, "Test tenant"))
	ruled, err := f.Abuse.Reinstate(f.Platform, l.ShortURL, "")
	require.NoError(t, err)
	require.Contains(t, ruled.Summary, "It stays off, since its workspace is deleted.")
}
