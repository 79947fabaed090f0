package rest

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/edge/answer"
	"waypost/internal/edge/codes"
	"waypost/internal/identity/apikeys"
	"waypost/internal/testkit/apptest"
)

func TestASandbox(t *testing.T) {
	f := apptest.New(t)
	owner := f.SignUp()
	admin := f.Invite(owner, access.Admin)
	_, key, err := f.Tenants.CreateKey(admin, apikeys.Input{Name: "Tests", Scopes: access.SandboxScopes, Test: true})
	require.NoError(t, err)
	c := caller{NewHandler(f.App), key}
	me := decoded[Me](t, 200, c.send(t, "GET /v1/me", ""))
	sandbox := ids.Tenant.Parse(me.Workspace.ID)
	require.True(t, me.Workspace.Sandbox)
	require.Equal(t, 201, c.send(t, "POST /v1/webhooks", `{"url": "https://hooks.example/", "events": ["link.created",
		"link.clicked"]}`).Code)

	made := decoded[Link](t, 201, c.send(t, "PUT /v1/external/m1", `{"url": "https://shop.example/secret",
		"alias": "spring",
		"domain": "go.acme.example", "expiredUrl": "https://shop.example/after", "rules": [{"countries": ["GH"],
			"url": "https://shop.example/gh"}]}`))
	require.Equal(t, codes.TestPrefix(sandbox)+"spring", made.ShortKey)
	require.Equal(t, "spring", f.Link(f.Tenant(5), "spring").Code, "it takes no real code")
	require.Equal(t, made.CreatedAt.Add(24*time.Hour), *made.ExpiresAt)
	require.Equal(t, made.ExpiresAt, decoded[Link](t, 200, c.send(t, "PUT /v1/external/m1", `{"alias": "spring",
		"expiresAt": null}`)).ExpiresAt)
	require.Zero(t, f.Count(`SELECT count(*) FROM ledger_transactions WHERE tenant_id IN ($1, $2)`, sandbox,
		owner.TenantID))

	inside := f.Again(owner, &sandbox)
	found, err := f.Links.FindExternal(inside, "m1")
	require.NoError(t, err)
	_, event, given := f.Follow(found, 1)
	require.Equal(t, []any{answer.OwnPage, true, "Test link"}, []any{given.State, given.Counted,
		given.Routing.Page.Title})
	record, err := f.Projected(made.ShortKey)
	require.NoError(t, err)
	require.NotContains(t, string(record.Encode()), "https://")
	f.Deliver(event)
	require.EqualValues(t, 2,
		f.Count(`SELECT count(DISTINCT type) FROM webhook_deliveries WHERE payload LIKE '%"externalId":"m1"%'`))

	t.Run("no way of making links gives a real code", func(t *testing.T) {
		require.Equal(t, 200, c.send(t, "POST /v1/links/bulk", `{"links": [{"url": "shop.example"}]}`).Code)
		require.Equal(t, 201, c.send(t, "POST /v1/campaigns", `{"name": "x", "destinations": ["shop.example"],
			"channels": [{"source": "a"}]}`).Code)
		requireProblem(t, c.send(t, "POST /v1/imports", "url\nhttps://shop.example/"), 403, fault.Forbidden, "")
		requireProblem(t, c.send(t, "POST /v1/domains", `{"hostname": "go.acme.example"}`), 403, fault.Forbidden, "")
		require.EqualValues(t, 3, f.Count(`SELECT count(*) FROM links WHERE tenant_id = $1 AND code LIKE '~test-%'`,
			sandbox))
		require.EqualValues(t, 3, f.Count(`SELECT count(*) FROM links WHERE tenant_id = $1`, sandbox))
	})

	t.Run("it is apart from its workspace, and closed to strangers", func(t *testing.T) {
		_, err := f.Links.FindExternal(owner, "m1")
		require.Equal(t, fault.NotFound, fault.CodeOf(err))
		require.Equal(t, uuid.Nil, f.Again(f.SignUp(), &sandbox).TenantID)
		_, _, err = f.Keys.Create(inside, apikeys.Input{Name: "x", Scopes: []access.Scope{access.LinksRead}})
		require.Equal(t, fault.Forbidden, fault.CodeOf(err))
	})

	t.Run("its links expire in a day, and go with their events", func(t *testing.T) {
		f.Advance(25 * time.Hour)
		_, _, given := f.Follow(found, 1)
		require.Equal(t, []any{answer.Expired, 410}, []any{given.State, given.Status})
		f.Advance(f.Events.Kept())
		require.NoError(t, f.Links.PurgeTests(t.Context(), f.Events.Kept()))
		require.Zero(t, f.Count(`SELECT count(*) + (SELECT live_links FROM wallets WHERE tenant_id = $1) FROM links
			WHERE tenant_id = $1`, sandbox))
		require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM links WHERE code = 'spring'`))
	})

	t.Run("it ends with its workspace", func(t *testing.T) {
		workspace, err := f.Tenants.Current(owner)
		require.NoError(t, err)
		require.NoError(t, f.Tenants.Delete(owner, workspace.Name))
		require.Equal(t, 401, c.send(t, "GET /v1/me", "").Code)
		require.EqualValues(t, 1, f.Count(`SELECT count(deleted_at) FROM tenants WHERE id = $1`, sandbox))
	})
}
