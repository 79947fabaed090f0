package clicks

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicklog"
)

func TestCountsAndBreakdownsAgreeOverAnyRange(t *testing.T) {
	t.Parallel()
	f, link := newFixture(t), uuid.New()
	from := func(country, referrer string, at time.Time) clicklog.Event {
		event := click(link, firefox)
		copy(event.Country[:], country)
		event.Referrer, event.At = []byte(referrer), at
		return event
	}
	late, head, prefetch := noon.Add(-3*day), from("US", "", noon), from("US", "", noon)
	head.Head, prefetch.Prefetch = true, true
	f.deliver(t, segmentOf(
		from("GH", "https://t.co/a", late), from("GH", "https://T.co/b", noon), from("NG", "", noon),
		from("", "https://t.co", noon.Add(400*day)), // a wrong clock: it counts as of its arrival
		head, prefetch, click(link, googlebot), click(uuid.New(), firefox),
	))

	for name, c := range map[string]struct {
		filter    Filter
		counts    Counts
		countries []Share
	}{
		"ever":             {Filter{link, nil, nil}, Counts{4, 3}, []Share{{new("GH"), 2}, {new("NG"), 1}, {nil, 1}}},
		"from is included": {Filter{link, &noon, new(noon.Add(time.Second))}, Counts{3, 3}, []Share{{new("GH"), 1}, {new("NG"), 1}, {nil, 1}}},
		"to is not":        {Filter{link, nil, &noon}, Counts{1, 0}, []Share{{new("GH"), 1}}},
		"reversed":         {Filter{link, &noon, &late}, Counts{}, []Share{}},
		"never clicked":    {Filter{uuid.New(), nil, nil}, Counts{}, []Share{}},
	} {
		counts, err := f.Count(t.Context(), c.filter)
		require.NoError(t, err)
		require.Equal(t, c.counts, counts, name)
		countries, err := f.Breakdown(t.Context(), c.filter, Country, 10)
		require.NoError(t, err)
		require.Equal(t, c.countries, countries, name)
	}

	top, err := f.Breakdown(t.Context(), Filter{LinkID: link}, Referrer, 1)
	require.NoError(t, err)
	require.Equal(t, []Share{{new("t.co"), 3}}, top)
}
