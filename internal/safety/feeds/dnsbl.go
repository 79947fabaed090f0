package feeds

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"github.com/miekg/dns"
	"golang.org/x/net/publicsuffix"

	"waypost/internal/core/dnscheck"
	"waypost/internal/edge/destination"
)

// blocklist is asked about a registered domain, so a listing condemns every page of a site. Codes
// for a legitimate site that was abused, and for a merely poor reputation, therefore do not count.
type blocklist struct {
	zone     string
	read     answerFormat
	resolver dnscheck.Resolver
	limits   Limits
}

// answerFormat reads one address of an answer. A zero Listing is a code that does not count, and
// valid is false for an error code or an address that the list would never give.
type answerFormat func(address [4]byte) (listing Listing, valid bool)

func (b *blocklist) Name() string   { return DNSBL }
func (b *blocklist) Limits() Limits { return b.limits }

func (b *blocklist) Ask(ctx context.Context, u destination.URL) (Listing, bool, error) {
	domain, ok := registeredDomain(u.Host)
	if !ok {
		return Listing{}, false, nil
	}
	records, err := b.resolver.Lookup(ctx, domain+"."+b.zone, dns.TypeA)
	if err != nil {
		return Listing{}, false, fmt.Errorf("%s: %w", DNSBL, err)
	}
	var worst Listing
	for _, answer := range dnscheck.Values(records, "A") {
		address, err := netip.ParseAddr(answer)
		if err != nil || !address.Is4() {
			return Listing{}, false, fmt.Errorf("%s: the answer is malformed", DNSBL)
		}
		listing, valid := b.read(address.As4())
		if !valid {
			return Listing{}, false, fmt.Errorf(
				"%s: answered %s, which is no verdict (check the key, the quota and the resolver)", DNSBL, answer)
		}
		if listing.Score > worst.Score {
			worst = listing
			worst.Detail = fmt.Sprintf("%s: %s (%s)", domain, listing.Detail, answer)
		}
	}
	return worst, worst.Threat != "", nil
}

func registeredDomain(host string) (string, bool) {
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return "", false
	}
	domain, err := publicsuffix.EffectiveTLDPlusOne(host)
	return domain, err == nil
}

var spamhausCodes = map[byte]Listing{
	4: {Threat: Phishing, Detail: "phishing domain", Score: 90},
	5: {Threat: Malware, Detail: "malware domain", Score: 85},
	6: {Threat: Malware, Detail: "botnet controller", Score: 85},
}

func readSpamhaus(address [4]byte) (Listing, bool) {
	code := address[3]
	return spamhausCodes[code], [3]byte(address[:3]) == [3]byte{127, 0, 1} && code >= 2 && code < 200
}

// SURBL's bits. Another, 128, marks a cracked site.
const (
	surblRefused  = 1
	surblPhishing = 8
	surblMalware  = 16
	surblAbuse    = 64
)

func readSURBL(address [4]byte) (Listing, bool) {
	switch bits := address[3]; {
	case [3]byte(address[:3]) != [3]byte{127, 0, 0} || bits == 0 || bits&surblRefused != 0:
		return Listing{}, false
	case bits&surblPhishing != 0:
		return Listing{Threat: Phishing, Detail: "phishing domain", Score: 90}, true
	case bits&surblMalware != 0:
		return Listing{Threat: Malware, Detail: "malware domain", Score: 85}, true
	case bits&surblAbuse != 0:
		return Listing{Threat: Spam, Detail: "spam domain", Score: 60}, true
	default:
		return Listing{}, true
	}
}
