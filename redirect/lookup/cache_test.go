package lookup

import (
	"flag"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/edge/projection"
)

// TestMain makes the property tests repeatable; -rapid.seed overrides the seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func testCache(t *testing.T) *cache {
	t.Helper()
	links, err := newTable(fullRing)
	require.NoError(t, err)
	t.Cleanup(links.close)
	return newCache(links)
}

func linkQuery(code string) *projection.Query {
	q := new(projection.Query)
	q.SetLink([]byte("go.example"), []byte(code))
	return q
}

func entryAt(key []byte, version projection.Version) projection.Entry {
	if version == 0 {
		return projection.Entry{}
	}
	return projection.Entry{Key: projection.Key(key), Record: (&projection.Record{Version: version}).Encode()}
}

// Reads begin and land in any order, among changes, stops and lost entries.
func TestNoInterleavingLeavesAnOldRecord(t *testing.T) {
	c, now, round := testCache(t), time.Now(), 0
	rapid.Check(t, func(t *rapid.T) {
		round++
		q := linkQuery("Code" + strconv.Itoa(round))
		key := rapid.SampledFrom([][]byte{q.Exact, q.Alias}).Draw(t, "key")
		var current, stopped projection.Version
		type read struct {
			flight *flight
			got    reading
		}
		var reads []read
		begin := func(tier Tier, version projection.Version) {
			if f, leads := c.join(q); leads {
				reads = append(reads,
					read{f, reading{Entry: entryAt(key, version), tier: tier, current: tier == Redis}})
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"read Redis": func(*rapid.T) { begin(Redis, current) },
			"read a lagging replica": func(t *rapid.T) {
				begin(Replica, projection.Version(rapid.IntRange(0, int(current)).Draw(t, "version")))
			},
			"land": func(t *rapid.T) {
				if len(reads) == 0 {
					t.Skip()
				}
				i := rapid.IntRange(0, len(reads)-1).Draw(t, "read")
				got := c.land(reads[i].flight, q, reads[i].got, now)
				reads = append(reads[:i], reads[i+1:]...)
				require.GreaterOrEqual(t, projection.VersionOf(got.Record), stopped)
			},
			"edit":          func(*rapid.T) { current++; c.changed(projection.Entry{Key: projection.Key(key)}, now) },
			"stop":          func(*rapid.T) { current++; stopped = current; c.changed(entryAt(key, current), now) },
			"miss a change": func(*rapid.T) { current++; c.era.Add(1) },
			"": func(t *rapid.T) {
				require.GreaterOrEqual(t, projection.VersionOf(c.lastKnown(q)), stopped)
				if held := c.load(new([]byte), q); held != nil && c.fresh(held, now) {
					require.Equal(t, current, projection.VersionOf(held.record()))
				}
				if c.knownAbsent(q, now) {
					require.Zero(t, current)
				}
			},
		})
	})
}

func TestConcurrentMissesShareOneReadUntilItIsOvertaken(t *testing.T) {
	c, q := testCache(t), linkQuery("abc")
	first, leads := c.join(q)
	require.True(t, leads)
	first.began = time.Now().Add(time.Hour) // however slowly the test runs
	second, leads := c.join(q)
	require.False(t, leads)
	require.Same(t, first, second)
	_, leads = c.join(linkQuery("ABC"))
	require.True(t, leads, "another spelling may be another link")

	c.changed(projection.Entry{Key: projection.Key(q.Exact)}, time.Now())
	third, leads := c.join(q)
	require.True(t, leads)
	third.began = time.Now().Add(-time.Second)
	_, leads = c.join(q)
	require.True(t, leads, "a read from before a pause is not joined")
}

func TestTheBreakerIgnoresAPauseOfTheNode(t *testing.T) {
	var b breaker
	for range breakerFailures {
		b.failed(time.Now().Add(-time.Second))
	}
	require.False(t, b.isOpen())
	for range breakerFailures {
		b.failed(time.Now().Add(time.Hour))
	}
	require.True(t, b.isOpen())
}

func TestMemoryIsBounded(t *testing.T) {
	c, now := testCache(t), time.Now()
	record := (&projection.Record{Version: 1, TenantID: uuid.New(), Location: make([]byte, 8192)}).Encode()
	for i := range 5000 {
		c.deny.add(projection.Entry{Key: projection.Key(linkQuery(strconv.Itoa(i)).Exact), Record: record}, now)
	}
	require.LessOrEqual(t, c.deny.bytes, denyBytes)
	require.Nil(t, c.deny.find(linkQuery("0")).Record)
	require.NotNil(t, c.deny.find(linkQuery("4999")).Record)

	s := c.stripe(0)
	for range 2 * parentsPerStripe {
		c.put(s, projection.TenantKey(uuid.New()), outdated(neverSuspended))
	}
	require.Len(t, *s.parents.Load(), parentsPerStripe)
}
