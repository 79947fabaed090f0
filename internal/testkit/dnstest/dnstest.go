// Package dnstest owns a DNS server on loopback that stands in for a resolver in tests.
package dnstest

import (
	"net"
	"strconv"
	"sync"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"
)

const (
	maxAliases   = 8
	portAttempts = 20
)

// Server answers from the records that a test sets.
type Server struct {
	// Addr is the host and port, for both UDP and TCP.
	Addr string

	t         testing.TB
	mutex     sync.Mutex
	records   map[string]map[uint16][]dns.RR
	delegated map[string]string
	failing   bool
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	stream, packets := listen(t)
	s := &Server{
		Addr: stream.Addr().String(), t: t, records: map[string]map[uint16][]dns.RR{}, delegated: map[string]string{},
	}
	for _, server := range []*dns.Server{{Listener: stream}, {PacketConn: packets}} {
		started := make(chan struct{})
		server.Handler, server.NotifyStartedFunc = dns.HandlerFunc(s.serve), func() { close(started) }
		go func() { _ = server.ActivateAndServe() }()
		<-started
		t.Cleanup(func() { _ = server.Shutdown() })
	}
	return s
}

// A port that is free for TCP may be taken for UDP.
func listen(t testing.TB) (net.Listener, net.PacketConn) {
	t.Helper()
	var config net.ListenConfig
	for attempt := 1; ; attempt++ {
		stream, err := config.Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		packets, err := config.ListenPacket(t.Context(), "udp", stream.Addr().String())
		if err == nil {
			return stream, packets
		}
		_ = stream.Close()
		require.Less(t, attempt, portAttempts, err)
	}
}

// Set replaces a name's records of one type, and without values deletes them. A TXT value is the
// bare text; any other is written as in a zone file, such as `0 issue "letsencrypt.org"`.
func (s *Server) Set(name, recordType string, values ...string) {
	s.t.Helper()
	name = dns.CanonicalName(name)
	kind, known := dns.StringToType[recordType]
	require.True(s.t, known, "no such record type: %s", recordType)
	var records []dns.RR
	for _, value := range values {
		if kind == dns.TypeTXT {
			value = strconv.Quote(value)
		}
		record, err := dns.NewRR(name + " 0 IN " + recordType + " " + value)
		require.NoError(s.t, err)
		records = append(records, record)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.records[name] == nil {
		s.records[name] = map[uint16][]dns.RR{}
	}
	s.records[name][kind] = records
	if len(records) == 0 {
		delete(s.records[name], kind)
	}
}

// Delegate sends questions about a zone on to the server at addr.
func (s *Server) Delegate(zone, addr string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.delegated[dns.CanonicalName(zone)] = addr
}

// Fail makes every answer SERVFAIL, or ends that.
func (s *Server) Fail(failing bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.failing = failing
}

func (s *Server) serve(w dns.ResponseWriter, request *dns.Msg) {
	reply := new(dns.Msg).SetReply(request)
	reply.RecursionAvailable = true
	reply.Answer, reply.Rcode = s.resolve(dns.CanonicalName(request.Question[0].Name), request.Question[0].Qtype)
	if w.LocalAddr().Network() == "udp" {
		size := dns.MinMsgSize
		if options := request.IsEdns0(); options != nil {
			size = int(options.UDPSize())
		}
		reply.Truncate(size)
	}
	_ = w.WriteMsg(reply)
}

func (s *Server) resolve(name string, kind uint16) (answer []dns.RR, code int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.failing {
		return nil, dns.RcodeServerFailure
	}
	for range maxAliases {
		for zone, addr := range s.delegated {
			if dns.IsSubDomain(zone, name) {
				reply, err := dns.Exchange(new(dns.Msg).SetQuestion(name, kind), addr)
				if err != nil {
					return nil, dns.RcodeServerFailure
				}
				return append(answer, reply.Answer...), reply.Rcode
			}
		}
		records := s.records[name]
		if len(records) == 0 {
			return answer, dns.RcodeNameError
		}
		aliases := records[dns.TypeCNAME]
		if len(aliases) == 0 || kind == dns.TypeCNAME {
			return append(answer, records[kind]...), dns.RcodeSuccess
		}
		answer = append(answer, aliases[0])
		name = dns.CanonicalName(dns.Field(aliases[0], 1))
	}
	return nil, dns.RcodeServerFailure
}
