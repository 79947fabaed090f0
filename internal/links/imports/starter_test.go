package imports_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/identity/apikeys"
	"waypost/internal/identity/members"
	"waypost/internal/links/imports"
)

func TestAnImportPausesWhenItsStarterMayNoLongerMakeLinks(t *testing.T) {
	t.Parallel()
	f := start(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	for _, loss := range []string{"demoted", "removed", "key-expired", "key-revoked", "key-held", "key-orphaned"} {
		admin := f.Invite(owner, access.Admin)
		people, err := f.Members.List(owner)
		require.NoError(t, err)
		member := people[slices.IndexFunc(people, func(m members.Member) bool { return m.UserID == admin.UserID })].ID
		key, secret, err := f.Keys.Create(admin, apikeys.Input{
			Name: "Key", Scopes: access.Member.Scopes(), ExpiresAt: new(f.Now().Add(time.Minute)),
		})
		require.NoError(t, err)
		program, err := f.Keys.Authenticate(t.Context(), secret)
		require.NoError(t, err)
		var starter context.Context = admin
		if loss != "demoted" && loss != "removed" {
			starter = access.As(t.Context(), program)
		}
		ready := f.preview(starter, numbered(loss, 2))
		_, err = f.Imports.Start(starter, ready.ID, nil, nil)
		require.NoError(t, err)

		switch loss {
		case "demoted":
			err = f.Members.SetRole(owner, member, access.Viewer)
		case "key-expired":
			f.Advance(time.Minute)
		case "key-revoked":
			err = f.Keys.Revoke(owner, key.ID)
		case "key-held":
			f.Count(`INSERT INTO held_credentials VALUES ($1, 'key', $2) RETURNING 1`, key.ID, owner.TenantID)
		default:
			err = f.Members.Remove(owner, member)
		}
		require.NoError(t, err)
		paused := f.work(owner, ready.ID)
		require.Equal(t, []any{imports.Paused, 0}, []any{paused.State, paused.Progress.Created}, loss)
		require.Contains(t, paused.Message, "no longer has access")
		require.Equal(t, 2, f.run(owner, paused, false).Progress.Created, "someone else resumes it")
	}
}
