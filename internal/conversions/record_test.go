package conversions_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"waypost/internal/billing/wallet"
	"waypost/internal/clicks/rollup"
	"waypost/internal/conversions"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/testenv"
)

func TestAnEventCountsOnceHoweverItIsRaced(t *testing.T) {
	s := newShop(t)
	s.record(lead("1", "Ama@Example.com ", s.Click(s.TrackedLink(s.owner, "poster"))))
	// A second service stands for another process.
	other := *s.Conversions
	var racers errgroup.Group
	var fresh atomic.Int64
	for i := range 20 {
		racers.Go(func() error {
			service := []*conversions.Service{s.Conversions, &other}[i%2]
			receipt, err := service.Record(s.owner, sale("order", "ama@example.com", 4500, "ghs"))
			if !receipt.Repeated {
				fresh.Add(1)
			}
			return err
		})
	}
	require.NoError(t, racers.Wait())
	require.EqualValues(t, 1, fresh.Load())
	s.record(sale("abroad", "ama@example.com", 700, "USD"), refund("back", "ama@example.com", 500, "GHS"))
	require.Equal(t, conversions.Results{
		Leads: 1, Sales: 2, Converted: 1, Revenue: append(ghs(4000), wallet.Money{Amount: 700, Currency: "USD"}),
	}, s.total())

	for _, differs := range []conversions.Event{
		sale("order", "ama@example.com", 4501, "GHS"), sale("order", "kofi", 4500, "GHS"),
		sale("order", "ama@example.com", 4500, "USD"), refund("order", "ama@example.com", 4500, "GHS"),
	} {
		_, err := s.Conversions.Record(s.owner, differs)
		require.Equal(t, fault.IdempotencyConflict, fault.CodeOf(err))
	}
	require.EqualValues(t, 1, s.Count(`SELECT count(*) FROM customers`))
	require.Zero(t, s.Count(`SELECT count(*) FROM ledger_transactions WHERE link_id IS NULL`))
}

func TestAClickConvertsOnceAndARetryMovesNoCredit(t *testing.T) {
	s := newShop(t)
	poster := s.Click(s.TrackedLink(s.owner, "poster"))
	s.Advance(time.Second)
	radio := s.Click(s.TrackedLink(s.owner, "radio"))
	s.record(lead("1", "ama", poster), lead("2", "kofi", poster), lead("3", "yaw", poster), lead("1", "ama", radio))
	require.Equal(t, conversions.ByValue{"poster": {Leads: 3, Converted: 1}}, s.by(rollup.UTMSource))
}

func TestARefundIsCheckedAgainstItsSale(t *testing.T) {
	s := newShop(t)
	s.record(lead("sign-up", "ama", s.Click(s.TrackedLink(s.owner, "poster"))))
	_, err := s.Conversions.Take(s.owner,
		conversions.Report{Source: conversions.FromStripe, Event: sale("pi_1", "ama", 500, "GHS")})
	require.NoError(t, err)
	of := func(sale string, event conversions.Event) conversions.Event {
		event.SaleEventID = sale
		return event
	}
	disputed := of("pi_1", refund("dispute", "", 300, "GHS"))
	s.record(disputed, disputed)
	for field, event := range map[string]conversions.Event{
		"amount": of("pi_1", refund("r", "", 201, "GHS")), "currency": of("pi_1", refund("r", "", 7, "JPY")),
		"saleEventId": of("sign-up", refund("r", "", 1, "GHS")),
	} {
		_, err := s.Conversions.Record(s.owner, event)
		var refusal *fault.Error
		require.ErrorAs(t, err, &refusal)
		require.Equal(t, field, refusal.Field)
	}
	early := s.record(of("to come", refund("early", "ama", 50, "GHS")))
	require.Equal(t, "ama", *early.CustomerID)
	require.Equal(t, ghs(200), s.total().Revenue)
	s.record(sale("to come", "ama", 80, "GHS"))
	require.Equal(t, ghs(230), s.total().Revenue)
}

