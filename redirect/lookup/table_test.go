package lookup

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The keys share a shard and half of them a bucket, so that the ring wraps and the bucket overflows.
func TestTheTableHoldsTheLastValueOrNothing(t *testing.T) {
	table := testCache(t).links
	var keys []string
	for i := 0; len(keys) < 24; i++ {
		key := strconv.Itoa(i)
		if at := table.spotOf([]byte(key)); at.bucket == 0 || (at.shard == 0 && len(keys) < 12) {
			keys = append(keys, key)
		}
	}
	last, writes := map[string][]byte{}, 0
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			writes++
			key := rapid.SampledFrom(keys).Draw(t, "key")
			size := rapid.SampledFrom([]int{0, 1, 150, 151, 8300, 20_000, blockBytes}).Draw(t, "size")
			last[key] = bytes.Repeat([]byte{byte(writes)}, size)
			table.set([]byte(key), last[key])
			require.Len(t, table.get(nil, []byte(key)), size%blockBytes)
			for key, want := range last {
				got := table.get(nil, []byte(key))
				require.True(t, got == nil || bytes.Equal(want, got))
			}
		}
	})
	require.Greater(t, table.shards[0].end, uint64(2*fullRing))
}

func TestTheTableForgetsTheOldestOnceFull(t *testing.T) {
	table := testCache(t).links
	const links = 1_000_000
	key := func(i int) []byte { return strconv.AppendInt([]byte("c:go.example/"), int64(i), 10) }
	value := make([]byte, headerSize+142) // a link with a 100-byte destination
	for i := range links {
		table.set(key(i), value)
	}
	kept := func(from, to int) (count int) {
		for i := from; i < to; i++ {
			count += len(table.get(nil, key(i))) / len(value)
		}
		return count
	}
	require.Zero(t, kept(0, 50_000))
	require.Greater(t, kept(50_000, links), 850_000)
	require.EqualValues(t, shardCount*fullRing, table.usedBytes())

	table.close()
	table.set(key(links), value)
	require.Zero(t, kept(links-1, links+1))
}
