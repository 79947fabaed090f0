package rollup

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func TestStoringAndMergingPartsGivesTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var whole, merged Summary
		for range rapid.IntRange(1, 4).Draw(t, "parts") {
			var part Summary
			for range rapid.IntRange(1, 20).Draw(t, "clicks") {
				c := Click{
					At:    noon.Add(time.Duration(rapid.IntRange(0, 600).Draw(t, "minute")) * time.Minute),
					Human: rapid.Bool().Draw(t, "human"), Visitor: rapid.Uint64().Draw(t, "visitor"),
				}
				c.Values[City] = rapid.SliceOfN(rapid.Byte(), 0, 2).Draw(t, "city")
				part.Add(&c, Link)
				whole.Add(&c, Link)
			}
			stored := part.Store()
			require.NoError(t, merged.AddStored(&stored))
		}
		figures := func(s *Summary) []any {
			cities, _ := s.Shares[City].Top(100)
			return []any{s.Clicks, s.BotClicks, s.First, s.Last, s.Slots, s.Visitors(), cities}
		}
		require.Equal(t, figures(&whole), figures(&merged))
	})
}

func TestDamageIsAnErrorAndNeverAPanic(t *testing.T) {
	require.ErrorIs(t, new(Summary).AddStored(&Stored{Shares: []byte{format + 1}}), errUnreadable)
	require.ErrorIs(t, new(Summary).AddStored(&Stored{Shares: []byte{format, 0, 2, 2, 100}}), errUnreadable)
	rapid.Check(t, func(t *rapid.T) {
		part := append([]byte{format}, rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")...)
		require.NotPanics(t, func() { _ = new(Summary).AddStored(&Stored{Slots: part, Shares: part}) })
	})
}

func TestVisitorsAreWithinTwoPercentAtABoundedSize(t *testing.T) {
	const trials = 100
	random, within := rand.New(rand.NewPCG(1, 2)), 0
	for trial := range trials {
		people := int(10 * math.Pow(30_000, float64(trial)/trials))
		var days [3]Summary
		for range people { // Each person comes on one day or on two.
			c := Click{At: noon, Human: true, Visitor: random.Uint64()}
			days[random.IntN(3)].Add(&c, Dimensions)
			days[random.IntN(3)].Add(&c, Dimensions)
		}
		var merged Summary
		for i := range days {
			stored := days[i].Store()
			require.Less(t, len(stored.Visitors), 17<<10)
			require.NoError(t, merged.AddStored(&stored))
		}
		if math.Abs(float64(merged.Visitors())/float64(people)-1) <= 0.02 {
			within++
		}
	}
	require.GreaterOrEqual(t, within, 95)
	t.Logf("%d of %d estimates were within 2%%", within, trials)
}