func TestBadEventsAreRefusedByField(t *testing.T) {
	s := newShop(t)
	withAmount, early, late := lead("1", "a", ""), lead("1", "a", ""), lead("1", "a", "")
	withAmount.Amount, early.OccurredAt, late.OccurredAt = new(int64(5)), &time.Time{}, new(s.Now().Add(time.Hour))
	for i, c := range []struct {
		field string
		conversions.Event
	}{
		{"eventId", lead(" ", "a", "")}, {"eventId", lead(strings.Repeat("x", 256), "a", "")},
		{"customerId", lead("1", "", "")}, {"customerId", lead("1", "a\x00", "")}, {"amount", withAmount},
		{"amount", sale("1", "a", -1, "GHS")}, {"amount", sale("1", "a", conversions.MaxAmount+1, "GHS")},
		{"currency", sale("1", "a", 1, "")}, {"currency", sale("1", "a", 1, "CEDI")},
		{"occurredAt", early}, {"occurredAt", late}, {"kind", conversions.Event{EventID: "1", CustomerID: "a"}},
	} {
		_, err := s.Conversions.Record(s.owner, c.Event)
		var refusal *fault.Error
		require.ErrorAs(t, err, &refusal, i)
		require.Equal(t, c.field, refusal.Field, i)
	}
	_, err := s.Conversions.Record(s.Invite(s.SignUp(), access.Viewer), lead("1", "a", ""))
	require.Equal(t, fault.Forbidden, fault.CodeOf(err))
	require.Zero(t, s.Count(`SELECT count(*) FROM customers`))
}

func TestAnotherTenantsClickIsAnUnknownOne(t *testing.T) {
	s := newShop(t)
	rival := s.another()
	theirs := s.Click(s.TrackedLink(rival.owner, "poster"))
	for i, click := range []string{theirs, strings.Repeat("A", 64), "junk \x00", ""} {
		receipt := s.record(lead(fmt.Sprint(i), "ama", click))
		require.Nil(t, receipt.Link)
	}
	require.Zero(t, s.total())
	require.Zero(t, rival.total())
	require.NotNil(t, rival.record(lead("0", "ama", theirs)).Link)
}

func TestAClickIsCreditedBeforeItIsShippedAndAfterAnEdit(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{
		"Postgres": nil, "ClickHouse": {"CLICKHOUSE_URL=" + testenv.ClickHouse(t)},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, settings...)
			l := s.TrackedLink(s.owner, "poster")
			s.Click(l)
			id, event, _ := s.Follow(l, 1)
			_, err := s.Links.Update(s.owner, l.ID, links.UpdateInput{
				Settings: links.Settings{UTM: &routing.UTM{Source: "radio"}},
			})
			require.NoError(t, err)
			s.record(lead("1", "ama", id), sale("2", "ama", 900, "GHS"))
			want := conversions.Results{Leads: 1, Sales: 1, Converted: 1, Revenue: ghs(900)}
			require.Equal(t, conversions.ByValue{"poster": &want}, s.by(rollup.UTMSource))
			require.Equal(t, conversions.ByValue{"GH": &want}, s.by(rollup.Country))
			require.Equal(t, conversions.ByValue{"": &want}, s.by(rollup.Referrer))

			job := conversions.DescribeJob{TenantID: s.owner.ID, LinkID: l.ID, At: event.At}
			require.EqualValues(t, 1, s.Count(`SELECT count(*) FROM river_job WHERE kind = $1`, job.Kind()))
			again, err := s.Conversions.Describe(t.Context(), job)
			require.NoError(t, err)
			require.Positive(t, again)
			s.Deliver(event)
			again, err = s.Conversions.Describe(t.Context(), job)
			require.NoError(t, err)
			require.Zero(t, again)
			require.Equal(t, conversions.ByValue{"news.example": &want}, s.by(rollup.Referrer))
			require.Equal(t, conversions.ByValue{"poster": &want}, s.by(rollup.UTMSource))
		})
	}
}

