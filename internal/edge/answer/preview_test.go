package answer

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

func TestAPreviewListsJustWhereSomeVisitorGoesNow(t *testing.T) {
	now := time.Unix(1_800_000_000, 0).UTC()
	instants := rapid.SampledFrom([]*time.Time{nil, nil, nil, new(now.Add(-time.Hour)), &now, new(now.Add(time.Hour))})
	some := func(values ...string) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.SampledFrom(values), 0, 2)
	}
	rapid.Check(t, func(t *rapid.T) {
		options := routing.Options{ExpiredURL: "afterwards"}
		for i := range rapid.IntRange(0, 5).Draw(t, "rules") {
			options.Rules = append(options.Rules, routing.Rule{
				URL: fmt.Sprint("rule", i), From: instants.Draw(t, "from"), Until: instants.Draw(t, "until"),
				Countries: some("GH", "KE").Draw(t, "countries"), Languages: some("en", "en-gb").Draw(t, "languages"),
				Platforms:  rapid.SliceOfN(rapid.Just(routing.IOS), 0, 1).Draw(t, "platforms"),
				QueryName:  rapid.SampledFrom([]string{"", "", "a"}).Draw(t, "name"),
				QueryValue: rapid.SampledFrom([]*string{nil, new("1")}).Draw(t, "value"),
			})
		}
		if rapid.Bool().Draw(t, "split") {
			options.Variants = []routing.Variant{{URL: "variant", Weight: 1}, {URL: "paused"}}
		}
		link := projection.Record{Status: 302, Location: []byte("own"), Routing: projection.EncodeRouting(&options)}
		answerTo := func(visit Visit) Answer {
			visit.At = now
			return Resolve(&link, &projection.Record{}, &projection.Host{Shared: true}, &visit)
		}
		var reached []string
		for i := range 3 * 2 * 3 * 3 {
			reached = append(reached, string(answerTo(Visit{
				Country:   [][2]byte{{}, {'G', 'H'}, {'K', 'E'}}[i%3],
				Platform:  []routing.Platform{"", routing.IOS}[i/3%2],
				Languages: []string{"", "en", "en-gb"}[i/6%3], Query: []byte([]string{"", "a=1", "a=2"}[i/18]),
			}).Location))
		}
		slices.Sort(reached)
		require.ElementsMatch(t, slices.Compact(reached), answerTo(Visit{Preview: true}).Targets)
	})
}
