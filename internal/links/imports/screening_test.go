package imports_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/edge/projection"
	"waypost/internal/links/imports"
	"waypost/internal/moderation/abuse"
	"waypost/internal/safety/feeds"
	"waypost/internal/testkit/feedstest"
)

func TestFeedsAreAskedAtOnceOnlyForTheUntrusted(t *testing.T) {
	t.Parallel()
	outside := feedstest.Start(t)
	outside.List(feeds.WebRisk, "https://shop.example/1")
	f := start(t, append(outside.Settings(feeds.WebRisk), "NEW_TENANT_DAILY_LINKS=3", "PRICE_PER_LINK=0")...)

	trusted := f.Tenant(0)
	require.Equal(t, imports.Progress{Created: 3},
		f.run(trusted, f.preview(trusted, numbered("known", 3)), false).Progress)
	require.Zero(t, outside.Calls(feeds.WebRisk))
	f.Advance(2 * time.Minute)
	require.NoError(t, f.Rescreening.CheckRoutine(t.Context()))
	require.True(t, f.Blocked(f.link(trusted, "wp.example/known-20001")))
	require.False(t, f.Blocked(f.link(trusted, "wp.example/known-20002")))

	stranger := f.SignUp()
	paused := f.run(stranger, f.preview(stranger, numbered("stranger", 6)), false)
	require.Equal(t, imports.Paused, paused.State)
	require.Contains(t, paused.Message, "3 links a day")
	require.Equal(t, imports.Progress{Created: 3, Failed: 1}, paused.Progress)
	require.Contains(t, f.reasons(paused)[3], "harmful")

	_, err := f.Imports.Upload(stranger, "big.csv", strings.NewReader(""), 11<<20, imports.Options{})
	require.Equal(t, fault.QuotaExceeded, fault.CodeOf(err))
	_, err = f.Imports.Upload(trusted, "big.csv", strings.NewReader(""), 1<<30+1, imports.Options{})
	require.ErrorContains(t, err, "1 GB")
}

func TestAnOldDateHidesNoLinkFromAWave(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner, since := f.Tenant(100), f.Now()
	f.run(owner, f.preview(owner, "url,created\nhttps://wave.example/,2020-01-01\n"), false)
	_, err := f.Abuse.BlockWave(f.Platform, abuse.WaveFilter{Destination: "wave.example", CreatedAfter: &since}, 1,
		projection.Spam, "")
	require.NoError(t, err)
	require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM links WHERE block_reason IS NOT NULL`))
}