func TestTheWindowAndTheChoiceOfClick(t *testing.T) {
	s := newShop(t)
	first, _, _ := s.Follow(s.TrackedLink(s.owner, "first"), 1)
	s.Advance(50 * day)
	last, _, _ := s.Follow(s.TrackedLink(s.owner, "last"), 1)
	s.record(lead("1", "ama", first+last), sale("both", "ama", 100, "GHS"))
	s.Advance(41 * day)
	s.record(sale("only the last", "ama", 10, "GHS"))
	s.Advance(50 * day)
	require.Nil(t, s.record(sale("neither", "ama", 1, "GHS")).Link)
	late := refund("late", "", 30, "GHS")
	late.SaleEventID = "both"
	s.record(late)
	revenue := func() []int64 {
		by := s.by(rollup.UTMSource)
		return []int64{new(by.Of("first")).In("GHS"), new(by.Of("last")).In("GHS")}
	}
	require.Equal(t, []int64{0, 80}, revenue())

	require.NoError(t, s.Conversions.Configure(s.owner, new(true), nil))
	require.EqualValues(t, 1, s.Count(`SELECT count(*) FROM river_job WHERE kind = 'recredit'`))
	require.NoError(t, s.Conversions.Recredit(t.Context(), conversions.RecreditJob{TenantID: s.owner.ID}))
	require.Equal(t, []int64{70, 10}, revenue())
}

func TestAWorkspaceCanTrackByDefault(t *testing.T) {
	s := newShop(t)
	isTracked := func(wish *bool) bool {
		made, err := s.Links.Create(s.owner, links.CreateInput{
			Settings: links.Settings{URL: "shop.example", TrackConversions: wish},
		})
		require.NoError(t, err)
		id, _, _ := s.Follow(made.Link, 1)
		return id != ""
	}
	require.NoError(t, s.Conversions.Configure(s.Tenant(0), nil, new(true)))
	require.False(t, isTracked(nil))
	require.NoError(t, s.Conversions.Configure(s.owner, nil, new(true)))
	require.Equal(t, []bool{true, false}, []bool{isTracked(nil), isTracked(new(false))})
}

func TestAnErasedCustomerLeavesTheFiguresAndNoName(t *testing.T) {
	s := newShop(t)
	_, _, err := s.Webhooks.Create(s.owner, "https://hooks.example", "",
		[]webhooks.Type{webhooks.LeadCreated, webhooks.SaleCreated}, "")
	require.NoError(t, err)
	const ama = "ama@example.com"
	bought := sale("order of "+ama, ama, 4500, "GHS")
	s.record(lead("1", ama, s.Click(s.TrackedLink(s.owner, "poster"))), bought, bought, lead("2", "kofi", ""))
	require.EqualValues(t, 2, s.Count(`SELECT count(*) FROM webhook_deliveries WHERE payload LIKE '%"poster"%'`))
	found, err := s.Conversions.Customers(s.owner, "AMA@", paging.Request{})
	require.NoError(t, err)
	require.Len(t, found.Items, 1)
	require.Equal(t, ghs(4500), found.Items[0].Revenue)
	events, err := s.Conversions.EventsOf(s.owner, found.Items[0].ID, paging.Request{First: new(1)})
	require.NoError(t, err)
	require.True(t, events.HasMore)
	require.Equal(t, conversions.Sale, events.Items[0].Kind)

	before := s.total()
	require.NoError(t, s.Conversions.EraseCustomer(s.owner, found.Items[0].ID))
	require.True(t, s.record(bought).Repeated)
	require.Equal(t, before, s.total())
	var file strings.Builder
	require.NoError(t, s.Conversions.Export(s.owner, &file, linkfile.CSV, time.Time{}, time.Time{}))
	require.Regexp(t, `,SALE,,API,,4500,GHS,https://wp.example/\w+,.*,poster,`, file.String())
	for _, table := range []string{"customers", "conversions", "webhook_deliveries", "audit_details", "river_job"} {
		require.Zero(t, s.Count(`SELECT count(*) FROM `+table+` t WHERE t::text LIKE '%ama@%'`), table)
	}
	require.EqualValues(t, 1, s.Count(`SELECT count(*) FROM webhook_deliveries`), "another customer's stays")

	require.NoError(t, s.Conversions.Erase(t.Context(), s.owner.ID))
	require.Zero(t, s.Count(`SELECT (SELECT count(*) FROM conversions) + (SELECT count(*) FROM conversion_tallies)`))
}
