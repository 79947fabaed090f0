package payments_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/links"
	stand "waypost/internal/testkit/paymentstest"
)

func (s shop) pay(owner context.Context, amount int64) (*ent.TopUp, stand.Order) {
	s.t.Helper()
	row, err := s.Payments.Begin(owner, amount, "payer@example.com")
	require.NoError(s.t, err)
	order := s.provider.Pay(row.CheckoutURL)
	s.deliver(stand.Paystack("charge.success", order.Transaction()))
	return row, order
}

func TestRecordsOfMoneyStayTrue(t *testing.T) {
	t.Parallel()
	s := newShop(t, "paystack", "PRICE_PER_LINK=50")
	owner := s.SignUp()
	_, err := s.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: "shop.example"}})
	require.ErrorContains(t, err, "Add at least GHS 1.00", "the least that can be paid")

	first, _ := s.pay(owner, 100)
	s.Link(owner, "")
	s.Link(owner, "")
	_, order := s.pay(owner, 10_000)
	s.Link(owner, "")
	statement, err := s.Wallets.Statement(owner, "")
	require.NoError(t, err)
	var balances []int64
	for _, line := range statement.Lines {
		balances = append(balances, line.Balance.Amount)
	}
	require.Equal(t, []int64{100, 0, 10_000, 9950}, balances, "each is one that the wallet held")

	require.NoError(t, s.Tenants.Rename(owner, "Another name"))
	receipt, err := s.Payments.Get(owner, first.ID)
	require.NoError(t, err)
	require.Equal(t, "Name’s workspace", receipt.Payer)

	s.provider.Refund(order, 10_000)
	require.NoError(t, s.Payments.ReconcileRecent(t.Context()))
	require.Equal(t, "Your workspace owes GHS 0.50", s.Mails(owner.Email)[0].Subject)
}

func TestAPaymentThatOutlivesItsWorkspaceIsToldToThePayerAndTheOperator(t *testing.T) {
	t.Parallel()
	s := newShop(t, "paystack")
	owner, operator := s.SignUp(), s.Staff(access.Operator)
	row, err := s.Payments.Begin(owner, 500, "payer@example.com")
	require.NoError(t, err)
	require.NoError(t, s.Tenants.Delete(owner, "Name's  workspace"), "as any keyboard types it")
	paid := stand.Paystack("charge.success", s.provider.Pay(row.CheckoutURL).Transaction())
	s.deliver(paid, paid)

	require.Zero(t, s.Count(`SELECT count(*) FROM ledger_transactions`))
	require.Equal(t, "Its workspace had been deleted.", s.problems()[0].Reason)
	require.Len(t, s.Mails("payer@example.com"), 1)
	require.Contains(t, s.Mails("payer@example.com")[0].Paragraphs[0], "GHS 5.00")
	require.Equal(t, "A payment was not credited", s.Mails(operator.Email)[0].Subject)
}
