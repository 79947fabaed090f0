package domains

import (
	"net/netip"
	"regexp"
	"strings"

	"golang.org/x/net/idna"

	"waypost/internal/core/dnscheck"
	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
)

// maxHostname leaves room for the names of the records beneath it.
const maxHostname = 253 - len("_acme-challenge.")

var hostnameSyntax = regexp.MustCompile(`^(?:[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?(?:\.|$))+$`)

// readHost returns the host in what someone pasted, as a browser would read it.
func readHost(pasted string) (string, bool) {
	if pasted = strings.TrimSpace(pasted); !strings.Contains(pasted, "://") {
		pasted = "https://" + pasted
	}
	parsed, err := destination.Parse(pasted)
	return parsed.Host, err == nil
}

// ParseHostname returns a name that someone could own, in lower-case ASCII.
func ParseHostname(pasted string) (string, error) {
	host, ok := readHost(pasted)
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return "", fault.At("hostname", fault.InvalidInput, "That is an address. Enter a name, such as go.example.com.")
	}
	if !ok || len(host) > maxHostname || !hostnameSyntax.MatchString(host) {
		return "", fault.At("hostname", fault.InvalidInput, "Enter a hostname, such as go.example.com.")
	}
	if dnscheck.Zone(host) == "" {
		return "", fault.At("hostname", fault.InvalidInput, "Nobody can own %s itself. Enter a name beneath it.", host)
	}
	return host, nil
}

// DisplayName writes a hostname in its own script.
func DisplayName(hostname string) string {
	if unicode, err := idna.Display.ToUnicode(hostname); err == nil {
		return unicode
	}
	return hostname
}
