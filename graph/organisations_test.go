package graph_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/identity/apikeys"
	"waypost/internal/testkit/apptest"
)

const makeLink = `linkCreate(input: {url: "shop.example"})`

func TestWorkspacesRacingForOneWalletNeverOverdrawIt(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	agency := a.Agency(100)
	clients := []apptest.Person{a.Client(agency, "A"), a.Client(agency, "B"), a.Client(agency, "C")}
	require.Empty(t, a.change(agency, `monthlyLimitSet(tenantId: %q, amount: 12)`, idOf(clients[0])))

	var racing sync.WaitGroup
	var made [3]atomic.Int64
	for i := range 45 {
		racing.Go(func() {
			switch code := a.change(clients[i%3], makeLink); code {
			case "":
				made[i%3].Add(1)
			default:
				assert.Contains(t, []string{"INSUFFICIENT_FUNDS", "QUOTA_EXCEEDED"}, code)
			}
		})
	}
	racing.Wait()

	require.LessOrEqual(t, made[0].Load(), int64(2))
	require.EqualValues(t, 20, made[0].Load()+made[1].Load()+made[2].Load())
	require.Zero(t, a.Balance(clients[1]))
	require.NoError(t, a.Wallets.Prove(t.Context()))
	seen := a.ask(agency, `{ tenant { statement { byWorkspace { name amount { amount } } }
		overview { nodes { name links spent { amount } } } } }`).Get("data.tenant")
	for i, name := range []string{"A", "B", "C"} {
		require.Equal(t, 5*made[i].Load(), seen.Get(`statement.byWorkspace.#(name="`+name+`").amount.amount`).Int())
		require.Equal(t, 5*made[i].Load(), seen.Get(`overview.nodes.#(name="`+name+`").spent.amount`).Int())
		require.Equal(t, made[i].Load(), seen.Get(`overview.nodes.#(name="`+name+`").links`).Int())
	}
}

func TestAMonthlyLimitEndsWithItsMonth(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	agency := a.Agency(100)
	client := a.Client(agency, "A")
	require.Empty(t, a.change(agency, `monthlyLimitSet(tenantId: %q, amount: 5)`, idOf(client)))
	require.Equal(t, "NOT_FOUND", a.change(a.Agency(0), `monthlyLimitSet(tenantId: %q, amount: 50)`, idOf(client)))
	require.Empty(t, a.change(client, makeLink))
	require.Equal(t, "QUOTA_EXCEEDED", a.change(client, makeLink))

	_, key, err := a.Keys.Create(client, apikeys.Input{Name: "Key", Scopes: access.Member.Scopes()})
	require.NoError(t, err)
	a.Advance(32 * 24 * time.Hour)
	require.NotEmpty(t, a.do(key, `mutation { `+makeLink+` { link { id } } }`, nil).Get("link.id").String())
}

func TestAClientSeesNeitherTheOthersNorTheMoney(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	agency := a.Agency(98765)
	ours, theirs := a.Client(agency, "Ours"), a.Client(agency, "Rival")
	rival := a.Link(theirs, "")
	client := a.Invite(ours, access.Owner)
	require.Empty(t, a.change(client, makeLink))
	staff := a.Again(a.Invite(agency, access.Member), &theirs.TenantID)
	require.Empty(t, a.change(staff, makeLink))
	require.Equal(t, "FORBIDDEN", a.change(staff, `tenantUpdate(input: {name: "x"})`))

	_, key, err := a.Keys.Create(client, apikeys.Input{Name: "Key", Scopes: client.Usable()})
	require.NoError(t, err)
	things := map[string]string{"$link": ids.Link.Format(rival.ID), "$tenant": idOf(theirs)}
	for field, op := range operations {
		for _, token := range []string{client.AccessToken, key} {
			if !strings.HasPrefix(field, "Mutation.") {
				reply := a.try(token, op.document(field, things), nil).Raw
				for _, secret := range []string{"Rival", idOf(theirs), rival.ShortURL, "98750", "987.50"} {
					require.NotContains(t, reply, secret, field)
				}
			}
		}
	}
	for _, field := range []string{"wallet", "statement", "ledger", "topUps"} {
		document := operations["Tenant."+field].document("Tenant."+field, nil)
		require.Equal(t, "FORBIDDEN", errorCode(a.try(client.AccessToken, document, nil)), field)
	}
	require.Equal(t, "FORBIDDEN", a.change(client, `monthlyLimitSet(tenantId: %q)`, idOf(ours)))
	for _, elsewhere := range []apptest.Person{agency, theirs} {
		elsewhere.AccessToken = client.AccessToken
		require.Equal(t, "FORBIDDEN", errorCode(a.ask(elsewhere, `{ tenant { name } }`)))
	}
	require.Contains(t, a.ask(client, `mutation { tenantCreate(input: {name: "x", organisationId: %q}) {
		userErrors { code } } }`, idOf(agency)).Raw, "NOT_FOUND")
}

