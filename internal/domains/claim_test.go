package domains_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/dnscheck"
	"waypost/internal/core/fault"
	"waypost/internal/domains"
)

func TestAddTakesWhatPeoplePaste(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(0)
	for pasted, want := range map[string]string{
		"https://Go.Acme.example/": host, " go.acme.example. ": host, "go.acme.example:8443/x?y": host,
		"Bücher.example": "xn--bcher-kva.example",
		"":               "", "192.0.2.7": "", "0x7f.1": "", "[2001:db8::1]": "", "com": "", "co.uk": "",
		"github.io": "",
		"localhost": "", "*.acme.example": "",
		"a b.example": "", "a_b.example": "", "-a.example": "", "a..example": "", "a\x00.example": "",
		"name@acme.example":                  "",
		strings.Repeat("a", 64) + ".example": "", "wp.example": "", "x.WP.example": "", "app.example": "",
	} {
		added, err := f.Domains.Add(owner, pasted, false)
		if want == "" {
			require.Equal(t, fault.InvalidInput, fault.CodeOf(err), pasted)
			continue
		}
		require.NoError(t, err, pasted)
		require.Equal(t, want, added.Hostname)
	}
	require.Equal(t, []dnscheck.Record{{Type: "CNAME", Name: host, Value: target}}, f.add(owner, host).Records[1:])
	require.Equal(t, []dnscheck.Record{
		{Type: "A", Name: "acme.co.uk", Value: "192.0.2.1"}, {Type: "AAAA", Name: "acme.co.uk", Value: "2001:db8::1"},
	},
		f.add(owner, "acme.co.uk").Records[1:])
}

func TestAnUnprovenClaimServesNothingAndBlocksNobody(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	squatter, owner := f.Tenant(0), f.Tenant(0)
	claim := f.add(squatter, host)
	require.Equal(t, fault.DomainNotVerified, codeOf(f.create(squatter, host, "sale")))
	require.Equal(t, fault.DomainNotVerified,
		codeOf(f.Domains.Update(squatter, claim.ID, domains.Edit{IsDefault: new(true)})))
	require.Zero(t, f.Count(`SELECT count(*) FROM hosts WHERE hostname = $1`, host))

	f.prove(owner, host)
	created, err := f.create(owner, "GO.acme.example.", "café")
	require.NoError(t, err)
	require.Equal(t, "https://go.acme.example/caf%C3%A9", created.ShortURL)
	require.Nil(t, f.verify(squatter, claim).VerifiedAt)
	require.Equal(t, fault.DomainNotVerified, codeOf(f.create(squatter, host, "")))
	require.Equal(t, owner.ID, f.projected().Owner)
	require.Empty(t, codeOf(f.create(owner, "", "a-namespace")))
	require.Empty(t, codeOf(f.create(owner, host, "a-namespace")))
}

func TestANamePassesOnWithoutItsCodes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	first, second := f.SignUp(), f.Tenant(0)
	old := f.prove(first, host)
	printed, err := f.create(first, host, "menu")
	require.NoError(t, err)

	taken := f.prove(second, host)
	require.Equal(t, second.ID, f.projected().Owner)
	require.Equal(t, fault.AliasTaken, codeOf(f.create(second, host, "MENU")))
	require.Contains(t, f.Mails(first.Email)[0].Subject, "passed to someone else")
	link, err := f.Links.Get(first, printed.ID)
	require.NoError(t, err)
	require.False(t, link.DomainVerified)

	f.DNS.Set(old.Records[0].Name, "TXT", old.Records[0].Value, taken.Records[0].Value)
	require.Nil(t, f.verify(first, old).VerifiedAt, "a record left behind")

	require.NoError(t, f.Domains.Remove(second, taken.ID))
	require.Equal(t, uuid.Nil, f.projected().Owner)
	require.NoError(t, f.Domains.Remove(first, old.ID))
	require.Equal(t, old.ID, f.prove(first, host).ID)
	require.Equal(t, first.TenantID, f.projected().Owner)
}

