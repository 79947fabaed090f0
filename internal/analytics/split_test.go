package analytics_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/analytics"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

type experiment struct {
	// weights and rates are each variant's. A rate is a visitor's chance of converting.
	weights       []int
	rates         []float64
	dailyVisitors int
	// returns is the chance that a visitor clicks once more, and then again.
	returns float64
}

// called returns the share of runs that had a winner on any day, and of those that had the last variant as winner.
func (e experiment) called(runs, days int) (anyWinner, lastWinner float64) {
	chance := rand.New(rand.NewPCG(22, uint64(e.dailyVisitors)))
	var lots []int
	for variant, weight := range e.weights {
		for range weight {
			lots = append(lots, variant)
		}
	}
	for range runs {
		arms := make([]analytics.Arm, len(e.rates))
		for i := range arms {
			arms[i].Number = i
		}
		var winner *int
		for day := 0; day < days && winner == nil; day++ {
			for range e.dailyVisitors {
				variant := lots[chance.IntN(len(lots))]
				for arms[variant].Clicks++; chance.Float64() < e.returns; {
					arms[variant].Clicks++
				}
				if chance.Float64() < e.rates[variant] {
					arms[variant].Converted++
				}
			}
			winner = analytics.WinnerAmong(arms)
		}
		if winner != nil {
			anyWinner += 1 / float64(runs)
		}
		if winner != nil && *winner == len(arms)-1 {
			lastWinner += 1 / float64(runs)
		}
	}
	return anyWinner, lastWinner
}

func TestEqualVariantsAreSeldomCalledDifferentThoughLookedAtDaily(t *testing.T) {
	t.Parallel()
	for _, e := range []experiment{
		{[]int{1, 1}, []float64{0.05, 0.05}, 200, 0},
		{[]int{1, 1}, []float64{0.01, 0.01}, 30, 0.5},
		{[]int{9, 1}, []float64{0.05, 0.05}, 200, 0.5},
		{[]int{1, 1}, []float64{0.6, 0.6}, 100, 0.7},
		{[]int{1, 1, 1, 1}, []float64{0.05, 0.05, 0.05, 0.05}, 200, 0.5},
	} {
		wrong, _ := e.called(1000, 180)
		t.Logf("%+v: %.1f%% called different", e, 100*wrong)
		require.LessOrEqual(t, wrong, 0.05)
	}
}

func TestABetterVariantIsFound(t *testing.T) {
	t.Parallel()
	called, right := experiment{[]int{1, 1}, []float64{0.05, 0.075}, 200, 0.5}.called(1000, 45)
	t.Logf("%.1f%% found it, and %.1f%% the other", 100*right, 100*(called-right))
	require.Greater(t, right, 0.9)
	require.InDelta(t, called, right, 0.002)
}

func TestASplitShowsItsRatesAndEndsOnTheWinner(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	l := f.TrackedLink(owner, "poster")
	sell(t, f, owner, f.Click(l), 100)
	split, err := f.Links.Update(owner, l.ID, links.UpdateInput{Settings: links.Settings{
		Variants: []routing.Variant{{URL: "a.example", Weight: 1}, {URL: "b.example", Weight: 1}},
	}})
	require.NoError(t, err)
	var events []clicklog.Event
	var onB []string
	for visitor := range uint64(200) {
		id, event, _ := f.Follow(l, visitor)
		if events = append(events, event); event.Variant == 2 {
			onB = append(onB, id)
		}
	}
	f.Deliver(events...)
	after := func(buyers []string) *analytics.SplitTest {
		for _, click := range buyers {
			sell(t, f, owner, click, 100)
		}
		test, err := f.Analytics.SplitTest(owner, split.Link)
		require.NoError(t, err)
		return test
	}
	require.Nil(t, after(onB[:3]).Winner)
	test := after(onB[3:40])
	require.Equal(t, new(2), test.Winner)
	require.Equal(t, analytics.Arm{Number: 2, URL: "https://b.example", Clicks: int64(len(onB)), Converted: 40},
		test.Variants[1])

	ended, err := f.Links.EndSplit(owner, l.ID, 2)
	require.NoError(t, err)
	require.Equal(t, "https://b.example", ended.URL)
	require.Empty(t, ended.Routing.Variants)
}

func TestARatesIntervalIsWilsons(t *testing.T) {
	arm := analytics.Arm{Clicks: 100, Converted: 10}
	require.InDeltaSlice(t, []float64{0.0552, 0.1744}, []float64{arm.Low(), arm.High()}, 0.0001)
	require.Zero(t, analytics.Arm{Clicks: 49}.Low())
	require.InDeltaSlice(t, []float64{0, 1}, []float64{analytics.Arm{}.Low(), analytics.Arm{}.High()}, 1e-9)
}