func TestMoreWorkspacesBuyASpammerNothing(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	agency := a.Agency(1000)
	one, other := a.Client(agency, "A"), a.Client(agency, "B")
	link := a.Link(other, "")
	const standing = `{ tenant { suspended standing { trusted linksToday } } }`
	require.EqualValues(t, 1, a.ask(one, standing).Get("data.tenant.standing.linksToday").Int(), a.ask(one,
		standing).Raw)

	a.do(a.operator, `mutation($id: ID!) { tenantSuspend(input: {tenantId: $id}) { userErrors { code } } }`,
		vars{"id": idOf(one)})
	require.True(t, a.ask(other, standing).Get("data.tenant.suspended").Bool())
	require.NotEmpty(t, a.change(other, makeLink))
	require.NotEmpty(t, a.change(other, `organisationLeave`))
	_, err := a.Tenants.CreateIn(agency, agency.TenantID, "C")
	require.Error(t, err)
	require.NotEqual(t, "REDIRECT", a.ask(other, `{ link(id: %q) { explain { outcome } } }`,
		ids.Link.Format(link.ID)).Get("data.link.explain.outcome").String())
}

func TestAWorkspaceJoinsWithItsMoneyAndLeavesWithItsLinks(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	agency := a.Agency(100)
	own := a.Again(agency, nil)
	a.Fund(own.TenantID, 55)
	a.Link(own, "")
	staff := a.Invite(agency, access.Admin)

	require.Empty(t, a.change(own, `organisationJoin(organisationId: %q)`, idOf(agency)))
	require.EqualValues(t, 150, a.Balance(agency))
	staff = a.Again(staff, &own.TenantID)
	a.Link(staff, "")
	_, key, err := a.Keys.Create(staff, apikeys.Input{Name: "Key", Scopes: access.Member.Scopes()})
	require.NoError(t, err)

	require.Empty(t, a.change(own, `organisationLeave`))
	require.EqualValues(t, 145, a.Balance(agency))
	require.Zero(t, a.Balance(own))
	require.EqualValues(t, 2, a.ask(own, `{ links { totalCount } }`).Get("data.links.totalCount").Int())
	require.Equal(t, "FORBIDDEN", errorCode(a.ask(staff, `{ links { totalCount } }`)))
	require.Equal(t, "UNAUTHENTICATED", errorCode(a.try(key, `{ links { totalCount } }`, nil)))
	require.NoError(t, a.Wallets.Prove(t.Context()))
}

func TestAnOrganisationCanRequireTwoSteps(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	agency := a.Agency(0)
	client := a.Invite(a.Client(agency, "A"), access.Viewer)
	require.Equal(t, "INVALID_INPUT", a.change(agency, `twoStepRequire(required: true)`), "it would lock its owner out")

	a.Count(`UPDATE tenants SET requires_two_step = true WHERE id = $1 RETURNING 1`, agency.TenantID)
	require.Contains(t, a.ask(client, `{ links { totalCount } }`).Raw, "two-step")
	require.True(t, a.do(client.AccessToken, `{ viewer { workspaces { needsTwoStep } } }`, nil).
		Get("workspaces.0.needsTwoStep").Bool())
}
