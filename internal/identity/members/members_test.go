package members_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/identity/apikeys"
	"waypost/internal/identity/members"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/testkit/apptest"
)

func codeOf(_ any, err error) fault.Code { return fault.CodeOf(err) }

func memberID(t *testing.T, f *apptest.Fixture, person apptest.Person) uuid.UUID {
	t.Helper()
	all, err := f.Members.List(person)
	require.NoError(t, err)
	return all[slices.IndexFunc(all, func(m members.Member) bool { return m.UserID == person.UserID })].ID
}

func TestARoleChangeAppliesToTheNextRequest(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	member := f.Invite(owner, access.Member)
	id := memberID(t, f, member)
	f.Link(member, "")

	require.NoError(t, f.Members.SetRole(owner, id, access.Viewer))
	member = f.Again(member, &owner.TenantID)
	require.Equal(t, fault.Forbidden, codeOf(f.Links.Create(member, links.CreateInput{
		Settings: links.Settings{URL: "shop.example"},
	})))
	require.Empty(t, codeOf(f.Links.Count(member, links.Filter{})))

	require.NoError(t, f.Members.Remove(owner, id))
	member = f.Again(member, &owner.TenantID)
	require.Equal(t, fault.Forbidden, codeOf(f.Links.Count(member, links.Filter{})))
	require.Equal(t, fault.Forbidden, codeOf(f.Tenants.Current(member)))
}

func TestTwoOwnersCannotBothLeave(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	first := f.SignUp()
	owners := []apptest.Person{first, f.Invite(first, access.Owner)}
	ids := []uuid.UUID{memberID(t, f, owners[0]), memberID(t, f, owners[1])}
	codes := make([]fault.Code, 2)
	var group sync.WaitGroup
	group.Go(func() { codes[0] = fault.CodeOf(f.Members.Remove(owners[0], ids[0])) })
	group.Go(func() { codes[1] = fault.CodeOf(f.Members.SetRole(owners[1], ids[1], access.Admin)) })
	group.Wait()
	require.ElementsMatch(t, []fault.Code{"", fault.LastOwner}, codes)
}

func TestNobodyGrantsMoreThanTheyHave(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.SignUp()
	admin := f.Invite(owner, access.Admin)
	require.Equal(t, fault.Forbidden, codeOf(f.Members.Invite(admin, "friend@example.com", access.Owner)))
	require.Equal(t, fault.Forbidden, fault.CodeOf(f.Members.SetRole(admin, memberID(t, f, admin), access.Owner)))
	require.Equal(t, fault.Forbidden, fault.CodeOf(f.Members.Remove(admin, memberID(t, f, owner))))

	mint := func(as context.Context, expiry *time.Time, scopes ...access.Scope) (string, error) {
		_, secret, err := f.Keys.Create(as, apikeys.Input{Name: "Key", Scopes: scopes, ExpiresAt: expiry})
		return secret, err
	}
	require.Equal(t, fault.Forbidden, codeOf(mint(admin, nil, access.OwnershipWrite)))
	require.Equal(t, fault.InvalidInput,
		codeOf(mint(f.Staff(access.Operator), nil, access.Operate, access.EveryTenantScope)))

	expiry := f.Now().Add(time.Hour)
	secret, err := mint(admin, &expiry, access.KeysWrite, access.MembersWrite)
	require.NoError(t, err)
	caller, err := f.Keys.Authenticate(t.Context(), secret)
	require.NoError(t, err)
	key := access.As(t.Context(), caller)
	require.Equal(t, fault.Forbidden, codeOf(mint(key, &expiry, access.LinksRead)))
	require.Equal(t, fault.InvalidInput, codeOf(mint(key, nil, access.KeysWrite)))
	require.Equal(t, fault.Forbidden, codeOf(f.Members.Invite(key, "friend@example.com", access.Viewer)))
}

