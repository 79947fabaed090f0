package links_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"waypost/ent/migrate"
	"waypost/internal/core/access"
	"waypost/internal/testkit/apptest"
)

func TestEntAndTheMigrationsAgree(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	for _, table := range migrate.Tables {
		rows, err := f.Store.Unscoped.Query(t.Context(), `
			SELECT column_name || CASE is_nullable WHEN 'YES' THEN '?' ELSE '' END FROM information_schema.columns
			WHERE table_schema = 'public' AND table_name = $1 AND is_generated = 'NEVER'`, table.Name)
		require.NoError(t, err)
		migrated, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		var modelled []string
		for _, column := range table.Columns {
			modelled = append(modelled, column.Name+map[bool]string{true: "?"}[column.Nullable])
		}
		require.ElementsMatch(t, migrated, modelled, table.Name)
	}
}

func TestTheTenantScopeFailsClosed(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	l := f.Link(f.Tenant(5), "")
	db := f.Store.Ent

	_, err := db.Link.Query().Count(t.Context())
	require.ErrorIs(t, err, access.ErrNoTenant)
	require.ErrorIs(t, db.Link.Update().SetTitle("x").Exec(t.Context()), access.ErrNoTenant)
	require.ErrorIs(t, db.Link.DeleteOneID(l.ID).Exec(t.Context()), access.ErrNoTenant)
	require.ErrorIs(t, db.Wallet.Create().SetCurrency("GHS").Exec(t.Context()), access.ErrNoTenant)

	stranger := f.Tenant(0)
	require.Zero(t, db.Link.Query().CountX(stranger))
	require.Zero(t, db.Link.Update().SetTitle("x").SaveX(stranger))
	require.Error(t, db.Link.UpdateOneID(l.ID).SetTitle("x").Exec(stranger))
	require.Zero(t, db.Link.Delete().ExecX(stranger))
}

func TestTheDatabaseGuardsMoneyAndCodes(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	f.Link(f.Tenant(10), "")
	for statement, refusal := range map[string]string{
		`UPDATE ledger_entries SET amount = -amount`: "not allowed",
		`DELETE FROM ledger_transactions`:            "not allowed",
		`TRUNCATE ledger_entries`:                    "not allowed",
		`DELETE FROM reservations`:                   "not allowed",
		`UPDATE wallets SET balance = balance - 6`:   "wallets_balance_check",
		`INSERT INTO ledger_entries (id, tenant_id, transaction_id, account, amount)
			SELECT gen_random_uuid(), tenant_id, id, 'wallet', 1 FROM ledger_transactions`: "sum to zero",
	} {
		_, err := f.Store.Unscoped.Exec(t.Context(), statement)
		require.ErrorContains(t, err, refusal, statement)
	}
}
