package clientaddr

import (
	"net/netip"
	"time"
)

// Clouds and overlay networks use the carriers' range as a private one.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// Overlooks reports whether a peer that sent X-Forwarded-For is likely to be a proxy that the operator has not
// named. A public one is more likely a visitor's own.
func (p Proxies) Overlooks(peer netip.Addr) bool {
	peer = plain(peer)
	private := peer.IsPrivate() || peer.IsLoopback() || peer.IsLinkLocalUnicast() || sharedSpace.Contains(peer)
	return private && !p.Trusts(peer)
}

// Sighting is a request from a proxy that was not believed.
type Sighting struct {
	Peer netip.Addr `json:"peer"`
	At   time.Time  `json:"at"`
}
