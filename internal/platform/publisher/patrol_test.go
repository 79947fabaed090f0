package publisher_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/testkit/apptest"
)

func TestKeysDeletedByHandComeBackAndALaterRecordStays(t *testing.T) {
	t.Parallel()
	f, ctx := apptest.New(t), t.Context()
	owner := f.Tenant(10)
	f.Link(owner, "later")
	f.Link(owner, "sale")
	_, err := f.Store.Unscoped.Exec(ctx, `UPDATE tenants SET suspended_at = now(), version = 2 WHERE id = $1`, owner.ID)
	require.NoError(t, err)
	// As when Postgres has been restored to before a block.
	later, err := f.Projected("later")
	require.NoError(t, err)
	later.Version, later.State = later.Version+1, projection.Blocked
	require.NoError(t, projection.Redis(f.Redis).Set(ctx, projection.LinkKey(apptest.Host, "later", true).RedisName(),
		later.Encode(), 0).Err())
	lost := []string{
		projection.LinkKey(apptest.Host, "sale", true).RedisName(), projection.TenantKey(owner.ID).RedisName(),
		projection.HostKey(projection.KindHost, apptest.Host).RedisName(),
	}
	require.NoError(t, projection.Redis(f.Redis).Del(ctx, lost...).Err())

	startSync(t, f)
	eventually(t, "mended", func() bool {
		return projection.Redis(f.Redis).Exists(ctx, lost...).Val() == int64(len(lost))
	})
	require.True(t, isProjected(f, "later", projection.Blocked)())
}

func TestABuildAfterEvictionsGivesEveryTenantARecord(t *testing.T) {
	t.Parallel()
	f, ctx := apptest.New(t), t.Context()
	owner := f.Tenant(10)
	f.Link(owner, "sale")
	require.NoError(t, projection.Redis(f.Redis).ConfigSet(ctx, "maxmemory-policy", "allkeys-lru").Err())
	require.NoError(t, projection.Redis(f.Redis).ConfigSet(ctx, "maxmemory", "1").Err())
	require.ErrorIs(t, f.Publisher.Complete(ctx), projection.ErrEvicted)

	require.NoError(t, projection.Redis(f.Redis).ConfigSet(ctx, "maxmemory", "0").Err())
	require.NoError(t, f.Publisher.Complete(ctx))
	require.True(t, isProjected(f, "sale", projection.Live)())
	require.EqualValues(t, 1, projection.Redis(f.Redis).Exists(ctx, projection.TenantKey(owner.ID).RedisName()).Val())
	_, err := f.Projected("never")
	require.NoError(t, err)
}
