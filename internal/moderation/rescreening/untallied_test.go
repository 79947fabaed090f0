package rescreening

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks"
)

func TestTheBusiestLinksAreTalliedFirstAndNoClickIsDropped(t *testing.T) {
	busy, counts := uuid.New(), map[uuid.UUID]clicks.Counts{}
	for range 2 * mostTallied {
		counts[uuid.New()] = clicks.Counts{Clicks: 1}
	}
	counts[busy] = clicks.Counts{Clicks: 1, BotClicks: 1}
	var u untallied
	links, added := u.take(counts, time.Time{})
	require.Len(t, links, mostTallied)
	require.Equal(t, []any{[16]byte(busy), int64(2)}, []any{links[0], added[0]})
	for _, want := range []int{mostTallied, 1, 0} {
		links, _ = u.take(nil, time.Time{})
		require.Len(t, links, want)
	}
}
