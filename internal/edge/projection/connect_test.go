package projection

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRedisURLs(t *testing.T) {
	a, err := parseAddress(
		"rediss+sentinel://node:secret@a.example:26379/2?master_name=wp" +
			"&addr=b.example:26379&sentinel_password=other&pool_size=5")
	require.NoError(t, err)
	require.Equal(t, []string{"a.example:26379", "b.example:26379"}, a.seeds)
	require.Equal(t, []any{Sentinel, "wp", "other", "node", "secret", 2, 5, true},
		[]any{
			a.topology, a.masterName, a.sentinelPassword, a.options.Username, a.options.Password, a.options.DB,
			a.options.PoolSize, a.options.TLSConfig != nil,
		})

	for url, cause := range map[string]string{
		"redis+ring://:secret@a.example":                       "+cluster or +sentinel",
		"redis+sentinel://:secret@a.example":                   "master_name",
		"redis+cluster://:secret@a.example/1":                  "no database",
		"redis+cluster://:secret@a.example?addr=b.example":     "host:port",
		"redis+cluster://:secret@a.example?misspelt=1":         "misspelt",
		"redis+sentinel://a.example?sentinel_password=secret%": "percent-encoded",
	} {
		_, err := Connect(url)
		require.ErrorContains(t, err, cause, url)
		require.NotContains(t, err.Error(), "secret")
	}
}

func TestSlots(t *testing.T) {
	require.Equal(t, 0x31c3, slotOf("123456789"), "the check value of CRC-16/XMODEM")
	require.Equal(t, slotOf("2a"), slotOf(markerName(0x2a)))
}

func TestAReplicaIsBelievedOnlyOnceItHasWhatTheNodeHeardOf(t *testing.T) {
	r := &Reader{heard: map[Stream]*heard{Changes: {}, Stops: {}}}
	edited, other := LinkKey("wp.example", "edited", false), LinkKey("wp.example", "other", false)
	require.False(t, r.covers("7-10 8-10", other.Family()), "the node has not joined the streams")
	r.heard[Changes].note(News{Missed: true}, Position{7, 10}, time.Now())
	r.heard[Stops].note(News{Missed: true}, Position{8, 10}, time.Now())
	r.heard[Stops].note(News{Entries: []Entry{{Key: edited}}}, Position{8, 12}, time.Now())
	for watermark, want := range map[string][2]bool{
		"7-10 8-12": {true, true}, "7-10 8-11": {false, true}, "7-9 8-12": {false, false}, "6-99 8-12": {false, false},
		"": {false, false},
	} {
		require.Equal(t, want,
			[2]bool{r.covers(watermark, edited.Family()), r.covers(watermark, other.Family())}, watermark)
	}
}
