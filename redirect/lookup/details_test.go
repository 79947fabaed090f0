package lookup

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
)

func TestDetailsKeepToTheirBudgetAndKeepWhatIsUsed(t *testing.T) {
	d := newDetails(100_000, certificateOverhead)
	key := func(i int) projection.Key { return projection.HostKey(projection.KindCertificate, strconv.Itoa(i)) }
	for i := range 1000 {
		d.set(key(i), outdated(make([]byte, 1000)))
		d.set(key(i), outdated(make([]byte, 2000)))
		require.NotNil(t, d.get(key(0)))
		require.LessOrEqual(t, d.bytes, d.budget)
	}
	require.Nil(t, d.get(key(1)))
	for i := range 1000 {
		d.set(key(i), nil)
	}
	require.Zero(t, d.bytes)
}

func TestAFloodOfUnknownHostsAddsAndEvictsNothing(t *testing.T) {
	c, now := testCache(t), time.Now()
	read := func(q *projection.Query, entry projection.Entry) {
		f, _ := c.join(q)
		c.land(f, q, reading{Entry: entry, tier: Redis, current: true}, now)
	}
	link, missing, host := linkQuery("abc"), linkQuery("never"), new(projection.Query)
	host.SetHost(projection.KindHost, []byte("go.example"))
	read(link, entryAt(link.Exact, 1))
	read(host, entryAt(host.Exact, 1))
	read(missing, projection.Entry{})
	used := c.links.usedBytes()

	var unknown projection.Query
	for i := range 200_000 {
		unknown.SetHost(projection.KindHost, []byte(strconv.Itoa(i)+".example"))
		read(&unknown, projection.Entry{})
	}
	require.True(t, c.knownAbsent(&unknown, now))
	require.True(t, c.knownAbsent(missing, now))
	require.NotNil(t, c.lastKnown(link))
	require.NotNil(t, c.lastKnown(host))
	require.Equal(t, used, c.links.usedBytes())
	parents := 0
	for i := range c.stripes {
		parents += len(*c.stripes[i].parents.Load())
	}
	require.Equal(t, 1, parents)
}
