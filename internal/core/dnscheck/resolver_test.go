package dnscheck

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"

	"waypost/internal/testkit/dnstest"
)

func TestEachOfTheSystemsResolversIsListed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "resolv.conf")
	require.NoError(t, os.WriteFile(file, []byte("nameserver 192.0.2.1\nnameserver 2001:db8::1\n"), 0o600))
	servers, err := Resolver("").servers(file)
	require.NoError(t, err)
	require.Equal(t, []string{"192.0.2.1:53", "[2001:db8::1]:53"}, servers)
}

func TestALaterResolverAnswersForASilentOrFailingOne(t *testing.T) {
	silent, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = silent.Close() }()
	failing, sound := dnstest.Start(t), dnstest.Start(t)
	failing.Fail(true)
	sound.Set("acme.example", "TXT", "proof")

	records, err := askInTurn(t.Context(), []string{silent.LocalAddr().String(), failing.Addr, sound.Addr},
		"acme.example", dns.TypeTXT)
	require.NoError(t, err)
	require.Equal(t, []string{"proof"}, Values(records, "TXT"))
	_, err = askInTurn(t.Context(), []string{failing.Addr, failing.Addr}, "acme.example", dns.TypeTXT)
	require.ErrorContains(t, err, "SERVFAIL")
}
