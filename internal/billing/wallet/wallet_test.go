package wallet_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/identity/accounts"
	"waypost/internal/identity/tenants"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func codeOf(_ any, err error) fault.Code { return fault.CodeOf(err) }

func succeeding(attempts int, attempt func(int) error) int64 {
	var succeeded atomic.Int64
	var group sync.WaitGroup
	for i := range attempts {
		group.Go(func() {
			if attempt(i) == nil {
				succeeded.Add(1)
			}
		})
	}
	group.Wait()
	return succeeded.Load()
}

func TestQuotasAreExactAndDeletingReleasesThem(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0", "QUOTA_LINKS=5", "QUOTA_MEMBERS=3")
	owner := f.SignUp()
	first := f.Link(owner, "")
	create := func(int) error {
		_, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: "shop.example"}})
		return err
	}
	require.EqualValues(t, 4, succeeding(20, create))
	require.Equal(t, fault.QuotaExceeded, fault.CodeOf(create(0)))
	require.EqualValues(t, 1, succeeding(5, func(int) error { _, err := f.Links.Delete(owner, first.ID); return err }))
	require.EqualValues(t, 1, succeeding(20, create))

	require.EqualValues(t, 2, succeeding(10, func(i int) error {
		_, err := f.Members.Invite(owner, fmt.Sprintf("guest%d@example.com", i), access.Viewer)
		return err
	}))
	provisioned, err := f.Wallets.Get(f.Tenant(0))
	require.NoError(t, err)
	require.Zero(t, provisioned.Terms)
}

func TestATenantsOwnPriceIsCharged(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	for price, left := range []int64{100, 99, 97} {
		require.Empty(t,
			codeOf(f.Wallets.SetTerms(f.Platform, owner.ID, wallet.Terms{PricePerLink: new(int64(price))})))
		f.Link(owner, "")
		require.Equal(t, left, f.Balance(owner))
	}
	require.Equal(t, fault.InvalidInput,
		codeOf(f.Wallets.SetTerms(f.Platform, owner.ID, wallet.Terms{LinkQuota: new(int64(-1))})))
	require.NoError(t, f.Wallets.Prove(t.Context()))
}

func TestSignUpCreditIsGivenOncePerMailbox(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "SIGN_UP_CREDIT=50", "TERMS_URL=https://example.com/terms")
	signUp := func(email string) apptest.Person {
		require.NoError(t, f.Accounts.SignUp(t.Context(), email))
		in := accounts.Newcomer{Token: f.MailedToken(email), Name: "Name", Password: apptest.Password}
		require.Equal(t, fault.InvalidInput, codeOf(f.Accounts.CompleteSignUp(t.Context(), in)), "the terms")
		in.AcceptsTerms = true
		grant, err := f.Accounts.CompleteSignUp(t.Context(), in)
		require.NoError(t, err)
		return f.Again(apptest.Person{Grant: grant}, nil)
	}
	first := signUp("name@example.com")
	require.EqualValues(t, 50, f.Balance(first))
	require.Empty(t, codeOf(f.Tenants.Create(first, "Second")))
	require.NoError(t, f.Accounts.Delete(first, apptest.Password))
	signUp("name@example.com")
	signUp("name+more@example.com")
	require.EqualValues(t, 50, f.Count(`SELECT sum(balance) FROM wallets`))
}

func TestNobodyCreditsTheirOwnWorkspace(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	operator := f.Staff(access.Operator)
	credit := wallet.Credit{TenantID: operator.TenantID, Amount: 5, Note: "Gift", IdempotencyKey: "k"}
	require.Equal(t, fault.Forbidden, codeOf(f.Wallets.Credit(operator, credit)))
	require.Equal(t, fault.Forbidden,
		codeOf(f.Wallets.SetTerms(operator, operator.TenantID, wallet.Terms{PricePerLink: new(int64(0))})))
	require.Empty(t, codeOf(f.Wallets.Credit(f.Staff(access.Operator), credit)))
}

func TestACorrectionIsAReversingEntryMadeOnce(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(20)
	f.Link(owner, "menu")
	ledger, err := f.Wallets.Ledger(owner, paging.Request{})
	require.NoError(t, err)
	charge, credit := ledger.Items[0], ledger.Items[1]
	require.Equal(t, "wp.example/menu", *charge.Link)

	after, err := f.Wallets.Reverse(f.Platform, owner.ID, credit.ID, "Wrong tenant")
	require.NoError(t, err)
	require.Equal(t, []int64{0, 5}, []int64{after.Balance.Amount, after.Debt.Amount})
	require.Equal(t, fault.InvalidInput, codeOf(f.Wallets.Reverse(f.Platform, owner.ID, credit.ID, "Again")))
	require.Equal(t, fault.NotFound, codeOf(f.Wallets.Reverse(f.Platform, f.Tenant(0).ID, charge.ID, "Another's")))
	after, err = f.Wallets.Reverse(f.Platform, owner.ID, charge.ID, "Goodwill")
	require.NoError(t, err)
	require.Zero(t, after.Debt.Amount)
	require.NoError(t, f.Wallets.Prove(t.Context()))
}

