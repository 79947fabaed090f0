package conversions_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/conversions"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const day = 24 * time.Hour

// shop is one tenant.
type shop struct {
	*apptest.Fixture
	t     *testing.T
	owner apptest.Tenant
}

func newShop(t *testing.T, settings ...string) shop {
	t.Helper()
	t.Parallel()
	f := apptest.New(t, append(settings, "PRICE_PER_LINK=0")...)
	return shop{f, t, f.Tenant(0)}
}

func (s shop) another() shop { return shop{s.Fixture, s.t, s.Tenant(0)} }

func lead(id, customer, click string) conversions.Event {
	return conversions.Event{Kind: conversions.Lead, EventID: id, CustomerID: customer, ClickID: click}
}

func sale(id, customer string, amount int64, currency string) conversions.Event {
	return conversions.Event{Kind: conversions.Sale, EventID: id, CustomerID: customer, Amount: &amount,
		Currency: currency}
}

func refund(id, customer string, amount int64, currency string) conversions.Event {
	event := sale(id, customer, amount, currency)
	event.Kind = conversions.Refund
	return event
}

func ghs(amount int64) []wallet.Money { return []wallet.Money{{Amount: amount, Currency: "GHS"}} }

func (s shop) record(events ...conversions.Event) (last conversions.Receipt) {
	s.t.Helper()
	for _, event := range events {
		var err error
		last, err = s.Conversions.Record(s.owner, event)
		require.NoError(s.t, err)
	}
	return last
}

func (s shop) read(q clicks.Query) *conversions.Reading {
	s.t.Helper()
	q.Tenant = s.owner.ID
	reading, err := s.Conversions.Read(context.Background(), q, true)
	require.NoError(s.t, err)
	return reading
}

func (s shop) total() conversions.Results { return s.read(clicks.Query{}).Total }

func (s shop) by(d rollup.Dimension) conversions.ByValue {
	s.t.Helper()
	found, err := s.read(clicks.Query{}).By(context.Background(), d, nil)
	require.NoError(s.t, err)
	return found
}
