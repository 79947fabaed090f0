package certificates

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/miekg/dns"
)

const (
	// Answers are hardly cached, so that one order's never stands in for the next's.
	answerTTL     = 1
	zoneTTL       = 3600
	lookupTimeout = 2 * time.Second
	// maxLookups keeps a flood of questions from taking the API's connections to Postgres.
	maxLookups = 2
	udpSize    = 1232
)

// zone is the authoritative server for WAYPOST_ACME_ZONE.
type zone struct {
	*Service
	apex    string
	lookups chan struct{}
}

// ServeZone answers for the delegated zone, if there is one, until stop is called.
func (s *Service) ServeZone(ctx context.Context) (stop func(), err error) {
	if s.Settings.Zone == "" {
		return func() {}, nil
	}
	var config net.ListenConfig
	stream, err := config.Listen(ctx, "tcp", s.Settings.ZoneAddr)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_ACME_ZONE_ADDR: %w", err)
	}
	packets, err := config.ListenPacket(ctx, "udp", stream.Addr().String())
	if err != nil {
		_ = stream.Close()
		return nil, fmt.Errorf("WAYPOST_ACME_ZONE_ADDR: %w", err)
	}
	z := &zone{Service: s, apex: dns.CanonicalName(s.Settings.Zone), lookups: make(chan struct{}, maxLookups)}
	handler := dns.HandlerFunc(func(w dns.ResponseWriter, request *dns.Msg) { _ = w.WriteMsg(z.answer(ctx, request)) })
	for _, server := range []*dns.Server{
		{Listener: stream, Handler: handler}, {PacketConn: packets, Handler: handler},
	} {
		go func() { _ = server.ActivateAndServe() }() // It returns when its socket is closed.
	}
	return func() { _, _ = stream.Close(), packets.Close() }, nil
}

// answer says that every name in the zone exists, so that a resolver caches no NXDOMAIN for one.
func (z *zone) answer(ctx context.Context, request *dns.Msg) *dns.Msg {
	reply := new(dns.Msg).SetReply(request)
	reply.Compress = true
	if request.IsEdns0() != nil {
		reply.SetEdns0(udpSize, false)
	}
	if len(request.Question) != 1 || request.Opcode != dns.OpcodeQuery ||
		!dns.IsSubDomain(z.apex, request.Question[0].Name) {
		return reply.SetRcode(request, dns.RcodeRefused)
	}
	question := request.Question[0]
	name := dns.CanonicalName(question.Name)
	header := dns.RR_Header{Name: question.Name, Rrtype: question.Qtype, Class: dns.ClassINET, Ttl: answerTTL}
	reply.Authoritative = true
	switch {
	case name == z.apex && question.Qtype == dns.TypeSOA:
		reply.Answer = []dns.RR{z.startOfAuthority()}
	case name == z.apex && question.Qtype == dns.TypeNS:
		header.Ttl = zoneTTL
		reply.Answer = []dns.RR{&dns.NS{Hdr: header, Ns: dns.CanonicalName(z.Settings.ZoneServer)}}
	case question.Qtype == dns.TypeTXT:
		text, err := z.challengeAt(ctx, strings.TrimSuffix(name, "."+z.apex))
		if err != nil {
			return reply.SetRcode(request, dns.RcodeServerFailure)
		}
		if text != "" {
			reply.Answer = []dns.RR{&dns.TXT{Hdr: header, Txt: []string{text}}}
		}
	}
	if len(reply.Answer) == 0 {
		reply.Ns = []dns.RR{z.startOfAuthority()}
	}
	return reply
}

func (z *zone) challengeAt(ctx context.Context, label string) (text string, err error) {
	domainID, err := uuid.Parse(label)
	if err != nil {
		return "", nil //nolint:nilerr // No domain has such a name.
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	select {
	case z.lookups <- struct{}{}:
		defer func() { <-z.lookups }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	err = z.store.QueryRow(ctx, `
		SELECT coalesce(dns_answer, '') FROM certificates JOIN hosts USING (hostname) WHERE domain_id = $1`,
		domainID).Scan(&text)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return text, err
}

func (z *zone) startOfAuthority() dns.RR {
	return &dns.SOA{
		Hdr: dns.RR_Header{Name: z.apex, Rrtype: dns.TypeSOA, Class: dns.ClassINET, Ttl: answerTTL},
		Ns:  dns.CanonicalName(z.Settings.ZoneServer), Mbox: "hostmaster." + z.apex,
		Serial: 1, Refresh: zoneTTL, Retry: zoneTTL, Expire: 24 * zoneTTL, Minttl: answerTTL,
	}
}
