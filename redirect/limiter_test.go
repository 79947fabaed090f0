package redirect

import (
	"net/netip"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAScannerGetsOnlyWhatIsCached(t *testing.T) {
	w := newWorld(t)
	w.create("cached")
	w.create("cold")
	n := w.start(env{"RATE_LIMITS": "on", "TRUSTED_PROXIES": "127.0.0.1"})
	n.warm("/cached")
	const from = "X-Forwarded-For"

	for i := range missBurst {
		n.await(404, "/scan"+strconv.Itoa(i), from, "2001:db8:0:1::"+strconv.Itoa(i))
	}
	refused := n.get("/cold", from, "2001:db8:0:1:ffff::")
	require.Equal(t, 429, refused.status)
	require.NotEmpty(t, refused.header.Get("Retry-After"))
	require.Equal(t, 302, n.get("/cached", from, "2001:db8:0:1::1").status)
	n.await(302, "/cold", from, "2001:db8:0:2::1")

	w.advance(missInterval)
	n.await(404, "/one-more", from, "2001:db8:0:1::1")
	require.Equal(t, 429, n.get("/two-more", from, "2001:db8:0:1::1").status)
}

func TestLinksThatExistAreNeverHeldAgainstAClient(t *testing.T) {
	w := newWorld(t)
	n := w.start(env{"RATE_LIMITS": "on"})
	for i := range missBurst + 10 {
		code := "link" + strconv.Itoa(i)
		w.create(code)
		n.await(302, "/"+code+".")
	}
}

func TestAScanEvictsNoLinkAndAddsNoSeries(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	n := w.start(nil)
	n.warm("/abc")
	filled := n.metric("waypost_redirect_cache_bytes")
	require.Positive(t, filled)
	for i := range 1000 {
		n.get("/scan"+strconv.Itoa(i), "Host", "scan"+strconv.Itoa(i)+".example")
	}
	require.Equal(t, filled, n.metric("waypost_redirect_cache_bytes"))
	require.NotContains(t, n.adminGet("/metrics").body, "scan1")
}

func TestManyScannersSeldomCostABystander(t *testing.T) {
	limiter, now := newMissLimiter(), time.Now()
	client := func(i int) netip.Addr { return netip.AddrFrom4([4]byte{10, byte(i >> 16), byte(i >> 8), byte(i)}) }
	for scanner := range 1000 {
		for range missBurst {
			limiter.charge(client(scanner), now)
		}
		require.False(t, limiter.allows(client(scanner), now))
	}
	refused := 0
	for bystander := range 10_000 {
		if !limiter.allows(client(1000+bystander), now) {
			refused++
		}
	}
	require.Less(t, refused, 25) // two are expected
	require.True(t, limiter.allows(client(0), now.Add(-time.Hour)), "a clock set back locks nobody out")
}
