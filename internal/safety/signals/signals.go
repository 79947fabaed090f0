// Package signals owns what is suspicious about a destination on its face. A signal is a reason for
// an analyst to look, never for a block.
package signals

import (
	"net/netip"
	"strings"

	"waypost/internal/edge/destination"
)

// The signals' names, which are stored.
const (
	LookAlike   = "look-alike"
	BareAddress = "bare address"
	Shortener   = "shortener"
)

// Signal is one cause for suspicion.
type Signal struct {
	Name string
	// Detail is a sentence for an analyst. It does not repeat the host.
	Detail string
	// Grave means that an innocent explanation is unlikely.
	Grave bool
}

// Shorteners that anyone can use. A site's own, such as youtu.be, hides nothing.
var shorteners = setOf(strings.Fields(`adf.ly bit.do bit.ly bitly.com bl.ink buff.ly clck.ru cutt.ly dub.sh
	goo.gl goo.su is.gd j.mp lnkd.in ouo.io ow.ly qrco.de rb.gy rebrand.ly s.id short.gy shorte.st shorturl.at
	t.co t.ly tiny.cc tiny.one tinyurl.com u.to v.gd`))

// Of returns a destination's signals, which are usually none.
func Of(u destination.URL) []Signal {
	if isAddress(u.Host) {
		return []Signal{{Name: BareAddress, Detail: "The host is an IP address, not a name."}}
	}
	if shorteners[strings.TrimPrefix(u.Host, "www.")] {
		return []Signal{{Name: Shortener, Detail: "The destination is another short link, which hides where it leads."}}
	}
	if signal, found := lookAlike(u.Host); found {
		return []Signal{signal}
	}
	return nil
}

func isAddress(host string) bool {
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil
}

func setOf(words []string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}
