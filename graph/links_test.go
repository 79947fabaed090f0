package graph_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const createLink = `mutation($in: LinkCreateInput!) {
	linkCreate(input: $in) { link { id shortUrl } userErrors { code field message } } }`

func TestAnUpdateTellsAbsentFromNull(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	key := a.Tenant(5).Key
	id := a.do(key, createLink, vars{
		"in": vars{"url": "shop.example", "title": "Sale", "expiresAt": "2099-01-01T05:30:00+05:30"},
	}).Get("link.id").String()
	update := func(in vars) string {
		return a.do(key, `mutation($id: ID!, $in: LinkUpdateInput!) { linkUpdate(id: $id, input: $in) {
			link { url title expiresAt } userErrors { code field } } }`, vars{"id": id, "in": in}).Raw
	}
	require.JSONEq(t,
		`{"link": {"url": "https://shop.example/b", "title": "Sale", "expiresAt": "2099-01-01T00:00:00Z"}, "userErrors": []}`,
		update(vars{"url": "shop.example/b"}))
	require.JSONEq(t, `{"link": {"url": "https://shop.example/b", "title": null, "expiresAt": null}, "userErrors": []}`,
		update(vars{"title": nil, "expiresAt": nil}))
	require.JSONEq(t, `{"link": null, "userErrors": [{"code": "INVALID_URL", "field": ["input", "url"]}]}`,
		update(vars{"url": nil}))
}

func TestNodeFetchesOnlyTheCallersOwn(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	key, stranger := a.Tenant(5).Key, a.Tenant(0).Key
	const node = `query($id: ID!) { node(id: $id) { id __typename } }`
	for kind, id := range map[string]string{
		"Link":   a.do(key, createLink, vars{"in": vars{"url": "shop.example"}}).Get("link.id").String(),
		"Tenant": a.do(key, `{ tenant { id } }`, nil).Get("id").String(),
	} {
		require.Equal(t, kind, a.do(key, node, vars{"id": id}).Get("__typename").String())
		require.Equal(t, "null", a.do(stranger, node, vars{"id": id}).Raw)
		require.Equal(t, "null", a.do(key, node, vars{"id": id + "\x00"}).Raw)
	}
}

func TestCreditIsGivenOncePerKey(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	made := a.do(a.operator, `mutation { tenantProvision(input: {name: "Acme"}) { tenantId apiKey } }`, nil)
	credit := func(amount json.Number, key string) string {
		reply := a.do(a.operator,
			`mutation($in: WalletCreditInput!) {
				walletCredit(input: $in) { wallet { balance { amount } } userErrors { code } } }`,
			vars{"in": vars{
				"tenantId": made.Get("tenantId").String(), "amount": amount, "note": "Welcome", "idempotencyKey": key,
			}})
		return reply.Get("wallet.balance.amount").String() + reply.Get("userErrors.0.code").String()
	}
	require.Equal(t, "500", credit("500", "a"))
	require.Equal(t, "500", credit("500", "a"))
	require.Equal(t, "IDEMPOTENCY_CONFLICT", credit("501", "a"))
	for _, amount := range []json.Number{
		"0", "-5", "9007199254740991", "9223372036854775807", "9223372036854775808", "1e30",
	} {
		require.Equal(t, "INVALID_INPUT", credit(amount, "b"), amount)
	}
	require.JSONEq(t, `{"amount": 500, "currency": "GHS"}`,
		a.do(made.Get("apiKey").String(), `{ tenant { wallet { balance { amount currency } } } }`, nil).
			Get("wallet.balance").Raw)
}

func TestTopLevelErrorsHaveCodes(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	key := a.Tenant(5).Key
	require.Equal(t, "UNAUTHENTICATED", errorCode(a.try("", `{ tenant { id } }`, nil)))
	require.Equal(t, "UNAUTHENTICATED", errorCode(a.try(key+"x", `{ tenant { id } }`, nil)))
	require.Equal(t, "FORBIDDEN",
		errorCode(a.try(key, `mutation { tenantProvision(input: {name: "x"}) { apiKey } }`, nil)))
	for _, query := range []string{
		`{ links(first: 251) { totalCount } }`, `{ links(first: -1) { totalCount } }`,
		`{ links(after: "x") { totalCount } }`,
		`{ links(filter: {search: "\u0000"}) { totalCount } }`,
		`mutation { linkCreate(input: {url: "shop.example", expiresAt: "tomorrow"}) { link { id } } }`,
	} {
		require.Equal(t, "INVALID_INPUT", errorCode(a.try(key, query, nil)), query)
	}
	require.Equal(t, "INVALID_INPUT",
		errorCode(a.try(key, createLink, vars{"in": vars{"url": strings.Repeat("x", 2<<20)}})))

	_, err := a.Store.Unscoped.Exec(t.Context(), `ALTER TABLE wallets RENAME TO secret_table`)
	require.NoError(t, err)
	reply := a.try(key, `{ tenant { wallet { balance { amount } } } }`, nil)
	require.Equal(t, "INTERNAL", errorCode(reply))
	require.NotContains(t, reply.Raw, "wallets")
}

func TestASuspendedTenantsPeopleCanLookButNotChange(t *testing.T) {
	t.Parallel()
	a := newAPI(t, "PRICE_PER_LINK=0")
	key := a.SignUp().AccessToken
	id := vars{"id": a.do(key, `{ tenant { id } }`, nil).Get("id").String()}
	a.do(a.operator, `mutation($id: ID!) { tenantSuspend(input: {tenantId: $id}) { userErrors { code } } }`, id)
	require.True(t, a.do(key, `{ tenant { suspended } }`, nil).Get("suspended").Bool())
	require.Equal(t, "FORBIDDEN", errorCode(a.try(key, createLink, vars{"in": vars{"url": "shop.example"}})))
	a.do(a.operator, `mutation($id: ID!) { tenantReinstate(input: {tenantId: $id}) { userErrors { code } } }`, id)
	require.True(t, a.do(key, createLink, vars{"in": vars{"url": "shop.example"}}).Get("link.id").Exists())
}