func TestAKeyEndsWhenRevokedOrExpired(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.SignUp()
	for _, end := range []func(uuid.UUID){
		func(id uuid.UUID) { require.NoError(t, f.Keys.Revoke(owner, id)) },
		func(uuid.UUID) { f.Advance(time.Hour) },
	} {
		row, secret, err := f.Keys.Create(owner, apikeys.Input{
			Name: "Key", Scopes: access.Viewer.Scopes(), ExpiresAt: new(f.Now().Add(time.Hour)),
		})
		require.NoError(t, err)
		require.Empty(t, codeOf(f.Keys.Authenticate(t.Context(), secret)))
		require.NotNil(t, f.Store.Ent.APIKey.GetX(owner, row.ID).LastUsedAt)
		require.Zero(t, f.Count(`SELECT count(*) FROM api_keys k WHERE strpos(k::text, $1) > 0`, secret))
		end(row.ID)
		require.Equal(t, fault.Unauthenticated, codeOf(f.Keys.Authenticate(t.Context(), secret)))
	}
}

func TestAnInvitationIsForOneAddressOnce(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner, guest := f.SignUp(), f.SignUp()
	invite := func() (uuid.UUID, string) {
		row, err := f.Members.Invite(owner, guest.Email, access.Viewer)
		require.NoError(t, err)
		return row.ID, f.MailedToken(guest.Email)
	}
	_, expired := invite()
	f.Advance(8 * 24 * time.Hour)
	require.Equal(t, fault.InvalidToken, codeOf(f.Members.Accept(guest, expired)))
	id, revoked := invite()
	require.NoError(t, f.Members.Revoke(owner, id))
	_, replaced := invite()
	_, current := invite()
	require.Equal(t, fault.InvalidToken, codeOf(f.Members.Accept(f.SignUp(), current)))
	for _, token := range []string{revoked, replaced} {
		require.Equal(t, fault.InvalidToken, codeOf(f.Members.Accept(guest, token)))
	}
	require.Empty(t, codeOf(f.Members.Accept(guest, current)))
	require.Equal(t, fault.InvalidToken, codeOf(f.Members.Accept(guest, current)))
	workspaces, err := f.Members.Workspaces(guest)
	require.NoError(t, err)
	require.Equal(t, []access.Role{access.Owner, access.Viewer}, []access.Role{workspaces[0].Role, workspaces[1].Role})
}

func TestTheAuditLogSaysWhoDidWhatAndCannotBeChanged(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	l := f.Link(owner, "menu")
	require.Empty(t,
		codeOf(f.Links.Update(owner, l.ID,
			links.UpdateInput{Settings: links.Settings{URL: "shop.example/new", Title: new("Menu")}})))
	require.Empty(t, codeOf(f.Abuse.Block(f.Staff(access.Analyst), l.ShortURL, 0, "")))

	first, err := f.Audit.List(owner, paging.Request{First: new(2)})
	require.NoError(t, err)
	block, edit := first.Items[0], first.Items[1]
	require.Equal(t, []any{audit.LinkBlock, audit.Platform, (*string)(nil)},
		[]any{block.Action, block.ActorKind, block.Actor})
	require.Equal(t, []string{"Name of " + owner.Email, "wp.example/menu", "destination, title"},
		[]string{*edit.Actor, *edit.Subject, *edit.Detail})
	rest, err := f.Audit.List(owner, paging.Request{After: new(paging.Cursor(edit.At, edit.ID))})
	require.NoError(t, err)
	require.Len(t, rest.Items, 2)

	for _, statement := range []string{
		`UPDATE audit_events SET detail = ''`, `DELETE FROM audit_events`, `TRUNCATE audit_events CASCADE`,
	} {
		_, err := f.Store.Unscoped.Exec(t.Context(), statement)
		require.ErrorContains(t, err, "not allowed")
	}
}

func TestAKeyThatWritesLinksIsListedAsReadingThemToo(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	row, _, err := f.Keys.Create(f.SignUp(), apikeys.Input{Name: "Key", Scopes: []access.Scope{access.LinksWrite}})
	require.NoError(t, err)
	require.Equal(t, []access.Scope{access.LinksRead, access.LinksWrite}, row.Scopes)
}
