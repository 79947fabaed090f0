package answer

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/edge/routing"
)

func joined(t *rapid.T, separator string, pieces ...string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), separator)
}

func TestAForwardedPathStaysBelowTheStoredOne(t *testing.T) {
	options := &routing.Options{ForwardPath: true}
	rapid.Check(t, func(t *rapid.T) {
		visit := &Visit{
			Path: []byte("/" + joined(t, "", "a", "/", "..", "../", "%2e", "%2E%2e/", "%2f", `\`, "%5c", "@")),
		}
		if _, refused := refuseToForward(options, visit); refused {
			return
		}
		location := Forward(options, "https://example.com/base/?k=1#f", visit)
		require.Equal(t, "https://example.com/base"+string(visit.Path)+"?k=1#f", location)
		parsed, err := url.Parse(location)
		require.NoError(t, err)
		require.Equal(t, strings.TrimSuffix(parsed.Path, "/"), path.Clean(strings.ReplaceAll(parsed.Path, `\`, "/")))
	})
}

func TestAForwardedQueryKeepsItsBytesAndLosesEachClash(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent, want := joined(t, "&", "x=%2f", "x", "x=", "x=a+b", "x=%", "k=2", "%6B=2", "k", "qr"),
			"https://example.com/?k=1"
		for pair := range strings.SplitSeq(sent, "&") {
			if strings.HasPrefix(pair, "x") {
				want += "&" + pair
			}
		}
		require.Equal(t, want+"#f?g",
			Forward(&routing.Options{ForwardQuery: true}, "https://example.com/?k=1#f?g", &Visit{Query: []byte(sent)}))
	})
}

func TestSplitsFollowTheirWeightsAndNotEachOther(t *testing.T) {
	variants := []routing.Variant{{Number: 0, Weight: 1}, {Number: 1, Weight: 3}}
	var both [2][2]int
	for visitor := range uint64(16_000) {
		both[split(variants, uuid.UUID{1}, visitor).Number][split(variants, uuid.UUID{2}, visitor).Number]++
	}
	require.InEpsilonSlice(t, []int{1000, 3000, 3000, 9000}, append(both[0][:], both[1][:]...), 0.1)
}
