package links_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/testkit/apptest"
)

func TestAReplayMustHaveTheFirstRequestsPassword(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	send := func(password string) (links.Result, error) {
		return f.Links.Create(owner, links.CreateInput{
			Settings: links.Settings{URL: shop, Password: password}, IdempotencyKey: "k",
		})
	}
	first, err := send("open sesame")
	require.NoError(t, err)
	_, err = f.Links.Update(owner, first.ID, links.UpdateInput{Settings: links.Settings{Password: "edited since"}})
	require.NoError(t, err)

	for _, other := range []string{"open barley", "edited since", ""} {
		_, err = send(other)
		require.Equal(t, fault.IdempotencyConflict, fault.CodeOf(err), other)
	}
	again, err := send("open sesame")
	require.NoError(t, err)
	require.Equal(t, first.ID, again.ID)
}

func TestAReusedLinkHasAllThatWasAskedFor(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	soon, later := new(f.Now().Add(time.Hour)), new(f.Now().Add(2*time.Hour))
	for name, c := range map[string]struct {
		one, other links.CreateInput
		// optional is what a request may leave out, and still get the link.
		optional bool
	}{
		"expiry": {links.CreateInput{
			Settings: links.Settings{ExpiresAt: soon},
		}, links.CreateInput{Settings: links.Settings{ExpiresAt: later}}, false},
		"start": {links.CreateInput{
			Settings: links.Settings{StartsAt: soon},
		}, links.CreateInput{Settings: links.Settings{StartsAt: later}}, false},
		"cap": {links.CreateInput{
			Settings: links.Settings{ClickCap: new(int64(1))},
		}, links.CreateInput{Settings: links.Settings{ClickCap: new(int64(2))}}, false},
		"status": {links.CreateInput{
			Settings: links.Settings{RedirectStatus: new(301)},
		}, links.CreateInput{Settings: links.Settings{RedirectStatus: new(307)}}, false},
		"title": {links.CreateInput{
			Settings: links.Settings{Title: new("a")},
		}, links.CreateInput{Settings: links.Settings{Title: new("b")}}, true},
		"notes": {links.CreateInput{
			Settings: links.Settings{Notes: new("a")},
		}, links.CreateInput{Settings: links.Settings{Notes: new("b")}}, true},
		"tags": {links.CreateInput{
			Settings: links.Settings{Tags: []string{"B", "a"}},
		}, links.CreateInput{Settings: links.Settings{Tags: []string{"a", "c"}}}, true},
	} {
		owner := f.Tenant(0)
		reuse := func(in links.CreateInput) string {
			in.URL, in.ReuseExisting = shop, true
			result, err := f.Links.Create(owner, in)
			require.NoError(t, err, name)
			return result.Code
		}
		first := reuse(c.one)
		require.Equal(t, first, reuse(c.one), name)
		require.NotEqual(t, first, reuse(c.other), name)
		require.Equal(t, c.optional, first == reuse(links.CreateInput{}), name)
	}
}

func TestAliasesOnTheSharedDomainWaitWhileARestoreHoldsThem(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	f.Link(owner, "before")
	_, err := f.Store.Unscoped.Exec(owner, `UPDATE installation SET aliases_held = true`)
	require.NoError(t, err)

	_, err = f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: shop}, Alias: "poster1"})
	require.Equal(t, fault.CreationPaused, fault.CodeOf(err))
	require.Equal(t, fault.CreationPaused, fault.CodeOf(f.Links.CheckAlias(owner, "poster1", "")))
	f.Link(owner, "")

	on, err := f.Domains.ForNewLink(owner, "")
	require.NoError(t, err)
	for code, want := range map[string]links.Verdict{
		"poster1": links.Invalid, "": links.Fresh, "before": links.Changed,
	} {
		row := &links.Candidate{Source: linkfile.Row{URL: shop + "other", Code: code}, On: on}
		require.NoError(t, f.Links.Assess(owner, []*links.Candidate{row}, false))
		require.Equal(t, want, row.Verdict, code)
	}
}
