package clicks_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/edge/clicklog"
)

func TestTopLinksHoldALinkThatNoDayKept(t *testing.T) {
	inBothStores(t, usual, func(t *testing.T, f *fixture) {
		steady := uuid.New()
		var events []clicklog.Event
		for ago := range 3 {
			day := []clicklog.Event{click(steady, firefox)}
			for range rollup.MaxValues + 1 {
				event := click(uuid.New(), firefox)
				day = append(day, event, event)
			}
			for i := range day {
				day[i].At = noon.Add(-time.Duration(ago) * 24 * time.Hour)
			}
			events = append(events, day...)
		}
		stranger := click(uuid.New(), firefox)
		stranger.TenantID = uuid.UUID{2}
		f.deliver(t, segmentOf(append(events, stranger, stranger, stranger, stranger)...))
		require.NoError(t, f.Flush(t.Context()))

		q := ofTenant
		want := top(model(clicks.Rows(events, noon), q, nil), rollup.Link)[:clicks.MaxTopLinks]
		require.Equal(t, rollup.Share{Value: string(steady[:]), Clicks: 3}, want[0])
		require.Equal(t, want, f.read(t, q).TopLinks)
		f.postgres.RankAllUpTo = 0
		require.Equal(t, want, f.read(t, q).TopLinks, "among the contenders")
	})
}
