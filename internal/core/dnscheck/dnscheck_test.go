package dnscheck_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/dnscheck"
	"waypost/internal/testkit/dnstest"
)

func TestCheckSaysWhatIsWrong(t *testing.T) {
	const (
		proof   = "_waypost.go.acme.example TXT proof"
		pointed = "go.acme.example CNAME edge.example"
	)
	want := dnscheck.Wanted{
		Hostname: "go.acme.example", Proof: "proof", Target: "edge.example", Addresses: []string{"192.0.2.1"},
		Authority: "ca.example",
	}
	for name, c := range map[string]struct {
		records []string
		want    []dnscheck.Kind
	}{
		"all set":    {[]string{proof, pointed}, nil},
		"by address": {[]string{proof, "go.acme.example A 192.0.2.1"}, nil},
		"nothing":    {nil, []dnscheck.Kind{dnscheck.ProofMissing, dnscheck.NoRecord}},
		"another proof": {
			[]string{"_waypost.go.acme.example TXT other", pointed}, []dnscheck.Kind{dnscheck.ProofWrong},
		},
		"the old shortener": {
			[]string{proof, "go.acme.example CNAME old.example"}, []dnscheck.Kind{dnscheck.WrongTarget},
		},
		"a stray AAAA": {[]string{
			proof, "go.acme.example A 192.0.2.1", "go.acme.example AAAA 2001:db8::9",
		}, []dnscheck.Kind{dnscheck.StrayAAAA}},
		"CAA above": {
			[]string{proof, pointed, `acme.example CAA 0 issue "other.example"`}, []dnscheck.Kind{dnscheck.CAAForbids},
		},
		"CAA that allows": {[]string{proof, pointed, `acme.example CAA 0 issue "CA.example; account=1"`}, nil},
		"closest CAA wins": {[]string{
			proof, pointed, `edge.example CAA 0 iodef "mailto:a@example.com"`, `acme.example CAA 0 issue ";"`,
		}, nil},
		"both zones doubled": {
			[]string{
				"_waypost.go.acme.example.acme.example TXT proof", "go.acme.example.acme.example CNAME edge.example",
			},
			[]dnscheck.Kind{dnscheck.ZoneDoubled, dnscheck.ZoneDoubled},
		},
	} {
		server := dnstest.Start(t)
		for _, record := range c.records {
			parts := strings.SplitN(record, " ", 3)
			server.Set(parts[0], parts[1], parts[2])
		}
		report := dnscheck.Resolver(server.Addr).Check(t.Context(), want)
		var kinds []dnscheck.Kind
		for _, finding := range report.Findings {
			kinds = append(kinds, finding.Kind)
		}
		require.Equal(t, c.want, kinds, name)
		require.Equal(t, len(c.records) > 0 && c.records[0] == proof, report.Proven, name)
	}
}

func TestAProofIsFoundAmongManyRecords(t *testing.T) {
	server := dnstest.Start(t)
	values := []string{"proof"}
	for letter := 'a'; letter < 'k'; letter++ {
		values = append([]string{strings.Repeat(string(letter), 200)}, values...)
	}
	server.Set("_waypost.acme.example", "TXT", values...)
	require.True(t, dnscheck.Resolver(server.Addr).
		Check(t.Context(), dnscheck.Wanted{Hostname: "acme.example", Proof: "proof"}).Proven)
}
