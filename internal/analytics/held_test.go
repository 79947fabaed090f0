package analytics_test

import (
	"path"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/testkit/apptest"
)

func TestASharedPageIsClosedWhileARestoreHoldsIt(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(0)
	require.NoError(t, f.Analytics.SetShared(owner, nil, true))
	address, err := f.Analytics.ShareAddress(owner, nil)
	require.NoError(t, err)
	_, err = f.Analytics.Shared(t.Context(), path.Base(address))
	require.NoError(t, err)

	_, err = f.Store.Unscoped.Exec(owner, `INSERT INTO held_credentials VALUES ($1, 'share', $1)`, owner.ID)
	require.NoError(t, err)
	_, err = f.Analytics.Shared(t.Context(), path.Base(address))
	require.Equal(t, fault.NotFound, fault.CodeOf(err))
}
