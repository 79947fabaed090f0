package geoip

import (
	"context"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/testkit/geoiptest"
)

var (
	quiet   = slog.New(slog.DiscardHandler)
	visitor = netip.MustParseAddr("203.0.113.9")
)

func in(country string) (place Place) {
	copy(place.Country[:], country)
	return place
}

func TestBothLayouts(t *testing.T) {
	for _, flat := range []bool{false, true} {
		data, err := geoiptest.Database{Flat: flat, CountryByCIDR: map[string]string{
			"203.0.113.0/24": "GH", "203.0.113.128/25": "NG", "2001:db8::/32": "KE", "192.0.2.0/24": "ZZ",
		}}.Bytes()
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), "geo.mmdb")
		require.NoError(t, os.WriteFile(path, data, 0o600))
		l := Open(path, quiet)
		for text, want := range map[string]string{
			"203.0.113.9": "GH", "::ffff:203.0.113.9": "GH", "203.0.113.200": "NG",
			"2001:db8::1": "KE", "192.0.2.1": "", "198.51.100.1": "",
		} {
			addr := netip.MustParseAddr(text)
			require.Equal(t, in(want), l.Locate(addr), text)
			require.Zero(t, testing.AllocsPerRun(10, func() { l.Locate(addr) }), text)
		}
		require.Zero(t, l.Locate(netip.Addr{}))
	}
}

func TestFollowsTheFile(t *testing.T) {
	require.Zero(t, Open("", quiet).Locate(visitor))
	path := filepath.Join(t.TempDir(), "geo.mmdb")
	l := Open(path, quiet)
	require.Zero(t, l.Locate(visitor))

	require.NoError(t, geoiptest.Write(path, map[string]string{"203.0.113.0/24": "GH"}))
	l.reload()
	require.NoError(t, os.WriteFile(path, []byte("half a file"), 0o600))
	l.reload()
	require.NoError(t, os.Remove(path))
	l.reload()
	require.Equal(t, in("GH"), l.Locate(visitor))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go l.Watch(ctx)
	require.NoError(t, geoiptest.Write(path, map[string]string{"203.0.113.0/24": "TG"}))
	require.Eventually(t, func() bool { return l.Locate(visitor) == in("TG") }, time.Minute, 20*time.Millisecond)
}

func openSample(tb testing.TB, name string) *Locator {
	tb.Helper()
	path := filepath.Join("..", "..", "..", "shared", "inputs", "geoip", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skip("MaxMind's sample databases are not present")
	}
	return Open(path, quiet)
}

func TestMaxMindSamples(t *testing.T) {
	london := netip.MustParseAddr("81.2.69.142")
	require.Equal(t, in("GB"), openSample(t, "GeoLite2-Country-Test.mmdb").Locate(london))
	require.Equal(t, Place{[2]byte{'G', 'B'}, "England", "London"},
		openSample(t, "GeoLite2-City-Test.mmdb").Locate(london))
}

func BenchmarkLocate(b *testing.B) {
	l, london := openSample(b, "GeoLite2-City-Test.mmdb"), netip.MustParseAddr("81.2.69.142")
	b.ReportAllocs()
	for b.Loop() {
		l.Locate(london)
	}
}
