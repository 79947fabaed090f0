package clicks

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks/rollup"
	"waypost/internal/edge/clicklog"
)

func TestTopLinksHoldALinkThatNoDayKept(t *testing.T) {
	t.Parallel()
	f, steady := newFixture(t), uuid.New()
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

	q := Query{Scope: Scope{Tenant: uuid.UUID{1}}}
	want := top(&Reading{Summary: model(events, q)}, rollup.Link)[:MaxTopLinks]
	require.Equal(t, rollup.Share{Value: string(steady[:]), Clicks: 3}, want[0])
	require.Equal(t, want, f.read(t, q).TopLinks)
	f.rankAllUpTo = 0
	require.Equal(t, want, f.read(t, q).TopLinks, "among the contenders")
}
