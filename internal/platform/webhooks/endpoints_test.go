package webhooks_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/identity/apikeys"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/apptest"
)

func TestEndpoints(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for name, test := range map[string]func(fixture){
		"bad input": testBadInput, "edits": testEdits, "secrets": testSecrets, "bounds": testBounds,
		"erasure": testErasure, "a key's scopes": testKeyScopes,
	} {
		t.Run(name, func(t *testing.T) { test(f.in(t)) })
	}
}

func testBadInput(f fixture) {
	t := f.t
	owner := f.Tenant(0)
	for location, problem := range map[string]string{
		" ": "may not be empty", "ftp://hooks.example": "endpoint must be an http or https",
		"https://me:pass@hooks.example":                      "user name or password",
		"https://hooks.example/100%":                         "%25",
		"https://hooks.example/" + strings.Repeat("x", 2000): "longer than 2000",
	} {
		_, _, err := f.Webhooks.Create(owner, location, "", webhooks.Types, "")
		require.ErrorContains(t, err, problem)
	}
	_, _, err := f.Webhooks.Create(owner, "hooks.example", "", nil, "")
	require.ErrorContains(t, err, "at least one event")
	_, _, err = f.Webhooks.Create(owner, "hooks.example", "a\x00", webhooks.Types, "")
	require.ErrorContains(t, err, "control character")

	for i := range 11 {
		_, _, err = f.Webhooks.Create(owner, "hooks.example", "", webhooks.Types, "")
		require.Equal(t, map[bool]fault.Code{true: fault.QuotaExceeded}[i == 10], fault.CodeOf(err))
	}
	require.NoError(t, f.Webhooks.Delete(owner, must(f.Webhooks.List(owner))(t)[0].ID))
	made, _, err := f.Webhooks.Create(owner, "hooks.example", "", webhooks.Types, "")
	require.NoError(t, err)
	require.Equal(t, "https://hooks.example", made.URL)
}

func testEdits(f fixture) {
	t := f.t
	owner := f.Tenant(100)
	r := f.receiver(owner, webhooks.LinkCreated)
	edited := must(f.Webhooks.Update(owner, r.ID, webhooks.Input{
		Description: new(" The  CRM "), Events: []webhooks.Type{webhooks.LinkDeleted, webhooks.LinkDeleted},
	}))(t)
	require.Equal(t, []any{r.URL, "The CRM", []webhooks.Type{webhooks.LinkDeleted}},
		[]any{edited.URL, edited.Description, edited.Events})
	must(f.Links.Delete(owner, f.Link(owner, "").ID))(t)
	r.expect("link.deleted")

	require.Equal(t, webhooks.ByHand,
		*must(f.Webhooks.Update(owner, r.ID, webhooks.Input{Enabled: new(false)}))(t).DisabledFor)
	must(f.Links.Delete(owner, f.Link(owner, "").ID))(t)
	require.Nil(t, must(f.Webhooks.Update(owner, r.ID, webhooks.Input{Enabled: new(true)}))(t).DisabledFor)
	r.expect("link.deleted")

	var actions []string
	for _, entry := range must(f.Audit.List(owner, paging.Request{}))(t).Items {
		if action, ours := strings.CutPrefix(string(entry.Action), "webhook."); ours {
			actions = append(actions, action)
			require.Equal(t, r.URL, "http://"+*entry.Subject+"/hook?token=hidden")
		}
	}
	require.Equal(t, []string{"enable", "disable", "update", "create"}, actions)
}

func testSecrets(f fixture) {
	t := f.t
	r := f.receiver(f.Tenant(0))
	signed := func() request {
		must(f.Webhooks.SendTest(r.owner, r.ID))(t)
		return r.take()[0]
	}
	rotated, secret, err := f.Webhooks.RotateSecret(r.owner, r.ID)
	require.NoError(t, err)
	require.WithinDuration(t, f.Now().Add(day), *rotated.OldSecretUntil, time.Second)

	const newKey = "the key that takes the old one's place"
	require.NoError(t, f.Settings.SecretKey.UnmarshalText([]byte(newKey+","+apptest.SecretKey)))
	require.NoError(t, f.Webhooks.Reseal(t.Context()))
	require.NoError(t, f.Settings.SecretKey.UnmarshalText([]byte(newKey)))
	require.NoError(t, signed().verify(secret))
	require.NoError(t, signed().verify(r.secret))

	f.Advance(day)
	require.NoError(t, signed().verify(secret))
	require.Error(t, signed().verify(r.secret))
	require.Nil(t, r.now().OldSecretUntil)

	require.NoError(t, f.Settings.SecretKey.UnmarshalText([]byte(apptest.SecretKey)))
	require.Contains(t, *must(f.Webhooks.SendTest(r.owner, r.ID))(t).Problem, "Rotate it")
	require.Zero(t, r.count(), "nothing is sent unsigned")
}

func testBounds(f fixture) {
	t := f.t
	f.Webhooks.SetBounds(5, 3)
	r := f.receiver(f.Tenant(0))
	for range 2 {
		r.queue(2)
		f.sendDue()
	}
	r.queue(6000)
	r.queue(2)
	logged, waiting := r.log(webhooks.Delivered), r.log(webhooks.Pending)
	require.NoError(t, f.Webhooks.Purge(t.Context()))
	require.Equal(t, logged[:3], r.log(webhooks.Delivered))
	require.Equal(t, waiting[:5], r.log(webhooks.Pending))

	f.Advance(7*day - time.Minute)
	require.NoError(t, f.Webhooks.Purge(t.Context()))
	require.Len(t, r.log(""), 8)
	f.Advance(time.Minute)
	require.NoError(t, f.Webhooks.Purge(t.Context()))
	require.Empty(t, r.log(""))
}

func testErasure(f fixture) {
	t := f.t
	owner := f.Tenant(5)
	r := f.receiver(owner)
	f.Link(owner, "")
	require.NoError(t, f.Tenants.Delete(owner, "Test tenant"))
	r.expect()
	require.Zero(t, f.Count(`SELECT length(url) + length(secret) FROM webhook_endpoints WHERE id = $1`, r.ID))

	require.NoError(t, f.Webhooks.Purge(t.Context()))
	require.Zero(t, f.Count(`SELECT count(*) FROM webhook_deliveries WHERE endpoint_id = $1`, r.ID))
	f.Advance(time.Hour)
	require.NoError(t, f.Webhooks.Purge(t.Context()))
	require.Zero(t, f.Count(`SELECT count(*) FROM webhook_endpoints WHERE tenant_id = $1`, owner.ID))
}

func testKeyScopes(f fixture) {
	t := f.t
	key, _, err := f.Keys.Create(f.Tenant(0),
		apikeys.Input{Name: "Hooks", Scopes: []access.Scope{access.WebhooksWrite}})
	require.NoError(t, err)
	require.ElementsMatch(t, []access.Scope{
		access.WebhooksWrite, access.WebhooksRead, access.LinksRead, access.AnalyticsRead, access.WalletRead,
	}, key.Scopes)
}
