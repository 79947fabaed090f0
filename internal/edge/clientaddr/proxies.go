// Package clientaddr owns who a request came from: which proxies are believed,
// and what their headers say about the visitor's address and country.
package clientaddr

import (
	"fmt"
	"net/netip"
	"strings"
	"unicode"
)

// Proxies is the set of networks whose headers are believed. The zero value
// trusts none.
type Proxies struct {
	networks []netip.Prefix
}

// UnmarshalText reads comma-separated CIDRs or single addresses, or "none".
func (p *Proxies) UnmarshalText(text []byte) error {
	if strings.EqualFold(strings.TrimSpace(string(text)), "none") {
		p.networks = nil
		return nil
	}
	var networks []netip.Prefix
	for item := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		network, err := netip.ParsePrefix(item)
		if err != nil {
			addr, err := netip.ParseAddr(item)
			if err != nil {
				return fmt.Errorf(
					"trusted proxy %q is neither an IP address nor a CIDR such as 10.0.0.0/8; for no proxy, say none",
					item)
			}
			network = netip.PrefixFrom(addr, addr.BitLen())
		}
		if network.Addr().Is4In6() && network.Bits() >= 96 {
			network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
		}
		networks = append(networks, network.Masked())
	}
	p.networks = networks
	return nil
}

// Networks returns the set, which the caller must not modify.
func (p Proxies) Networks() []netip.Prefix { return p.networks }

// Trusts reports whether addr is one of the proxies.
func (p Proxies) Trusts(addr netip.Addr) bool {
	addr = plain(addr)
	for _, network := range p.networks {
		if network.Contains(addr) {
			return true
		}
	}
	return false
}

// plain gives each address one spelling.
func plain(addr netip.Addr) netip.Addr {
	return addr.Unmap().WithZone("")
}
