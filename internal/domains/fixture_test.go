package domains_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/domains"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

const (
	host   = "go.acme.example"
	target = "edge.wp.example"
)

type fixture struct {
	*apptest.Fixture
	t *testing.T
}

func newFixture(t *testing.T, settings ...string) fixture {
	t.Helper()
	return fixture{apptest.New(t,
		append(settings, "PRICE_PER_LINK=0", "DOMAIN_TARGET="+target, "DOMAIN_ADDRESSES=192.0.2.1,2001:db8::1")...), t}
}

func codeOf(_ any, err error) fault.Code { return fault.CodeOf(err) }

func (f fixture) add(owner context.Context, hostname string) domains.Domain {
	f.t.Helper()
	added, err := f.Domains.Add(owner, hostname, false)
	require.NoError(f.t, err)
	return added
}

func (f fixture) verify(owner context.Context, d domains.Domain) domains.Domain {
	f.t.Helper()
	checked, err := f.Domains.Verify(owner, d.ID)
	require.NoError(f.t, err)
	return checked
}

// prove adds a domain, and sets its TXT record alone.
func (f fixture) prove(owner context.Context, hostname string) domains.Domain {
	f.t.Helper()
	added := f.add(owner, hostname)
	f.DNS.Set(added.Records[0].Name, "TXT", added.Records[0].Value)
	checked := f.verify(owner, added)
	require.NotNil(f.t, checked.VerifiedAt)
	return checked
}

func (f fixture) create(owner context.Context, hostname, alias string) (links.Result, error) {
	return f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: "shop.example"}, Domain: hostname, Alias: alias,
	})
}

// projected reads the host's record from Redis.
func (f fixture) projected() (record projection.Host) {
	f.t.Helper()
	raw, err := projection.Redis(f.Redis).
		Get(f.t.Context(), projection.HostKey(projection.KindHost, host).RedisName()).Bytes()
	require.NoError(f.t, err)
	require.NoError(f.t, record.Decode(raw))
	return record
}
