package store_test

import (
	"context"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
	"waypost/migrations"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// ofNoTenant are the tables that need no policy. A new table must either have one, or be listed here with its reason.
var ofNoTenant = []string{
	// A person's, who may belong to many tenants.
	"users", "sessions", "passkeys", "two_step_resets", "mail_tokens", "sign_up_credits", "spent_challenges",
	// The one namespace of codes and hostnames, and the certificates of those names.
	"reservations", "hosts", "certificates", "acme_accounts",
	// What screening knows of the web, and what a payment provider says before its top-up is known.
	"list_entries", "list_syncs", "unswept_entries", "feed_calls", "waves", "payment_claims",
	// Counts and offsets of the click pipeline.
	"click_segments", "uncounted_batches", "cdn_lines", "served_tallies", "click_reconciliations", "erased_clicks",
	"click_store", "staged_clicks", "link_moves",
	// The installation's own state.
	"installation", "journal", "journal_queue", "journal_own_changes", "nodes", "unbelieved_proxies", "probes",
	"geoip_database", "payment_problems", "cdn_faults", "projection_changes", "oauth_apps",
	"price_list", "promo_codes",
}

func TestEveryTableHasAPolicyOrAReason(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	unguarded, err := store.Column[string](t.Context(), f.Store.Unscoped, `
		SELECT relname::text FROM pg_class c
		WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
			AND relname !~ '^(river|goose)_'
			AND NOT (relrowsecurity AND EXISTS (SELECT FROM pg_policy WHERE polrelid = c.oid))`)
	require.NoError(t, err)
	require.ElementsMatch(t, ofNoTenant, unguarded)
	require.Zero(t, f.Count(`
		SELECT count(*) FROM information_schema.columns
		WHERE column_name = 'tenant_id' AND table_name = ANY($1)`, unguarded))
}

func TestAQueryWithNoWhereSeesOneTenant(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	one, other := f.Tenant(100), f.Tenant(100)
	f.Visit(f.Link(one, "one"), 1)
	f.Visit(f.Link(other, "other"), 2)
	require.NoError(t, f.Clicks.Flush(t.Context()))
	count := func(ctx context.Context, db store.DB, table string) (n int, err error) {
		return n, db.QueryRow(ctx, `SELECT count(*) FROM `+table).Scan(&n)
	}
	for _, table := range []string{
		"links", "tenant_links", "tenants", "wallets", "clicks", "click_totals", "destinations",
	} {
		seen, err := count(one, f.Store, table)
		require.NoError(t, err)
		require.Equal(t, 1, seen, table)
		_, err = count(t.Context(), f.Store, table)
		require.ErrorContains(t, err, access.ErrNoTenant.Error(), table)
	}
	for _, way := range []string{"projected_links", "clicks_" + f.Now().UTC().Format("20060102")} {
		_, err := count(one, f.Store, way)
		require.ErrorContains(t, err, "permission denied", way)
	}

	require.NoError(t, f.Store.InTx(one, func(tx *store.Tx) error {
		changed, err := tx.Exec(one, `UPDATE links SET title = 'Mine'`)
		require.NoError(t, err)
		require.EqualValues(t, 1, changed.RowsAffected())
		require.ErrorContains(t, tx.Try(one, func() error {
			tx.Queue(other, `SELECT`)
			return tx.Write(one, `UPDATE links SET tenant_id = $1`, other.ID)
		}), "row-level security")
		for ctx, want := range map[context.Context]int{one: 1, other: 0, access.AcrossTenants(one): 1} {
			mine, err := count(ctx, tx, `links WHERE title = 'Mine'`)
			require.NoError(t, err)
			require.Equal(t, want, mine)
		}
		return nil
	}))
	require.EqualValues(t, 2, f.Count(`SELECT count(*) FROM links`), "a scope ends with its transaction")
}

func TestARoleWithFewRightsIsConfinedToo(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(testenv.Postgres(t))
	require.NoError(t, err)
	admin, err := store.Open(t.Context(), address.String())
	require.NoError(t, err)
	defer admin.Close()
	// As on a managed service: no superuser, and here not even the right to make a role. Its schema is "$user".
	name := "owner_of_" + address.Path[1:]
	_, err = admin.Unscoped.Exec(t.Context(), `DROP SCHEMA public CASCADE; CREATE ROLE `+name+` LOGIN PASSWORD 'secret';
		CREATE SCHEMA AUTHORIZATION `+name+`; GRANT CREATE ON DATABASE `+address.Path[1:]+` TO `+name)
	require.NoError(t, err)
	address.User = url.UserPassword(name, "secret")
	require.ErrorContains(t, migrations.Apply(t.Context(), address.String()), "must own its database")

	_, err = admin.Unscoped.Exec(t.Context(), `ALTER DATABASE `+address.Path[1:]+` OWNER TO `+name)
	require.NoError(t, err)
	require.NoError(t, migrations.Apply(t.Context(), address.String()))
	f := apptest.New(t, "DATABASE_URL="+address.String())
	f.Link(f.Tenant(100), "")
	seen, err := store.Column[string](f.Tenant(100), f.Store, `SELECT code FROM links`)
	require.NoError(t, err)
	require.Empty(t, seen)
}