func TestTheLowBalanceMailGoesOncePerCrossing(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "SIGN_UP_CREDIT=25")
	owner := f.SignUp()
	viewer := f.Invite(owner, access.Viewer)
	require.Empty(t, codeOf(f.Wallets.SetLowBalance(owner, 20)))
	for _, want := range []int64{0, 1, 1, 1} {
		f.Link(owner, "")
		require.Equal(t, want, f.Count(`SELECT count(*) FROM river_job WHERE kind = $1`, wallet.LowBalance{}.Kind()))
	}
	require.Empty(t, codeOf(f.Wallets.Credit(f.Platform, wallet.Credit{
		TenantID: owner.TenantID, Amount: 15, Note: "More", IdempotencyKey: "k",
	})))
	f.Link(owner, "")
	var jobs []wallet.LowBalance
	require.NoError(t, f.Store.Unscoped.QueryRow(t.Context(), `
		SELECT jsonb_agg(args) FROM river_job WHERE kind = 'low_balance'`).Scan(&jobs))
	require.Len(t, jobs, 2)

	require.NoError(t, f.Wallets.WarnOfLowBalance(t.Context(), jobs[1]))
	require.Contains(t, f.Mails(owner.Email)[0].Paragraphs[0], "fell below GHS 0.20, and is now GHS 0.15")
	require.Len(t, f.Mails(viewer.Email), 1, "only the invitation")
}

func TestAStatementGroupsChargesByDayAndKeepsNotesAsText(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "CURRENCY=KWD")
	f.Advance(time.Date(2040, 1, 31, 12, 0, 0, 0, time.UTC).Sub(f.Now()))
	owner := f.Tenant(1000)
	f.Advance(24 * time.Hour)
	f.Link(owner, "")
	f.Link(owner, "")
	require.Empty(t, codeOf(f.Wallets.Credit(f.Platform, wallet.Credit{
		TenantID: owner.ID, Amount: 1, Note: " =1+1", IdempotencyKey: "k",
	})))
	f.Advance(24 * time.Hour)
	f.Link(owner, "")
	f.Advance(40 * 24 * time.Hour)
	f.Link(owner, "")

	statement, err := f.Wallets.Statement(owner, "2040-02")
	require.NoError(t, err)
	text, err := statement.CSV()
	require.NoError(t, err)
	require.Equal(t, "\ufeff"+`Date,Description,Note,Amount,Balance,Currency
2040-02-01,Opening balance,,,1.000,KWD
2040-02-01,2 links,,-0.010,0.990,KWD
2040-02-01,Credit,' =1+1,0.001,0.991,KWD
2040-02-02,1 link,,-0.005,0.986,KWD
`, text)
	require.Equal(t, fault.InvalidInput, codeOf(f.Wallets.Statement(owner, "February")))
	require.Equal(t, "JPY -5", wallet.Money{Amount: -5, Currency: "JPY"}.String())
}

func TestVerifyFindsABalanceThatWasEditedByHand(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	f.Link(f.Tenant(20), "")
	require.NoError(t, f.Wallets.Prove(t.Context()))
	_, err := f.Store.Unscoped.Exec(t.Context(), `UPDATE wallets SET balance = 16`)
	require.NoError(t, err)
	require.ErrorContains(t, f.Wallets.Prove(t.Context()), "has a balance of 16, but its entries give 15")
}

func TestOperatorsFindTenantsWithTheirUsage(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "SIGN_UP_CREDIT=20")
	owner := f.SignUp()
	f.Tenant(0)
	_, err := f.Store.Unscoped.Exec(t.Context(), `INSERT INTO click_totals VALUES ($1, 3, 1)`, f.Link(owner, "").ID)
	require.NoError(t, err)
	page, err := f.Tenants.Directory(f.Platform, tenants.Listing{Search: strings.ToUpper(owner.Email)},
		paging.Request{})
	require.NoError(t, err)
	require.Len(t, page.Items, 1)
	found := page.Items[0]
	require.Equal(t, []any{int64(15), int64(1), 0.25, []string{owner.Email}},
		[]any{found.Wallet.Balance.Amount, found.Usage.Links, found.Usage.BotShare(), found.Owners})
}
