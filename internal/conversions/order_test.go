package conversions_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/conversions"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

// Two tenants get the same history, one in order and one shuffled and with repeats.
func TestTheOrderOfEventsChangesNoFigure(t *testing.T) {
	chance, inOrder := rand.New(rand.NewPCG(22, 0)), newShop(t)
	shops, began := []shop{inOrder, inOrder.another()}, inOrder.Now()
	var owned [2][]links.Link
	for i, s := range shops {
		for _, source := range []string{"poster", "radio", "mail"} {
			owned[i] = append(owned[i], s.TrackedLink(s.owner, source))
		}
	}
	var histories [2][]conversions.Event
	var latestClick [2]string
	var sales []conversions.Event
	for n := range 80 {
		inOrder.Advance(time.Duration(1+chance.IntN(100)) * time.Hour)
		id, customer, currency := fmt.Sprint(n), fmt.Sprint(chance.IntN(8)), []string{"GHS", "USD"}[chance.IntN(2)]
		event := []conversions.Event{
			lead(id, customer, ""), sale(id, customer, chance.Int64N(1000), currency),
			sale(id, customer, chance.Int64N(1000), currency), refund(id, customer, chance.Int64N(300), currency),
		}[chance.IntN(4)]
		if event.Kind == conversions.Sale {
			sales = append(sales, event)
		} else if event.Kind == conversions.Refund && len(sales) > 0 && chance.IntN(2) == 0 {
			of := sales[chance.IntN(len(sales))]
			event.SaleEventID, event.Currency, event.Amount = of.EventID, of.Currency, new(*of.Amount/10)
		}
		clicked := chance.IntN(8)
		for i, s := range shops {
			if clicked < len(owned[i]) {
				latestClick[i], _, _ = s.Follow(owned[i][clicked], 1)
			}
			if clicked <= len(owned[i]) { // Now and then a click is passed on to another customer.
				event.ClickID = latestClick[i]
			}
			event.OccurredAt = new(s.Now().Truncate(time.Second).Add(time.Second))
			histories[i] = append(histories[i], event)
		}
	}
	histories[1] = append(histories[1], histories[1][:20]...)
	chance.Shuffle(len(histories[1]), func(i, j int) {
		histories[1][i], histories[1][j] = histories[1][j], histories[1][i]
	})
	for i, s := range shops {
		s.record(histories[i]...)
	}
	require.Greater(t, inOrder.total().Sales, int64(10))
	require.Equal(t, inOrder.by(rollup.UTMSource), shops[1].by(rollup.UTMSource))

	// A whole workspace is read from the tallies, and anything narrower event by event.
	s, instant := shops[1], func() time.Time { return began.Add(time.Duration(chance.IntN(170*24)) * time.Hour) }
	for range 30 {
		bounds := []time.Time{instant(), instant()}
		slices.SortFunc(bounds, time.Time.Compare)
		whole := clicks.Query{From: bounds[0], To: bounds[1]}
		onHost, among, filtered := whole, whole, whole
		onHost.Hostname, among.Among = apptest.Host, []uuid.UUID{owned[1][0].ID, owned[1][1].ID, owned[1][2].ID}
		filtered.Where = map[rollup.Dimension][]string{rollup.Country: {"GH"}, rollup.UTMTerm: {""}}
		want := s.read(whole)
		for _, q := range []clicks.Query{onHost, among, filtered} {
			got := s.read(q)
			require.Equal(t, want.Total, got.Total)
			for d, values := range map[rollup.Dimension][]string{
				rollup.Link: {string(owned[1][0].ID[:])}, rollup.UTMSource: nil, rollup.UTMContent: {""},
			} {
				tallied, err := want.By(t.Context(), d, values)
				require.NoError(t, err)
				raw, err := got.By(t.Context(), d, values)
				require.NoError(t, err)
				require.Equal(t, tallied, raw)
			}
		}
	}
}
