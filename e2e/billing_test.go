package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/local/up"
	stand "waypost/internal/testkit/paymentstest"
)

func TestKillingServeLeavesNoLinkUnpaidAndNoChargeWithoutItsLink(t *testing.T) {
	t.Parallel()
	provider, env, dir := stand.Start(t), harness.Env{"RATE_LIMITS": "off"}, t.TempDir()
	for _, setting := range provider.Settings("paystack") {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	startUp(t, dir, env)
	local, err := up.ReadLocal(dir)
	require.NoError(t, err)
	const credit, topUp, refund, clients, steps = 5000, 100, 30, 8, 30
	owner, err := harness.Client{APIURL: local.APIURL, Key: local.OperatorKey}.NewTenant(t.Context(), "Payer", credit)
	require.NoError(t, err)

	// Each step is repeated until it is acknowledged, as a client and a provider would.
	insist := func(step func() error) { assert.Eventually(t, func() bool { return step() == nil }, patience, poll) }
	deliver := func(hook stand.Webhook) {
		insist(func() error {
			response, err := http.DefaultClient.Do(hook.Request(t, local.APIURL))
			if err == nil && (response.Body.Close() != nil || response.StatusCode != http.StatusOK) {
				err = errors.New(response.Status)
			}
			return err
		})
	}
	var done, made, paid atomic.Int64
	var group sync.WaitGroup
	for client := range clients {
		group.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(client)))
			for step := range steps {
				if done.Add(1); random.IntN(5) > 0 {
					insist(func() error {
						_, err := owner.CreateLink(t.Context(), harness.Object{
							"url": "https://example.com/", "idempotencyKey": fmt.Sprint(client, step),
						})
						return err
					})
					made.Add(1)
					continue
				}
				var begun struct{ TopUp struct{ CheckoutURL string } }
				insist(func() error {
					return owner.Do(t.Context(), `mutation($n: Int64!) {
						walletTopUp(input: {amount: $n, email: "payer@example.com"}) { topUp { checkoutUrl } } }`,
						harness.Object{"n": topUp}, &begun)
				})
				order := provider.Pay(begun.TopUp.CheckoutURL)
				deliver(stand.Paystack("charge.success", order.Transaction()))
				deliver(stand.Paystack("refund.processed",
					stand.Object{"transaction_reference": order.Reference, "amount": refund}))
				paid.Add(topUp - refund)
			}
		})
	}
	for _, after := range []int64{40, 100, 160} {
		eventually(t, func(c require.TestingT) {
			require.GreaterOrEqual(c, done.Load(), after)
			current, err := up.ReadLocal(dir)
			require.NoError(c, err)
			require.NoError(c, syscall.Kill(current.PIDs[up.Serve], syscall.SIGKILL))
		})
	}
	group.Wait()

	eventually(t, func(c require.TestingT) {
		left, err := owner.Balance(t.Context())
		require.NoError(c, err)
		require.Equal(c, credit+paid.Load()-price*made.Load(), left)
	})
	var links, charges int64
	require.NoError(t, connectPostgres(t, local.DatabaseURL).QueryRow(t.Context(), `
		SELECT count(*), count(t.id) FROM links l JOIN tenants o ON o.id = l.tenant_id AND o.name = 'Payer'
		LEFT JOIN ledger_transactions t ON t.link_id = l.id`).Scan(&links, &charges))
	require.Equal(t, []int64{made.Load(), made.Load()}, []int64{links, charges})
	output, err := harness.Run(t.Context(), nil, "wallet", "verify", "--data", dir)
	require.NoError(t, err, output)
}
