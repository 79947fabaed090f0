package clientaddr

import (
	"bytes"
	"net/netip"
	"unsafe"
)

// Client returns the visitor's address: the rightmost untrusted one in the
// X-Forwarded-For lines, or peer if peer is not trusted. Where every hop is
// trusted, or an entry is not an address, it is the last hop that could be
// believed, because anything further left may be the visitor's invention.
func (p Proxies) Client(peer netip.Addr, forwardedFor [][]byte) netip.Addr {
	client := plain(peer)
	if !p.Trusts(client) {
		return client
	}
	for i := len(forwardedFor) - 1; i >= 0; i-- {
		for line := forwardedFor[i]; len(line) > 0; {
			comma := bytes.LastIndexByte(line, ',')
			entry := bytes.Trim(line[comma+1:], " \t\"")
			line = line[:max(comma, 0)]
			if len(entry) == 0 {
				continue
			}
			hop, ok := parseHop(entry)
			if !ok {
				return client
			}
			if client = hop; !p.Trusts(client) {
				return client
			}
		}
	}
	return client
}

// parseHop reads an address with optional brackets, zone and port.
func parseHop(entry []byte) (netip.Addr, bool) {
	if entry[0] == '[' {
		end := bytes.IndexByte(entry, ']')
		if end < 0 {
			return netip.Addr{}, false
		}
		entry = entry[1:end]
	} else if colon := bytes.IndexByte(entry, ':'); colon >= 0 && colon == bytes.LastIndexByte(entry, ':') {
		entry = entry[:colon]
	}
	if zone := bytes.IndexByte(entry, '%'); zone >= 0 {
		entry = entry[:zone]
	}
	// ParseAddr allocates its errors, so common junk like "unknown" stops here.
	if !bytes.ContainsAny(entry, ".:") {
		return netip.Addr{}, false
	}
	// With the zone gone, the address keeps no reference to the borrowed bytes.
	addr, err := netip.ParseAddr(unsafe.String(unsafe.SliceData(entry), len(entry)))
	return addr.Unmap(), err == nil
}
