package destination

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	whatwg "github.com/nlnwa/whatwg-url/url"
)

const maxHostBytes = 253

var (
	// Narrower than the standard, which allows punctuation that no resolver
	// serves and that browsers disagree about.
	hostName = regexp.MustCompile(`^[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*$`)

	defaultPorts = map[string]uint64{"http": 80, "https": 443}
)

// parseAuthority returns the host and port as Location spells them, and the
// host as it is compared. bare says that the customer gave no scheme.
func parseAuthority(scheme, typed string, bare bool) (authority, host string, err error) {
	if strings.Contains(typed, "@") {
		if bare {
			return "", "", errNotURL
		}
		return "", "", errCredentials
	}
	name, port := typed, ""
	if colon := strings.LastIndexByte(typed, ':'); colon > strings.LastIndexByte(typed, ']') {
		name, port = typed[:colon], typed[colon+1:]
	}

	authority, ok := browserHost(name)
	host = strings.TrimSuffix(authority, ".")
	switch {
	case name == "", bare && (!ok || !meantAsHost(name, host)):
		return "", "", errNotURL
	case !ok:
		return "", "", errHost
	}

	if port != "" {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return "", "", errPort
		}
		if number != defaultPorts[scheme] {
			authority += ":" + strconv.FormatUint(number, 10)
		}
	}
	return authority, host, nil
}

// knownHosts spares most of a parse, which each new link needs several of. Only a size below 1 fails.
var knownHosts, _ = lru.New[string, string](4096)

// browserHost reads a host as the WHATWG URL standard does.
func browserHost(name string) (string, bool) {
	host, ok := knownHosts.Get(name)
	if ok {
		return host, true
	}
	name = strings.Clone(name) // The whole URL is not worth keeping.
	if host, ok = readHost(name); ok && len(name) <= maxHostBytes {
		knownHosts.Add(name, host)
	}
	return host, ok
}

func readHost(name string) (string, bool) {
	host, ok := whatwgHost(name)
	if !ok {
		return "", false
	}
	// What is screened must be what a browser reads from our own spelling.
	if host != name {
		if again, ok := whatwgHost(host); !ok || again != host {
			return "", false
		}
	}
	if strings.HasPrefix(host, "[") {
		return host, strings.Count(name, "[") == 1 && strings.Count(name, "]") == 1
	}
	labels := strings.TrimSuffix(host, ".")
	return host, len(labels) <= maxHostBytes && hostName.MatchString(labels)
}

func whatwgHost(name string) (string, bool) {
	if name == "" || strings.Contains(name, ":") && (name[0] != '[' || name[len(name)-1] != ']') {
		return "", false
	}
	parsed, err := whatwg.Parse("http://" + name + "/")
	if err != nil {
		return "", false
	}
	return parsed.Hostname(), true
}

// meantAsHost keeps a lone word or a number, such as "sale" or "3.14", from
// being given a scheme.
func meantAsHost(typed, host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return strings.Count(typed, ".") >= 3
	}
	return host == "localhost" || strings.ContainsAny(host, ".[")
}
