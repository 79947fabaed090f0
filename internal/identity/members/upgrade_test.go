package members_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/testkit/apptest"
)

func TestAnUpgradeFindsMakersInTheAuditLog(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner, provisioned := f.SignUp(), f.Tenant(0)
	admin := f.Invite(owner, access.Admin)
	makeKey(makeKey(makeKey(admin, t, f, access.Admin), t, f, access.Admin), t, f, access.Viewer)
	makeKey(provisioned, t, f, access.Viewer)
	require.Empty(t, codeOf(f.Members.Invite(admin, "friend@example.com", access.Viewer)))

	migration, err := os.ReadFile("../../../migrations/00023_accepted_work.sql")
	require.NoError(t, err)
	_, backfill, _ := strings.Cut(string(migration), "ALTER TABLE invitations ADD maker_id uuid;")
	backfill, _, _ = strings.Cut(backfill, "ALTER TABLE")
	_, err = f.Store.Unscoped.Exec(t.Context(), `
		UPDATE api_keys SET maker_id = NULL; UPDATE invitations SET maker_id = NULL;`+backfill)
	require.NoError(t, err)
	require.EqualValues(t, 3, f.Count(`SELECT count(*) FROM api_keys WHERE maker_id = $1`, admin.UserID))
	require.EqualValues(t, 2, f.Count(`SELECT count(*) FROM api_keys WHERE maker_id IS NULL`))
	require.EqualValues(t, 1, f.Count(`
		SELECT count(*) FROM invitations WHERE maker_id = $1 AND NOT closed`, admin.UserID))
}