func TestAJobVerifiesAndALostProofOnlyWarns(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.SignUp()
	added := f.add(owner, host)
	watch := func() time.Duration {
		again, err := f.Domains.Watch(t.Context(), domains.Verification{DomainID: added.ID})
		require.NoError(t, err)
		return again
	}
	soon := watch()
	f.Advance(time.Hour)
	require.Greater(t, watch(), soon)
	for _, record := range added.Records {
		f.DNS.Set(record.Name, record.Type, record.Value)
	}
	require.Zero(t, watch())
	require.Empty(t, codeOf(f.create(owner, host, "")))

	nextDay := func() (lostAt *time.Time, mails int) {
		f.Advance(25 * time.Hour)
		require.NoError(t, f.Domains.Recheck(t.Context()))
		return f.Store.Ent.Domain.GetX(owner, added.ID).ProofLostAt, len(f.Mails(owner.Email))
	}
	f.DNS.Fail(true)
	lostAt, before := nextDay()
	require.Nil(t, lostAt, "no answer is not an absence")
	f.DNS.Fail(false)
	f.DNS.Set(added.Records[0].Name, "TXT")
	for range 2 {
		lostAt, mails := nextDay()
		require.NotNil(t, lostAt)
		require.Equal(t, before+1, mails)
	}
	require.Equal(t, owner.TenantID, f.projected().Owner)
	require.Nil(t, f.prove(owner, host).ProofLostAt)
}

func TestTheQuotaCountsDomainsThatAreNotRemoved(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "QUOTA_DOMAINS=1")
	owner := f.SignUp()
	first := f.add(owner, host)
	require.Equal(t, first.ID, f.add(owner, host).ID)
	require.Equal(t, fault.QuotaExceeded, codeOf(f.Domains.Add(owner, "two.example", false)))
	require.NoError(t, f.Domains.Remove(owner, first.ID))
	f.add(owner, "two.example")
}

func TestSharedDomainsAreTheOperators(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	operator, tenant := f.Staff(access.Operator), f.Tenant(0)
	require.Equal(t, fault.Forbidden, codeOf(f.Domains.Add(tenant, "short.example", true)))
	added, err := f.Domains.Add(operator, "short.example", true)
	require.NoError(t, err)
	require.Equal(t, fault.NotFound, codeOf(f.Domains.Get(tenant, added.ID)))
	f.DNS.Set(added.Records[0].Name, "TXT", added.Records[0].Value)
	f.verify(operator, added)
	require.Empty(t, codeOf(f.Domains.Update(operator, added.ID, domains.Edit{IsDefault: new(true)})))

	created, err := f.create(tenant, "", "")
	require.NoError(t, err)
	require.Equal(t, "short.example", created.Hostname)
	require.Equal(t, fault.AliasReserved, codeOf(f.create(tenant, "short.example", "login")))
	seen, err := f.Domains.Get(tenant, added.ID)
	require.NoError(t, err)
	require.Empty(t, seen.Records)
	require.Equal(t, fault.Forbidden, codeOf(f.Domains.Update(tenant, added.ID, domains.Edit{CodeLength: new(3)})))
	f.DNS.Set(added.Records[0].Name, "TXT")
	f.verify(operator, added)
	require.Contains(t, f.Mails(operator.Email)[0].Path, "/operator/domains/")
	require.Equal(t, fault.InvalidInput, fault.CodeOf(f.Domains.Remove(operator, f.Domains.Shared().ID)))
}

func TestADeletedTenantGivesItsNamesUp(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(0)
	require.Empty(t,
		codeOf(f.Domains.Update(owner, f.prove(owner, host).ID, domains.Edit{RootURL: new("private.example")})))
	require.NoError(t, f.Domains.Erase(t.Context(), owner.ID))
	require.Equal(t, uuid.Nil, f.projected().Owner)
	require.Zero(t, f.Count(`SELECT count(*) FROM domains WHERE root_url <> ''`))
}
