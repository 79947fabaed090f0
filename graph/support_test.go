package graph_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
)

func TestSupportFindsACustomerByWhateverTheyQuote(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	customer, things := a.furnishedTenant()
	other, _ := a.furnishedTenant()
	hostname := a.ask(customer, `{ domain(id: %q) { hostname } }`, things["$domain"]).Get("data.domain.hostname").Str
	for _, search := range []string{
		customer.Email, hostname, things["$shortUrl"], strings.TrimPrefix(things["$shortUrl"], "https://"),
		"https://" + hostname + "/", things["$shortUrl"] + "+",
		things["$topUp"], strings.TrimPrefix(things["$topUp"], "topup_"),
	} {
		found := a.do(a.operator, `query($search: String) { tenants(search: $search) { nodes { id } } }`,
			vars{"search": search})
		require.Contains(t, found.Raw, idOf(customer), search)
		require.NotContains(t, found.Raw, idOf(other), search)
	}

	require.Equal(t, "ALIAS_TAKEN", cmp.Or(a.change(customer, `linkCreate(input: {url: "a.example", alias: "twice"})`),
		a.change(customer, `linkCreate(input: {url: "b.example", alias: "twice"})`)))
	file := a.do(a.operator, `query($id: ID!) { supportFile(tenantId: $id) {
		members { email } domains { hostname } links { address } refusals { code } } }`, vars{"id": idOf(customer)})
	require.JSONEq(t, `["ALIAS_TAKEN"]`, file.Get("refusals.#.code").Raw)
	require.Equal(t, customer.Email, file.Get("members.0.email").Str)
	require.Equal(t, hostname, file.Get("domains.0.hostname").Str)
	require.Equal(t, "wp.example/twice", file.Get("links.0.address").Str)
}

func TestTenantsAreSortedAndFilteredAcrossPages(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	for _, balance := range []int64{20, 30, 10} {
		a.Link(a.Tenant(balance), "")
	}
	for _, sort := range []string{"BALANCE", "LINKS", "SPENT"} {
		var balances []int64
		var after any
		for range 3 {
			page := a.do(a.operator, `query($after: Cursor) { tenants(first: 1, after: $after, sort: `+sort+`) {
				nodes { wallet { balance { amount } } } pageInfo { endCursor } } }`, vars{"after": after})
			balances = append(balances, page.Get("nodes.0.wallet.balance.amount").Int())
			after = page.Get("pageInfo.endCursor").Str
		}
		require.ElementsMatch(t, []int64{25, 15, 5}, balances)
		require.Equal(t, sort == "BALANCE", balances[0] == 25)
	}
	for _, only := range []string{"SUSPENDED", "IN_DEBT", "ON_PLAN", "HAS_PAID"} {
		require.Empty(t, a.do(a.operator, `{ tenants(only: `+only+`) { nodes { id } } }`, nil).Get("nodes").Array())
	}
}

func TestViewingAsACustomerIsReadOnlyLoggedAndEnds(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	customer, things := a.furnishedTenant()
	operator := a.Staff(access.Operator)
	inside := operator
	inside.TenantID = customer.TenantID
	const links = `{ links { totalCount } }`
	require.Equal(t, "INVALID_INPUT", a.change(operator, `supportViewBegin(tenantId: %q, reason: " ")`, idOf(customer)))
	require.Equal(t, "FORBIDDEN", errorCode(a.ask(inside, links)))
	require.Empty(t, a.change(operator, `supportViewBegin(tenantId: %q, reason: "Ticket 12")`, idOf(customer)))

	require.Equal(t, a.ask(customer, links).Raw, a.ask(inside, links).Raw)
	require.Contains(t, a.ask(customer, `{ tenant { auditLog { nodes { subject } } } }`).Raw, "Ticket 12")
	before := a.snapshot(customer)
	for field, op := range operations {
		if strings.HasPrefix(field, "Mutation.") {
			require.Equal(t, "FORBIDDEN", errorCode(a.ask(inside, "%s", op.document(field, things))), field)
		}
	}
	require.Equal(t, before, a.snapshot(customer))

	a.Advance(31 * time.Minute)
	grant, err := a.Sessions.Refresh(t.Context(), operator.RefreshToken)
	require.NoError(t, err)
	inside.Grant = grant
	require.Equal(t, "FORBIDDEN", errorCode(a.ask(inside, links)))
}

func TestATwoStepResetWaitsAndCanBeRefused(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	person := a.SignUp()
	a.Count(`UPDATE users SET totp_enabled = true WHERE id = $1 RETURNING 1`, person.UserID)
	isOnAfter := func(wait time.Duration) bool {
		a.Advance(wait)
		require.NoError(t, a.Accounts.FinishTOTPResets(t.Context()))
		return a.Count(`SELECT count(*) FROM users WHERE totp_enabled`) == 1
	}

	require.NoError(t, a.Accounts.BeginTOTPReset(a.Platform, person.Email, "Lost phone"))
	require.Error(t, a.Accounts.RefuseTOTPReset(t.Context(), "a guess"))
	require.NoError(t, a.Accounts.RefuseTOTPReset(t.Context(), a.MailedToken(person.Email)))
	require.True(t, isOnAfter(100*time.Hour))

	require.NoError(t, a.Accounts.BeginTOTPReset(a.Platform, person.Email, "Lost phone"))
	require.True(t, isOnAfter(71*time.Hour))
	require.False(t, isOnAfter(2*time.Hour))
	require.Zero(t, a.Count(`SELECT count(*) FROM sessions WHERE user_id = $1`, person.UserID))
}
