package domains_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/domains"
	"waypost/internal/links"
)

func TestAppLinksNeedATrustedWorkspacesOwnDomainAndAListedScheme(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(0)
	d := f.prove(owner, host)
	create := func(domain, url string) fault.Code {
		return codeOf(f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: url}, Domain: domain}))
	}
	accepted := codeOf(nil, nil)
	require.NoError(t, f.Abuse.SetTrust(f.Platform, owner.ID, new(false)))
	require.Equal(t, fault.InvalidURL, create(host, "tel:+233"))
	require.NoError(t, f.Abuse.SetTrust(f.Platform, owner.ID, new(true)))
	require.Equal(t, []fault.Code{accepted, fault.InvalidURL, fault.InvalidURL},
		[]fault.Code{create(host, "tel:+233"), create("wp.example", "tel:+233"), create(host, "myshop://1")})

	require.Equal(t, fault.InvalidInput, codeOf(f.Domains.Update(owner, d.ID,
		domains.Edit{AppSchemes: []string{"data"}})))
	_, err := f.Domains.Update(owner, d.ID, domains.Edit{AppSchemes: []string{"MyShop://", "intent"}})
	require.NoError(t, err)
	f.BlockHost("bad.example")
	for url, want := range map[string]fault.Code{
		"myshop://1": accepted, "intent://good.example/#Intent;scheme=https;end": accepted,
		"intent://1#Intent;scheme=other;end":            fault.InvalidURL,
		"intent://bad.example/#Intent;scheme=https;end": fault.DestinationRefused,
		"myshop://open?to=https%3A%2F%2Fbad.example":    fault.DestinationRefused,
	} {
		require.Equal(t, want, create(host, url), url)
	}
	require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM destinations WHERE location = 'https://good.example/'`))
}
