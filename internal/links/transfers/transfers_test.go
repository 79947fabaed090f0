package transfers_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/analytics"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/links/transfers"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// work runs a transfer's job to its end, with a check after each step.
func work(t *testing.T, f *apptest.Fixture, id uuid.UUID, check func()) {
	t.Helper()
	for range 50 {
		again, err := f.Transfers.Work(t.Context(), transfers.Job{ID: id})
		require.NoError(t, err)
		if check(); again == 0 {
			return
		}
		f.Advance(again)
		require.NoError(t, f.Publisher.Complete(t.Context()))
	}
	require.Fail(t, "the transfer does not end")
}

func clicksOf(t *testing.T, f *apptest.Fixture, who apptest.Tenant) int64 {
	t.Helper()
	all, err := analytics.OfTenant(who, "")
	require.NoError(t, err)
	report, err := f.Analytics.Report(who, all, analytics.Request{})
	require.NoError(t, err)
	totals, err := report.Totals(who)
	require.NoError(t, err)
	return totals.Clicks
}

func TestALinkChangesHandsWithItsClicksAndWithoutItsNotes(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{
		"Postgres": nil, "ClickHouse": {"CLICKHOUSE_URL=" + testenv.ClickHouse(t)},
	} {
		t.Run(name, func(t *testing.T) {
			f := apptest.New(t, settings...)
			giver, receiver, stranger := f.Tenant(100), f.Tenant(0), f.Tenant(0)
			created, err := f.Links.Create(giver, links.CreateInput{Settings: links.Settings{
				URL: "https://shop.example/", Notes: new("Our margin is 40%"), Tags: []string{"slow-payer"},
			}})
			require.NoError(t, err)
			given, kept := created.Link, f.Link(giver, "")
			f.Visit(given, 5)
			f.Visit(kept, 2)

			offer, err := f.Transfers.Offer(giver, transfers.Offer{
				Receiver: receiver.ID, Links: links.BulkRequest{IDs: []uuid.UUID{given.ID}},
			})
			require.NoError(t, err)
			for _, who := range []apptest.Tenant{giver, stranger} {
				_, err = f.Transfers.Accept(who, offer.ID)
				require.Error(t, err)
			}
			work(t, f, offer.ID, func() {})
			_, err = f.Links.Get(giver, given.ID)
			require.NoError(t, err, "nothing moves before it is accepted")

			_, err = f.Transfers.Accept(receiver, offer.ID)
			require.NoError(t, err)
			for range 2 {
				work(t, f, offer.ID, func() {
					record, err := f.Projected(given.Code)
					require.NoError(t, err)
					require.NotZero(t, record.Version)
				})
			}
			f.Visit(given, 1) // A node that was cut off still names the giver.

			got, err := f.Links.Get(receiver, given.ID)
			require.NoError(t, err)
			require.Equal(t, given.ShortURL+given.URL, got.ShortURL+got.URL)
			require.Zero(t, f.Count(`SELECT count(*) FROM links l WHERE l::text ~ 'margin|slow-payer'
				AND tenant_id = $1`,
				receiver.ID))
			_, err = f.Links.Get(giver, given.ID)
			require.Equal(t, fault.NotFound, fault.CodeOf(err))
			require.EqualValues(t, 6, clicksOf(t, f, receiver))
			require.EqualValues(t, 2, clicksOf(t, f, giver))
			require.EqualValues(t, 90, f.Balance(giver)+f.Balance(receiver))
			listed, err := f.Transfers.List(giver)
			require.NoError(t, err)
			require.Equal(t, transfers.Done, listed[0].State)
		})
	}
}

func TestADomainGoesWithAllItsLinks(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	giver, receiver := f.Tenant(10_000), f.Tenant(0)
	domain, err := f.Domains.Add(giver, "go.client.example", false)
	require.NoError(t, err)
	f.DNS.Set(domain.Records[0].Name, "TXT", domain.Records[0].Value)
	_, err = f.Domains.Verify(giver, domain.ID)
	require.NoError(t, err)
	onIt := links.CreateInput{Settings: links.Settings{URL: "https://shop.example/"}, Domain: "go.client.example"}
	for range 520 {
		_, err = f.Links.Create(giver, onIt)
		require.NoError(t, err)
	}

	offer, err := f.Transfers.Offer(giver, transfers.Offer{Receiver: receiver.ID, Domain: &domain.ID})
	require.NoError(t, err)
	_, err = f.Transfers.Accept(receiver, offer.ID)
	require.NoError(t, err)
	work(t, f, offer.ID, func() {})

	require.EqualValues(t, 520, f.Count(`SELECT count(*) FROM links WHERE tenant_id = $1`, receiver.ID))
	require.EqualValues(t, 520, f.Count(`SELECT live_links FROM wallets WHERE tenant_id = $1`, receiver.ID))
	_, err = f.Links.Create(giver, onIt)
	require.Error(t, err)
	f.Fund(receiver.ID, 5)
	_, err = f.Links.Create(receiver, onIt)
	require.NoError(t, err)
}

func TestAnOfferLapsesWithItsTimeOrItsMaker(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	giver, receiver := f.Tenant(100), f.Tenant(0)
	offer := func() uuid.UUID {
		made, err := f.Transfers.Offer(giver, transfers.Offer{
			Receiver: receiver.ID, Links: links.BulkRequest{IDs: []uuid.UUID{f.Link(giver, "").ID}},
		})
		require.NoError(t, err)
		return made.ID
	}
	old := offer()
	f.Advance(8 * 24 * time.Hour)
	_, err := f.Transfers.Accept(receiver, old)
	require.ErrorContains(t, err, "no longer open")

	fresh := offer()
	f.Count(`UPDATE api_keys SET revoked_at = now() WHERE tenant_id = $1 RETURNING 1`, giver.ID)
	_, err = f.Transfers.Accept(receiver, fresh)
	require.ErrorContains(t, err, "can no longer give it")
}
