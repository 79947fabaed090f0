package outbound

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"code.dny.dev/ssrf"
)

// ErrRefused means that a host is at an address that is neither public nor allowed.
var ErrRefused = errors.New("the address is not a public one")

// Networks is a setting: CIDRs or single addresses, with commas.
type Networks []netip.Prefix

// UnmarshalText names the item that is neither.
func (n *Networks) UnmarshalText(text []byte) error {
	*n = nil
	for item := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		network, err := netip.ParsePrefix(item)
		if err != nil {
			addr, err := netip.ParseAddr(item)
			if err != nil {
				return fmt.Errorf("%q is neither an IP address nor a CIDR such as 10.0.0.0/8", item)
			}
			network = netip.PrefixFrom(addr, addr.BitLen())
		}
		*n = append(*n, network.Masked())
	}
	return nil
}

// Azure serves its virtual machines' configuration from this address, outside every reserved range.
var azureHost = netip.MustParsePrefix("168.63.129.16/32")

type guard struct {
	allowed Networks
	public  *ssrf.Guardian
}

func newGuard(allowed Networks) guard {
	return guard{allowed, ssrf.New(ssrf.WithDeniedV4Prefixes(azureHost))}
}

func (g guard) permits(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	return slices.ContainsFunc(g.allowed, func(network netip.Prefix) bool { return network.Contains(addr) }) ||
		addr.IsValid() && g.public.SafeAddr(addr) == nil
}

func (g guard) control(_, address string, _ syscall.RawConn) error {
	if peer, err := netip.ParseAddrPort(address); err != nil || !g.permits(peer.Addr()) {
		return ErrRefused
	}
	return nil
}
