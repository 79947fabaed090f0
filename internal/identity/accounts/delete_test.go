package accounts_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/edge/projection"
	"waypost/internal/identity/apikeys"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

// tablesHolding searches every row of every table.
func tablesHolding(t *testing.T, f *apptest.Fixture, text string) (holding []string) {
	t.Helper()
	rows, err := f.Store.Unscoped.Query(t.Context(), `
		SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`)
	require.NoError(t, err)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	for _, table := range tables {
		if f.Count(`SELECT count(*) FROM `+table+` t WHERE strpos(t::text, $1) > 0`, text) > 0 {
			holding = append(holding, table)
		}
	}
	return holding
}

func TestDeletingAnAccountErasesItAndItsOwnWorkspace(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	person := f.SignUp()
	require.NoError(t, f.Tenants.Rename(person, "private name"))
	for _, alias := range []string{"kept", "binned"} {
		created, err := f.Links.Create(person, links.CreateInput{
			Settings: links.Settings{URL: "https://private.example/", Title: new("private title")}, Alias: alias,
		})
		require.NoError(t, err)
		if alias == "binned" {
			refused(t, "")(f.Links.Delete(person, created.ID))
		}
	}
	_, key, err := f.Keys.Create(person, apikeys.Input{Name: "private key", Scopes: access.Viewer.Scopes()})
	require.NoError(t, err)
	refused(t, "")(f.Members.Invite(person, "private@example.com", access.Member))

	require.Equal(t, fault.InvalidCredentials, fault.CodeOf(f.Accounts.Delete(person, "a wrong password")))
	require.NoError(t, f.Accounts.Delete(person, apptest.Password))
	require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM river_job WHERE kind = 'erase_tenant'`))
	require.NoError(t, f.Links.Erase(t.Context(), person.TenantID))
	require.NoError(t, f.Audit.Erase(t.Context(), person.TenantID))

	require.Empty(t, tablesHolding(t, f, "private"))
	require.Empty(t, tablesHolding(t, f, person.Email))
	refused(t, fault.Unauthenticated)(f.Keys.Authenticate(t.Context(), key))
	refused(t, fault.Unauthenticated)(f.Sessions.Authenticate(t.Context(), person.AccessToken, nil))
	refused(t, fault.AliasTaken)(f.Links.Create(f.SignUp(), links.CreateInput{
		Settings: links.Settings{URL: "shop.example"}, Alias: "kept",
	}))

	rows, err := projection.Source{DB: f.Store.Unscoped}.Tenants(t.Context(), person.TenantID)
	require.NoError(t, err)
	var record projection.Record
	require.NoError(t, record.Decode(rows[0].Record))
	require.Equal(t, projection.Deleted, record.State)
}

func TestASharedWorkspaceOutlivesAMemberButNotItsLastOwner(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	member := f.Invite(owner, access.Member)
	f.Link(member, "menu")
	require.Equal(t, fault.LastOwner, fault.CodeOf(f.Accounts.Delete(owner, apptest.Password)))

	require.NoError(t, f.Accounts.Delete(member, apptest.Password))
	require.Empty(t, tablesHolding(t, f, member.Email))
	page, err := f.Audit.List(owner, paging.Request{})
	require.NoError(t, err)
	created := page.Items[1]
	require.Equal(t, "wp.example/menu", *created.Subject)
	require.Nil(t, created.Actor)
}
