package clientaddr

import (
	"bytes"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func trusted(t *testing.T) (p Proxies) {
	t.Helper()
	require.NoError(t, p.UnmarshalText([]byte("10.1.2.3/8, fd00::/8,::ffff:192.0.2.7,")))
	return p
}

func TestProxies(t *testing.T) {
	for addr, want := range map[string]bool{
		"10.9.9.9": true, "::ffff:10.0.0.1": true, "fd00::1%eth0": true, "192.0.2.7": true, "192.0.2.8": false,
	} {
		require.Equal(t, want, trusted(t).Trusts(netip.MustParseAddr(addr)), addr)
		require.False(t, Proxies{}.Trusts(netip.MustParseAddr(addr)))
	}
	require.ErrorContains(t, new(Proxies).UnmarshalText([]byte("::1,10.0.0.0/33")), `"10.0.0.0/33"`)
}

func TestClient(t *testing.T) {
	for _, c := range []struct{ peer, lines, want string }{
		{"198.51.100.1", "203.0.113.1", "198.51.100.1"},
		{"::ffff:10.0.0.1", "", "10.0.0.1"},
		{"10.0.0.1", "198.51.100.9, 203.0.113.1, 10.0.0.2", "203.0.113.1"},
		{"10.0.0.1", "198.51.100.9\n203.0.113.1:443,,\n10.0.0.2", "203.0.113.1"},
		{"10.0.0.1", "[2001:db8::1]:443", "2001:db8::1"},
		{"fd00::1", "2001:db8::1%eth0", "2001:db8::1"},
		{"10.0.0.1", "::ffff:203.0.113.1", "203.0.113.1"},
		{"10.0.0.1", "10.0.0.3,10.0.0.2", "10.0.0.3"},
		{"10.0.0.1", "203.0.113.1, unknown, 10.0.0.2", "10.0.0.2"},
		{"10.0.0.1", "[", "10.0.0.1"},
	} {
		got := trusted(t).Client(netip.MustParseAddr(c.peer), bytes.Split([]byte(c.lines), []byte("\n")))
		require.Equal(t, c.want, got.String(), c.lines)
	}
}

func TestVisitorCannotChooseTheirAddress(t *testing.T) {
	p := trusted(t)
	rapid.Check(t, func(t *rapid.T) {
		sent := rapid.SliceOf(rapid.Byte()).Draw(t, "sent")
		peer := netip.MustParseAddr("10.0.0.1")
		require.True(t, p.Client(peer, [][]byte{sent}).IsValid())
		require.Equal(t, "203.0.113.1", p.Client(peer, [][]byte{append(sent, ", 203.0.113.1"...)}).String())
	})
}

func TestClientDoesNotAllocate(t *testing.T) {
	p, peer := trusted(t), netip.MustParseAddr("10.0.0.1")
	lines := [][]byte{[]byte("[2001:db8::1]:443, 10.0.0.2")}
	require.Zero(t, testing.AllocsPerRun(100, func() { p.Client(peer, lines) }))
}

func TestParseCountry(t *testing.T) {
	for value, want := range map[string]string{
		"GH": "GH", "gh": "GH", "": "", "XX": "", "T1": "", "?": "", "**": "", "GHA": "",
	} {
		code, ok := ParseCountry([]byte(value))
		require.Equal(t, want != "", ok, value)
		require.Equal(t, want, string(bytes.Trim(code[:], "\x00")))
	}
}

func TestNoneStandsAlone(t *testing.T) {
	p := trusted(t)
	require.NoError(t, p.UnmarshalText([]byte("none")))
	require.Empty(t, p.Networks())
	require.Error(t, p.UnmarshalText([]byte("none,10.0.0.1")))
}

func TestOnlyAnUntrustedPrivatePeerIsOverlooked(t *testing.T) {
	for addr, want := range map[string]bool{
		"172.17.0.1": true, "::ffff:192.168.1.1": true, "127.0.0.1": true, "100.64.0.9": true, "fe80::1%eth0": true,
		"10.0.0.1": false, "203.0.113.1": false, "2001:db8::1": false,
	} {
		require.Equal(t, want, trusted(t).Overlooks(netip.MustParseAddr(addr)), addr)
	}
}
