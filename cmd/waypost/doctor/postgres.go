package doctor

import (
	"context"
	"fmt"

	"waypost/internal/billing/wallet"
	"waypost/internal/local/localstack"
	"waypost/internal/platform/store"
	"waypost/migrations"
)

const (
	minPostgres = 15
	replicaRole = "Give it a role that has only SELECT on the five projected_ views, as docs/postgres.md shows."
)

func (in *Installation) checkPostgres(ctx context.Context, n *notes) {
	const unreachable = "Start Postgres, or correct the host, user and password in WAYPOST_DATABASE_URL."
	db, err := store.Open(ctx, in.Settings.DatabaseURL)
	if err != nil {
		n.fail(err.Error(), unreachable)
		return
	}
	defer db.Close()
	var major int
	var standby, migrated, searches bool
	err = db.Unscoped.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000, pg_is_in_recovery(),
		to_regclass('goose_db_version') IS NOT NULL,
		EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pg_trgm')`).
		Scan(&major, &standby, &migrated, &searches)
	if err == nil {
		checkClientPrograms(ctx, n, major)
	}
	switch {
	case err != nil:
		n.fail(err.Error(), unreachable)
	case major < minPostgres:
		n.fail(fmt.Sprintf("Postgres %d is too old.", major), fmt.Sprintf("Upgrade it to %d or later.", minPostgres))
	case standby:
		n.fail("This server is a standby.", "Point WAYPOST_DATABASE_URL at the primary.")
	case !searches:
		n.fail("The pg_trgm extension is not installed.", "Install Postgres's contrib package on its server.")
	case !migrated: // Asking for the schema's version would make its table.
		n.fail("The database has no schema.", "Run `waypost migrate`.")
	default:
		if err := migrations.Check(ctx, db.Unscoped); err != nil {
			n.fail(err.Error(),
				"Run `waypost migrate` for an older schema, or install the release that made a newer one.")
			return
		}
		in.checkContents(ctx, n, db, major)
	}
}

func (in *Installation) checkContents(ctx context.Context, n *notes, db *store.Store, major int) {
	wallets := wallet.Service{Options: wallet.Options{Settings: in.Settings.Wallet, Store: db}}
	if err := wallets.CheckCurrency(ctx); err != nil && !in.faulty("CURRENCY") {
		n.fail(err.Error(), "Set WAYPOST_CURRENCY back. Money that tenants hold cannot be relabelled.")
		return
	}
	var indexed bool
	if db.Unscoped.QueryRow(ctx, `SELECT to_regclass('links_search') IS NOT NULL`).Scan(&indexed) == nil && !indexed {
		n.fail("The search indexes are gone, as after dropping pg_trgm, so a search reads every link.",
			"Create the extension again, and the indexes in migrations/ that use gin_trgm_ops.")
		return
	}
	n.ok(fmt.Sprintf("Postgres %d answers, and the schema is up to date.", major))
}

func checkClientPrograms(ctx context.Context, n *notes, major int) {
	for _, program := range []string{"pg_dump", "pg_restore"} {
		if _, err := localstack.FindPostgresClient(ctx, program, major); err != nil {
			n.fail("Backups cannot be taken or restored here: "+err.Error(), "Install it wherever `serve` runs.")
			return
		}
	}
}

// rightsOfRole reads the catalogue, which on a standby also says what the role could do after a promotion.
const rightsOfRole = `
WITH relations AS (
	SELECT c.oid, c.relname,
		c.relname ~ '^projected_(links|tenants|codes|hosts|stops)$' AS needed
	FROM pg_class c JOIN pg_namespace s ON s.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'v') AND s.nspname NOT IN ('pg_catalog', 'information_schema')
), roles AS (
	SELECT oid, rolsuper OR rolcreaterole OR rolcreatedb AS mighty FROM pg_roles WHERE pg_has_role(oid, 'MEMBER')
)
SELECT current_user::text,
	(SELECT bool_or(mighty OR has_schema_privilege(oid, 'public', 'CREATE')) FROM roles),
	(SELECT coalesce(min(relname::text), '') FROM relations t, roles r
		WHERE has_table_privilege(r.oid, t.oid, 'DELETE, TRUNCATE')
			OR has_any_column_privilege(r.oid, t.oid, 'INSERT, UPDATE')),
	(SELECT coalesce(min(relname::text), '') FROM relations
		WHERE NOT needed AND relname NOT LIKE 'pg\_%' AND has_any_column_privilege(oid, 'SELECT')),
	(SELECT count(*) = 5 FROM relations WHERE needed AND has_table_privilege(oid, 'SELECT'))`

func (in *Installation) checkNodeReplica(ctx context.Context, n *notes) {
	if in.Node.ReplicaURL == "" {
		n.warn("None is set, so no stop reaches a node while Redis is down.",
			"Set WAYPOST_REDIRECT_REPLICA_URL for the nodes and for this command, as docs/postgres.md shows.")
		return
	}
	var role, writable, readable string
	var creates, readsViews bool
	db, err := store.Open(ctx, in.Node.ReplicaURL)
	if err == nil {
		defer db.Close()
		err = db.Unscoped.QueryRow(ctx, rightsOfRole).Scan(&role, &creates, &writable, &readable, &readsViews)
	}
	switch {
	case err != nil:
		n.fail(err.Error(), "Start the replica, or correct WAYPOST_REDIRECT_REPLICA_URL.")
	case writable != "":
		n.fail(fmt.Sprintf("The role %s may write to %s.", role, writable), replicaRole)
	case creates:
		n.fail(fmt.Sprintf("The role %s may create tables, roles or databases.", role), replicaRole)
	case !readsViews:
		n.fail(fmt.Sprintf("The role %s cannot read all five views.", role), replicaRole)
	case readable != "":
		n.warn(fmt.Sprintf("The role %s may read %s, which a node does not need.", role, readable), replicaRole)
	default:
		n.ok(fmt.Sprintf("The role %s reads the five views, and may write nothing.", role))
	}
}
