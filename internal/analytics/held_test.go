package analytics_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/analytics"
	"waypost/internal/testkit/apptest"
)

func TestASharedPageIsClosedWhileARestoreHoldsIt(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(0)
	token := tokenOf(owner, t, f, analytics.Selection{})
	require.NotNil(t, openPage(t, f, token, ""))
	_, err := f.Store.Unscoped.Exec(owner, `INSERT INTO held_credentials VALUES ($1, 'share', $1)`, owner.ID)
	require.NoError(t, err)
	require.Nil(t, openPage(t, f, token, ""))
}
