package abuse_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/moderation/abuse"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
)

func TestAWaveIsCountedBlockedAndUndone(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	old := f.LinkTo(f.Tenant(0), "forms.example/e/old")
	f.Advance(time.Hour)
	since, owner := f.Now(), f.SignUp()
	plain, ruled, listed := f.LinkTo(owner, "forms.example/e/1"), f.LinkTo(owner, "www.forms.example/e/2"),
		f.LinkTo(owner, "forms.example/e/3")
	f.LinkTo(owner, "sub.forms.example/other?id=1")
	f.Link(owner, "Free_Gift")

	for want, filters := range map[int][]abuse.WaveFilter{
		5: {{Destination: "FORMS.example"}},
		4: {{Destination: "hxxps://forms[.]example/e"}},
		1: {
			{Alias: "e_g"}, {CreatedBefore: &since}, {Destination: "forms.example/e/ol"},
			{Destination: "sub.forms.example/other?id="},
		},
		0: {{Alias: "shop.example"}, {Alias: "e%g"}, {Destination: "orms.example"}},
	} {
		for _, filter := range filters {
			found, err := f.Abuse.SearchWave(f.Platform, filter)
			require.NoError(t, err)
			require.Equal(t, want, found.Count, "%+v", filter)
			require.Len(t, found.Sample, want)
		}
	}
	require.Equal(t, fault.InvalidInput, codeOf(f.Abuse.SearchWave(f.Platform, abuse.WaveFilter{Alias: " "})))

	filter := abuse.WaveFilter{Destination: "forms.example/e/", CreatedAfter: &since}
	require.Equal(t, fault.InvalidInput, codeOf(f.Abuse.BlockWave(f.Platform, filter, 2, projection.Phishing, "")),
		"more than was shown")
	wave, err := f.Abuse.BlockWave(f.Platform, filter, 3, projection.Phishing, "")
	require.NoError(t, err)
	require.Equal(t, 3, wave.Count)
	blocked := func() (all []bool) {
		for _, l := range []links.Link{old, plain, ruled, listed} {
			all = append(all, f.Blocked(l))
		}
		return all
	}
	require.Equal(t, []bool{false, true, true, true}, blocked())

	require.Empty(t, codeOf(f.Abuse.Block(f.Platform, ruled.ShortURL, projection.Legal, "")))
	require.NoError(t, f.Screener.AddEntry(f.Platform, screening.BlockList, listed.URL, "", ""))
	require.NoError(t, f.Rescreening.Sweep(t.Context()))
	for range 2 {
		wave, err = f.Abuse.UndoWave(f.Platform, wave.ID)
		require.NoError(t, err)
		require.Equal(t, []bool{false, false, true, true}, blocked())
	}
	require.NotNil(t, wave.UndoneAt)
}
