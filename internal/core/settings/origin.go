package settings

import (
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/idna"
)

// Origin is a setting that holds a scheme, a host and perhaps a port.
type Origin struct {
	Scheme string
	// Hostname is lower-case ASCII, with no port or trailing dot, and in brackets if it is an IPv6 address.
	Hostname string
	Port     string
}

// UnmarshalText refuses a URL that has anything more.
func (o *Origin) UnmarshalText(text []byte) error {
	parsed, err := url.Parse(strings.TrimSuffix(strings.TrimSpace(string(text)), "/"))
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" ||
		parsed.User != nil || parsed.Path != "" || parsed.RawQuery != "" || parsed.Fragment != "" {
		return fmt.Errorf("%q is not an origin such as https://go.example.com", text)
	}
	*o = Origin{
		Scheme: parsed.Scheme, Hostname: strings.ToLower(strings.TrimSuffix(parsed.Hostname(), ".")),
		Port: parsed.Port(),
	}
	if strings.Contains(o.Hostname, ":") {
		o.Hostname = "[" + o.Hostname + "]"
	} else if o.Hostname, err = idna.ToASCII(o.Hostname); err != nil {
		return fmt.Errorf("%q has no valid hostname: %w", text, err)
	}
	return nil
}

func (o Origin) String() string {
	return strings.TrimSuffix(o.Scheme+"://"+o.Hostname+":"+o.Port, ":")
}
