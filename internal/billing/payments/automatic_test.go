package payments_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/internal/billing/payments"
	"waypost/internal/billing/revenue"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
	"waypost/internal/testkit/apptest"
	stand "waypost/internal/testkit/paymentstest"
)

// saveCard leaves a person with a balance of 500, which is under their rule's threshold.
func (s shop) saveCard(provider string) apptest.Person {
	s.t.Helper()
	owner, rule := s.SignUp(), payments.Rule{Below: 5000, Amount: 500, MonthlyCeiling: 1200}
	_, err := s.Payments.BeginAutomatic(owner, rule, false)
	require.ErrorContains(s.t, err, "Agree")
	first, err := s.Payments.BeginAutomatic(owner, rule, true)
	require.NoError(s.t, err)
	s.deliver(s.paid(provider, s.provider.Pay(first.CheckoutURL)))
	return owner
}

// round runs the chore four times at once, and then the job of the one charge that may be in flight.
func (s shop) round() error {
	var racing sync.WaitGroup
	for range 4 {
		racing.Go(func() { assert.NoError(s.t, s.Payments.TopUpWhereDue(s.t.Context())) })
	}
	racing.Wait()
	pending, err := store.Column[uuid.UUID](access.AcrossTenants(s.t.Context()), s.Store,
		`SELECT id FROM top_ups WHERE automatic AND status = 'pending'`)
	require.LessOrEqual(s.t, len(pending), 1)
	if len(pending) == 1 {
		_, err = s.Payments.Settle(s.t.Context(), payments.Settlement{TopUpID: pending[0]})
	}
	return err
}

func atBothProviders(t *testing.T, test func(s shop, owner apptest.Person)) {
	t.Helper()
	for _, provider := range []string{"paystack", "stripe"} {
		t.Run(provider, func(t *testing.T) {
			s := newShop(t, provider)
			test(s, s.saveCard(provider))
		})
	}
}

func TestASavedCardIsChargedUpToItsMonthlyCeiling(t *testing.T) {
	t.Parallel()
	atBothProviders(t, func(s shop, owner apptest.Person) {
		for range 4 {
			require.NoError(s.t, s.round())
		}
		require.EqualValues(s.t, 1500, s.Balance(owner))
		rule, err := s.Payments.Automatic(owner)
		require.NoError(s.t, err)
		require.Equal(s.t, "visa 4081", rule.Card)

		s.Advance(32 * 24 * time.Hour)
		require.NoError(s.t, s.round())
		require.NoError(s.t, s.Payments.StopAutomatic(owner))
		require.NoError(s.t, s.round())
		require.Equal(s.t, 3, s.provider.Charges())
		require.EqualValues(s.t, 2000, s.Balance(owner))
	})
}

func TestAChargeWhoseReplyIsLostIsMadeOnce(t *testing.T) {
	t.Parallel()
	atBothProviders(t, func(s shop, owner apptest.Person) {
		s.provider.SetBank(stand.LosesReply)
		if s.round() != nil { // An HTTP client may repeat a request that has an idempotency key by itself.
			require.NoError(s.t, s.round())
		}
		require.Equal(s.t, 1, s.provider.Charges())
		require.EqualValues(s.t, 1000, s.Balance(owner))
	})
}

func TestACardThatFailsPausesItAndMailsOnce(t *testing.T) {
	t.Parallel()
	atBothProviders(t, func(s shop, owner apptest.Person) {
		for bank, reason := range map[stand.Bank]string{stand.Declines: "declined", stand.NeedsHolder: "confirm"} {
			mails := len(s.Mails(owner.Email))
			s.provider.SetBank(bank)
			require.NoError(s.t, s.round())
			s.provider.SetBank(stand.Approves)
			require.NoError(s.t, s.round())
			require.Zero(s.t, s.provider.Charges())
			require.Len(s.t, s.Mails(owner.Email), mails+1)
			rule, err := s.Payments.Automatic(owner)
			require.NoError(s.t, err)
			require.Contains(s.t, rule.Paused, reason)
			require.NoError(s.t, s.Payments.ChangeAutomatic(owner, rule.Rule, true))
		}
		require.NoError(s.t, s.round())
		require.EqualValues(s.t, 1000, s.Balance(owner))
	})
}

func TestARestoredCopyChargesNoCard(t *testing.T) {
	t.Parallel()
	s := newShop(t, "paystack")
	s.saveCard("paystack")
	s.Count(`UPDATE installation SET live = false RETURNING 1`)
	require.NoError(t, s.round())
	require.Zero(t, s.provider.Charges())
}

func TestABonusGoesBackWithItsRefundAndTheReportAddsUp(t *testing.T) {
	t.Parallel()
	s := newShop(t, "paystack")
	require.NoError(t, s.Wallets.SetPriceList(s.Platform, wallet.PriceList{
		Tiers: []wallet.Tier{{PerThousand: 5000}}, Bonuses: []wallet.Bonus{{From: 1000, Percent: 10}},
	}))
	owner := s.Tenant(7)
	require.NoError(t, s.Tenants.Rename(owner, "=Ama"))
	small, large := s.begin(owner, 999), s.begin(owner, 2000)
	paid := s.paid("paystack", s.provider.Pay(large.CheckoutURL))
	s.deliver(paid, paid, s.paid("paystack", s.provider.Pay(small.CheckoutURL)))
	require.EqualValues(t, 7+999+2200, s.Balance(owner))
	s.Link(owner, "")
	s.Link(owner, "")

	s.Advance(wallet.MonthOf(s.Now()).AddDate(0, 1, 1).Sub(s.Now()))
	refund := stand.Paystack("refund.processed", stand.Object{
		"transaction_reference": s.provider.Order(large.CheckoutURL).Reference, "amount": 500, "id": 1,
		"currency": "GHS",
	})
	s.deliver(refund, refund)
	require.EqualValues(t, 3196-550, s.Balance(owner))

	report, err := s.Revenue.Report(s.Platform, 2)
	require.NoError(t, err)
	require.Equal(t, []revenue.Month{
		{Month: report.Months[0].Month, MoneyIn: 2999, Granted: 207, Revenue: 10, Balances: 3196},
		{Month: s.Now().UTC().Format("2006-01"), Refunds: 500, Granted: -50, Balances: 2646},
	}, report.Months)
	require.Equal(t, []revenue.Customer{{ID: owner.ID, Name: "=Ama", Revenue: 10, MoneyIn: 2999}}, report.Largest)
	var file strings.Builder
	require.NoError(t, s.Revenue.WriteLedger(s.Platform, &file, 2))
	require.Contains(t, file.String(), ",'=Ama,2 links,,GHS,0.00,0.00,0.00,0.10,-0.10,0.00\n")
}
