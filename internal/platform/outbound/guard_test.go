package outbound

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/core/settings"
)

func TestOnlyPublicAddressesArePermitted(t *testing.T) {
	g := newGuard(nil)
	for addr := range strings.FieldsSeq(
		`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254
		172.31.255.255 192.0.0.192 192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1
		64:ff9b::a00:1 64:ff9b:1::1 2001::1 2002:7f00:1:: 2002:7f00:1::%eth0 fc00::1 fd00:ec2::254 fe80::1%eth0 fec0::1 ff02::1`) {
		require.False(t, g.permits(netip.MustParseAddr(addr)), addr)
	}
	for addr := range strings.FieldsSeq(`1.1.1.1 100.128.0.1 172.32.0.1 ::ffff:8.8.8.8 2606:4700::1111`) {
		require.True(t, g.permits(netip.MustParseAddr(addr)), addr)
	}
	require.False(t, g.permits(netip.Addr{}))
}

func TestNoSpellingOfAPrivateAddressIsPermitted(t *testing.T) {
	g := newGuard(nil)
	rapid.Check(t, func(t *rapid.T) {
		a := rapid.SampledFrom([][2]byte{{10, 9}, {127, 0}, {169, 254}, {172, 20}, {192, 168}, {100, 100}}).
			Draw(t, "network")
		c, d := rapid.Byte().Draw(t, "c"), rapid.Byte().Draw(t, "d")
		plain := netip.AddrFrom4([4]byte{a[0], a[1], c, d})
		for _, addr := range []netip.Addr{
			plain, netip.AddrFrom16(plain.As16()), netip.AddrFrom16([16]byte{0x20, 0x02, a[0], a[1], c, d}),
			netip.MustParseAddr("64:ff9b::" + plain.String()),
		} {
			require.False(t, g.permits(addr), addr)
		}
	})
}

func TestTheOperatorCanAllowNetworks(t *testing.T) {
	s, err := settings.Load[Settings](map[string]string{"WAYPOST_OUTBOUND_ALLOW": "10.1.2.3/16, fd00::1"})
	require.NoError(t, err)
	require.True(t, New(s, "").Fetches())
	for addr, want := range map[string]bool{
		"10.1.9.9": true, "::ffff:10.1.0.1": true, "fd00::1": true, "10.2.0.1": false, "fd00::2": false,
	} {
		require.Equal(t, want, newGuard(s.Allow).permits(netip.MustParseAddr(addr)), addr)
	}
	_, err = settings.Load[Settings](map[string]string{"WAYPOST_OUTBOUND_ALLOW": "intranet"})
	require.ErrorContains(t, err, `WAYPOST_OUTBOUND_ALLOW: "intranet"`)
}
