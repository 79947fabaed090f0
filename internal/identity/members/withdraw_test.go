package members_test

import (
	"context"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/apikeys"
	"waypost/internal/testkit/apptest"
)

// key is an API key, and a context that acts as it did when it was made.
type key struct {
	context.Context //nolint:containedctx // It stands for a caller.
	id              uuid.UUID
	works           func() bool
}

func makeKey(by context.Context, t *testing.T, f *apptest.Fixture, role access.Role) key {
	t.Helper()
	row, secret, err := f.Keys.Create(by, apikeys.Input{Name: string(role) + "'s key", Scopes: role.Scopes()})
	require.NoError(t, err)
	caller, err := f.Keys.Authenticate(t.Context(), secret)
	require.NoError(t, err)
	works := func() bool { return codeOf(f.Keys.Authenticate(t.Context(), secret)) == "" }
	return key{access.As(t.Context(), caller), row.ID, works}
}

func TestWhoeverGoesLeavesNoWayBackIn(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.SignUp()
	others := makeKey(owner, t, f, access.Admin)
	for name, leave := range map[string]func(apptest.Person) error{
		"removed": func(p apptest.Person) error { return f.Members.Remove(owner, memberID(t, f, p)) },
		"left":    func(p apptest.Person) error { return f.Members.Remove(p, memberID(t, f, p)) },
		"deleted": func(p apptest.Person) error { return f.Accounts.Delete(p, apptest.Password) },
		"demoted": func(p apptest.Person) error { return f.Members.SetRole(owner, memberID(t, f, p), access.Viewer) },
	} {
		admin := f.Invite(owner, access.Admin)
		own := makeKey(admin, t, f, access.Admin)
		child, reader := makeKey(own, t, f, access.Member), makeKey(admin, t, f, access.Viewer)
		var tokens []string
		for _, by := range []context.Context{admin, own} {
			alias := uuid.NewString() + "@example.com"
			require.Empty(t, codeOf(f.Members.Invite(by, alias, access.Viewer)))
			tokens = append(tokens, f.MailedToken(alias))
		}
		mails := len(f.Mails(owner.Email))

		require.NoError(t, leave(admin), name)
		require.Equal(t, []bool{false, false, name == "demoted", true},
			[]bool{own.works(), child.works(), reader.works(), others.works()}, name)
		for _, token := range tokens {
			require.Equal(t, fault.InvalidToken, codeOf(f.Members.Find(t.Context(), token)), name)
		}
		require.Len(t, f.Mails(owner.Email), mails+1)
		require.Contains(t, f.Mails(owner.Email)[0].Paragraphs[0], "“admin's key”, “member's key”")

		// These requests were let in just before.
		for _, late := range []context.Context{admin, own} {
			_, _, err := f.Keys.Create(late, apikeys.Input{Name: "Late", Scopes: access.Viewer.Scopes()})
			require.Equal(t, fault.Forbidden, fault.CodeOf(err), name)
			require.Equal(t, fault.Forbidden, codeOf(f.Members.Invite(late, "late@example.com", access.Viewer)), name)
		}
	}
}

func TestAnOperatorWhoIsAnAdminTakesKeysOver(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.SignUp()
	leaver, heir := f.Invite(owner, access.Admin), f.Invite(owner, access.Admin)
	require.NoError(t, f.Accounts.SetPlatformRole(f.Platform, heir.Email, access.Operator))
	kept := makeKey(leaver, t, f, access.Admin)

	require.NoError(t, f.Members.Remove(f.Again(heir, &heir.TenantID), memberID(t, f, leaver), kept.id))
	require.True(t, kept.works())
}

func TestAnAdminTakesKeysOver(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.SignUp()
	leaver, heir := f.Invite(owner, access.Admin), f.Invite(owner, access.Admin)
	kept, dropped := makeKey(leaver, t, f, access.Admin), makeKey(leaver, t, f, access.Member)
	id := memberID(t, f, leaver)

	require.Equal(t, fault.InvalidInput, fault.CodeOf(f.Members.Remove(leaver, id, kept.id)))
	require.Equal(t, fault.InvalidInput, fault.CodeOf(f.Members.Remove(kept, id, kept.id)), "nor by their own key")
	for _, strange := range []key{makeKey(owner, t, f, access.Owner), makeKey(f.SignUp(), t, f, access.Viewer)} {
		require.Equal(t, fault.NotFound, fault.CodeOf(f.Members.Remove(heir, id, kept.id, strange.id)))
	}
	require.True(t, dropped.works(), "a refused removal revokes nothing")

	require.NoError(t, f.Members.Remove(heir, id, kept.id))
	require.Equal(t, []bool{true, false}, []bool{kept.works(), dropped.works()})
	require.NoError(t, f.Members.SetRole(owner, memberID(t, f, heir), access.Member, kept.id))
	require.True(t, kept.works())
	require.EqualValues(t, 2, f.Count(`SELECT count(*) FROM audit_events WHERE action = 'key.take_over'`))

	require.NoError(t, f.Members.Remove(f.Invite(owner, access.Owner), memberID(t, f, owner)))
	require.False(t, kept.works(), "it rests on whoever took it over")
}
