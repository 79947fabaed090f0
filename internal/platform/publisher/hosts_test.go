package publisher_test

import (
	"encoding/pem"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/platform/publisher"
	"waypost/internal/testkit/apptest"
)

const (
	branded        = "go.acme.example"
	recordsPerHost = 3
)

func execute(t *testing.T, f *apptest.Fixture, statement string, args ...any) {
	t.Helper()
	_, err := f.Store.Unscoped.Exec(t.Context(), statement, args...)
	require.NoError(t, err)
}

// addHost stores a tenant's proven domain, and publishes nothing.
func addHost(t *testing.T, f *apptest.Fixture, owner uuid.UUID) publisher.Change {
	t.Helper()
	id, chain := uuid.New(), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("leaf")})
	execute(t, f, `INSERT INTO domains (id, tenant_id, hostname, origin, code_length, created_at, root_url, pages)
		VALUES ($1, $2, $3, '', 7, now(), 'https://acme.example/', '{"expired": {"title": "Over"}}')`, id,
		owner, branded)
	execute(t, f, `INSERT INTO hosts (id, hostname, domain_id, chain, sealed_key) VALUES ($1, $2, $1, $3, 'sealed')`,
		id, branded, string(chain))
	return publisher.Change{Subject: publisher.Host, ID: id}
}

// projectedHost reads one of a hostname's records as a node would. A proven miss is nil.
func projectedHost(t *testing.T, f *apptest.Fixture, kind projection.Kind, hostname string) []byte {
	t.Helper()
	reader, err := projection.NewReader(f.RedisServer.ReadOnlyURL)
	require.NoError(t, err)
	defer func() { _ = reader.Close() }()
	var q projection.Query
	q.SetHost(kind, []byte(hostname))
	entry, err := reader.Get(t.Context(), &q)
	require.NoError(t, err)
	return entry.Record
}

func TestAHostIsPublishedEvenToAFullRedis(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(0).ID
	change := addHost(t, f, owner)
	require.NoError(t, projection.Redis(f.Redis).ConfigSet(t.Context(), "maxmemory", "1").Err())
	require.NoError(t, f.Publisher.Apply(t.Context(), change))

	var host projection.Host
	require.NoError(t, host.Decode(projectedHost(t, f, projection.KindHost, branded)))
	require.Equal(t, projection.Host{
		Version: projection.NewVersion(1, 1), Owner: owner, HasSite: true, HasCertificate: true,
	}, host)
	var site projection.Site
	require.NoError(t, site.Decode(projectedHost(t, f, projection.KindSite, branded)))
	require.Equal(t, "https://acme.example/", string(site.RootURL))
	require.Equal(t, projection.Page{Title: "Over"}, site.Page("expired"))
	var certificate projection.Certificate
	require.NoError(t, certificate.Decode(projectedHost(t, f, projection.KindCertificate, branded)))
	require.Equal(t, projection.Certificate{
		Version: host.Version, SealedKey: []byte("sealed"), Chain: [][]byte{[]byte("leaf")},
	}, certificate)
}

func TestAChangeOfOwnerIsAStopThatCarriesOnlyTheSmallRecord(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	change := addHost(t, f, f.Tenant(0).ID)
	execute(t, f, `UPDATE hosts SET domain_id = NULL, version = 2 WHERE id = $1`, change.ID)
	change.Stop = true
	require.NoError(t, f.Publisher.Apply(t.Context(), change))

	carried := map[any]any{}
	for _, message := range projection.Redis(f.Redis).XRevRangeN(t.Context(), string(projection.Stops),
		"+", "-", 3).Val() {
		carried[message.Values["k"]] = message.Values["r"]
	}
	unowned := projection.Host{Version: projection.NewVersion(1, 2), HasCertificate: true}
	require.Equal(t, map[any]any{
		"h:" + branded: string(unowned.Encode()), "s:" + branded: "", "k:" + branded: "",
	}, carried)
}

func TestHostsAreAllThereBeforeABuildEnds(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(5)
	f.Link(owner, "sale")
	addHost(t, f, owner.ID)
	require.NoError(t, projection.Redis(f.Redis).FlushAll(t.Context()).Err())

	var known, unknown []byte
	require.NoError(t, f.Publisher.Rebuild(t.Context(), func(int) {
		known, unknown = projectedHost(t, f, projection.KindCertificate, branded),
			projectedHost(t, f, projection.KindHost, "other.example")
	}))
	require.NotNil(t, known)
	require.Nil(t, unknown)
}

func TestVerifyRepairsHosts(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	require.NoError(t, f.Publisher.Apply(t.Context(), addHost(t, f, f.Tenant(0).ID)))
	sound := projectedHost(t, f, projection.KindHost, branded)
	projection.Redis(f.Redis).Del(t.Context(), projection.HostKey(projection.KindCertificate, branded).RedisName())
	projection.Redis(f.Redis).
		Set(t.Context(), projection.HostKey(projection.KindHost, branded).RedisName(), "garbage", 0)
	projection.Redis(f.Redis).
		Set(t.Context(), projection.HostKey(projection.KindSite, "other.example").RedisName(), "garbage", 0)

	report, err := f.Publisher.Verify(t.Context())
	require.NoError(t, err)
	require.Equal(t, publisher.Report{Checked: 2 * recordsPerHost, Missing: 1, Wrong: 1, Orphans: 1}, report)
	require.Equal(t, sound, projectedHost(t, f, projection.KindHost, branded))
	require.NotNil(t, projectedHost(t, f, projection.KindCertificate, branded))
}
