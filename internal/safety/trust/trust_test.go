package trust_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/ent/ledgerentry"
	"waypost/ent/ledgertransaction"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/moderation/abuse"
	"waypost/internal/platform/challenge"
	"waypost/internal/platform/store"
	"waypost/internal/safety/trust"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/challengetest"
)

const day = 24 * time.Hour

func create(by context.Context, f *apptest.Fixture, domain string) fault.Code {
	_, err := f.Links.Create(by, links.CreateInput{Settings: links.Settings{URL: "shop.example"}, Domain: domain})
	return fault.CodeOf(err)
}

func move(owner context.Context, t *testing.T, f *apptest.Fixture, kind ledgertransaction.Kind, amount int64) {
	t.Helper()
	require.NoError(t, f.Store.InTx(owner, func(tx *store.Tx) error {
		return f.Wallets.Move(owner, tx, wallet.Movement{Kind: kind, From: ledgerentry.AccountProvider, Amount: amount})
	}))
}

func TestTrustComesWithAgeAndPaymentAndAChargebackEndsIt(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "SIGN_UP_CREDIT=100")
	payer, idler, refunded := f.SignUp(), f.SignUp(), f.SignUp()
	is := func(who context.Context, basis trust.Basis, onShared, onOwn bool) {
		t.Helper()
		standing, err := f.Trust.Current(who)
		require.NoError(t, err)
		require.Equal(t, []any{basis, onShared, onOwn},
			[]any{standing.Basis, standing.TrustedOn(true), standing.TrustedOn(false)})
	}
	is(f.Tenant(0), trust.Granted, true, true)
	is(payer, trust.New, false, false)
	move(payer, t, f, ledgertransaction.KindTopUp, 500)
	move(refunded, t, f, ledgertransaction.KindTopUp, 500)
	move(refunded, t, f, ledgertransaction.KindRefund, -500)
	is(payer, trust.New, false, true)
	f.Advance(14 * day)
	is(payer, trust.Earned, true, true)
	is(idler, trust.New, false, false)
	is(refunded, trust.New, false, false)
	move(payer, t, f, ledgertransaction.KindDispute, -100)
	is(payer, trust.Chargeback, false, false)
	require.NoError(t, f.Abuse.SetTrust(f.Platform, payer.TenantID, new(true)))
	is(payer, trust.Granted, true, true)
	require.NoError(t, f.Abuse.SetTrust(f.Platform, payer.TenantID, new(false)))
	is(payer, trust.Withdrawn, false, false)
}

func TestTheDailyLimitIsExactAndCanBeLifted(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0", "NEW_TENANT_DAILY_LINKS=5")
	owner := f.SignUp()
	var all sync.WaitGroup
	for range 12 {
		all.Go(func() { create(owner, f, "") })
	}
	all.Wait()
	require.EqualValues(t, 5, f.Count(`SELECT count(*) FROM links`))
	require.Equal(t, fault.QuotaExceeded, create(owner, f, ""))
	f.Advance(day)
	for range 5 {
		require.Empty(t, create(owner, f, ""))
	}

	require.NoError(t, f.Abuse.RequestTrust(owner, "A newsletter."))
	_, err := f.Abuse.Decide(f.Platform, f.CaseOf(owner.TenantID).ID, abuse.Decision{Action: abuse.Trust})
	require.NoError(t, err)
	require.Empty(t, create(owner, f, ""))
	require.Equal(t, "Your workspace is now trusted", f.Mails(owner.Email)[0].Subject)
}

func TestThePauseSparesTheTrustedAndEveryStop(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	l := f.Link(owner, "")
	domain, err := f.Domains.Add(owner, "go.acme.example", false)
	require.NoError(t, err)
	f.DNS.Set(domain.Records[0].Name, "TXT", domain.Records[0].Value)
	_, err = f.Domains.Verify(owner, domain.ID)
	require.NoError(t, err)

	require.NoError(t, f.Trust.Pause(f.Platform, true))
	require.Empty(t, create(f.Tenant(0), f, ""))
	require.Equal(t, fault.CreationPaused, create(owner, f, "go.acme.example"))
	move(owner, t, f, ledgertransaction.KindTopUp, 500)
	require.Empty(t, create(owner, f, "go.acme.example"))
	require.Equal(t, fault.CreationPaused, create(owner, f, ""))
	_, err = f.Links.Update(owner, l.ID, links.UpdateInput{Settings: links.Settings{URL: "other.example"}})
	require.Equal(t, fault.CreationPaused, fault.CodeOf(err))
	_, err = f.Links.Deactivate(owner, l.ID)
	require.NoError(t, err)
	_, err = f.Links.Activate(owner, l.ID)
	require.Equal(t, fault.CreationPaused, fault.CodeOf(err))
	require.NoError(t, f.Trust.Pause(f.Platform, false))
	require.Empty(t, create(owner, f, ""))
}

func TestStrangersAndBulkWorkInTheBrowserAreChallenged(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	f.Challenges.Difficulty = 100
	solved := func(ctx context.Context) context.Context {
		issued, err := f.Challenges.Issue()
		require.NoError(t, err)
		return challenge.WithSolution(ctx, challengetest.Solve(issued))
	}
	var l links.Link
	for range 10 {
		l = f.Link(owner, "")
	}
	require.Empty(t,
		create(access.As(t.Context(), access.Principal{TenantID: owner.TenantID, Scopes: access.TenantScopes}), f, ""),
		"a program is not")
	for name, call := range map[string]func(context.Context) fault.Code{
		"the eleventh link": func(ctx context.Context) fault.Code { return create(ctx, f, "") },
		"sign-up": func(ctx context.Context) fault.Code {
			return fault.CodeOf(f.Accounts.SignUp(ctx, "new@example.com"))
		},
		"a report": func(ctx context.Context) fault.Code {
			return fault.CodeOf(f.Abuse.Report(ctx, abuse.Letter{ShortURL: l.ShortURL}, 0))
		},
	} {
		once := solved(owner)
		require.Equal(t, []fault.Code{fault.ChallengeRequired, "", fault.ChallengeRequired},
			[]fault.Code{call(owner), call(once), call(once)}, name)
	}
}
