package certificates_test

import (
	"strings"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"

	"waypost/internal/domains/certificates"
	"waypost/internal/local/localstack"
	"waypost/internal/testkit/testenv"
)

func TestTheDelegatedZoneEarnsACertificateBeforeTrafficMoves(t *testing.T) {
	t.Parallel()
	const zone = "acme.wp.example"
	addr := localstack.Addr(localstack.Loopback, testenv.FreePort(t))
	f := newManaged(t, "ACME_ZONE=Acme.wp.example.", "ACME_ZONE_SERVER=app.example", "ACME_ZONE_ADDR="+addr)
	stop, err := f.Certificates.ServeZone(t.Context())
	require.NoError(t, err)
	defer stop()

	target := f.Certificates.Settings.DelegationTarget(f.domainID)
	f.dns.Set(host, "A")
	f.dns.Set("_acme-challenge."+host, "CNAME", target)
	f.dns.Delegate(zone, addr)
	f.want(host, true)
	status := f.work(host)
	require.Equal(t, certificates.Active, status.State, status.Problem)
	f.trusted()

	for _, network := range []string{"udp", "tcp"} {
		for _, c := range []struct {
			name          string
			kind          uint16
			code, answers int
		}{
			{strings.ToUpper(zone), dns.TypeSOA, dns.RcodeSuccess, 1},
			{zone, dns.TypeNS, dns.RcodeSuccess, 1},
			{target, dns.TypeTXT, dns.RcodeSuccess, 0},
			{target, dns.TypeCAA, dns.RcodeSuccess, 0},
			{"nobody." + zone, dns.TypeTXT, dns.RcodeSuccess, 0},
			{host, dns.TypeA, dns.RcodeRefused, 0},
		} {
			reply, _, err := (&dns.Client{Net: network}).Exchange(new(dns.Msg).SetQuestion(dns.Fqdn(c.name), c.kind),
				addr)
			require.NoError(t, err)
			require.Equal(t, c.code, reply.Rcode, c.name)
			require.Equal(t, c.code == dns.RcodeSuccess, reply.Authoritative, c.name)
			require.Len(t, reply.Answer, c.answers, c.name)
		}
	}
}
