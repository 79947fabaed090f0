package dnscheck

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/miekg/dns"
)

const (
	lookupTimeout = 3 * time.Second
	// headStart is how long a resolver has to itself before the next is asked too.
	headStart = 500 * time.Millisecond
)

// Record is a DNS record. Names are in lower case, with no trailing dot.
type Record struct {
	Type  string `json:"type"`
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Resolver is the host:port of a recursive resolver. Empty is the system's.
type Resolver string

// UnmarshalText supplies the usual port.
func (r *Resolver) UnmarshalText(text []byte) error {
	*r = Resolver(text)
	if _, _, err := net.SplitHostPort(string(text)); err != nil {
		*r = Resolver(net.JoinHostPort(string(text), "53"))
	}
	return nil
}

// ForDialing returns the resolver as a net.Dialer takes it.
func (r Resolver) ForDialing() *net.Resolver {
	if r == "" {
		return net.DefaultResolver
	}
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, string(r))
	}}
}

// Lookup returns the answer section, with any CNAMEs on the way. A name that does not exist has an
// empty one; an error means that nothing is known.
func (r Resolver) Lookup(ctx context.Context, name string, recordType uint16) ([]Record, error) {
	if _, valid := dns.IsDomainName(name); !valid {
		return nil, nil
	}
	servers, err := r.servers("/etc/resolv.conf")
	if err != nil {
		return nil, err
	}
	return askInTurn(ctx, servers, name, recordType)
}

// askInTurn returns the first answer. It fails only if every server does.
func askInTurn(ctx context.Context, servers []string, name string, recordType uint16) ([]Record, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	type result struct {
		records []Record
		err     error
	}
	results := make(chan result, len(servers))
	var failures []error
	for asked := 0; len(failures) < len(servers); {
		var impatience <-chan time.Time
		if asked < len(servers) {
			server := servers[asked]
			go func() {
				records, err := ask(ctx, server, name, recordType)
				results <- result{records, err}
			}()
			asked, impatience = asked+1, time.After(headStart)
		}
		select {
		case <-impatience:
		case got := <-results:
			if got.err == nil {
				return got.records, nil
			}
			failures = append(failures, got.err)
		}
	}
	return nil, errors.Join(failures...)
}

func ask(ctx context.Context, server, name string, recordType uint16) ([]Record, error) {
	question := new(dns.Msg).SetQuestion(dns.Fqdn(name), recordType)
	reply, _, err := new(dns.Client).ExchangeContext(ctx, question, server)
	if reply != nil && reply.Truncated {
		reply, _, err = (&dns.Client{Net: "tcp"}).ExchangeContext(ctx, question, server)
	}
	if err != nil {
		return nil, err
	}
	if reply.Rcode != dns.RcodeSuccess && reply.Rcode != dns.RcodeNameError {
		return nil, fmt.Errorf("the resolver answered %s", dns.RcodeToString[reply.Rcode])
	}
	var records []Record
	for _, answer := range reply.Answer {
		if value, known := valueOf(answer); known {
			records = append(records,
				Record{dns.TypeToString[answer.Header().Rrtype], plain(answer.Header().Name), value})
		}
	}
	return records, nil
}

func (r Resolver) servers(systemFile string) (servers []string, err error) {
	if r != "" {
		return []string{string(r)}, nil
	}
	system, err := dns.ClientConfigFromFile(systemFile)
	if err != nil || len(system.Servers) == 0 {
		return nil, errors.New("the system has no resolver: set WAYPOST_DNS_RESOLVER")
	}
	for _, server := range system.Servers {
		servers = append(servers, net.JoinHostPort(server, system.Port))
	}
	return servers, nil
}

func valueOf(answer dns.RR) (string, bool) {
	switch record := answer.(type) {
	case *dns.A:
		return record.A.String(), true
	case *dns.AAAA:
		return record.AAAA.String(), true
	case *dns.CNAME:
		return plain(record.Target), true
	case *dns.TXT:
		return strings.Join(record.Txt, ""), true
	case *dns.CAA:
		return strings.ToLower(record.Tag) + " " + strings.ToValidUTF8(strings.ReplaceAll(record.Value, "\x00", ""),
			""), true
	default:
		return "", false
	}
}

func plain(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

// Values picks the values of one type.
func Values(records []Record, recordType string) (values []string) {
	for _, record := range records {
		if record.Type == recordType {
			values = append(values, record.Value)
		}
	}
	return values
}
