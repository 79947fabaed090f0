package migrations

import (
	"context"
	"database/sql"
)

// ConfinedRoleSQL selects the role that a tenant's statements run as. It owns no table, so it cannot bypass their
// policies. Postgres's own pg_database_owner serves wherever it can, since making a role needs a right that
// managed services often withhold.
const ConfinedRoleSQL = `
	SELECT rolname::text FROM pg_roles
	WHERE rolname IN ('pg_database_owner', 'waypost_tenant') AND pg_has_role(oid, 'MEMBER') ORDER BY rolname LIMIT 1`

// confine follows every migration and restore, since a dump carries no rights and a new table has none.
// Partitions and other views are left out: they would be a way round the policies.
//
// tenant_links is for searching. Under a policy, Postgres uses no index for LIKE or @>, so this view
// reads as the owner and names the tenant itself. It is empty for a caller from whom a folder is hidden, who has
// shown_links: that one must read each row, where this can count in an index.
func confine(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, `DO $$
		DECLARE
			confined text := (`+ConfinedRoleSQL+`);
			relation record;
		BEGIN
			IF confined IS NULL THEN
				BEGIN
					CREATE ROLE waypost_tenant;
					GRANT waypost_tenant TO CURRENT_USER;
					confined := 'waypost_tenant';
				EXCEPTION WHEN insufficient_privilege OR duplicate_object THEN
					RAISE 'the role % must own its database, or be granted a role named waypost_tenant', current_user;
				END;
			END IF;
			CREATE OR REPLACE VIEW tenant_links AS SELECT * FROM links
				WHERE tenant_id = current_tenant() AND hidden_folders() = '{}';
			CREATE OR REPLACE VIEW shown_links AS SELECT * FROM links
				WHERE tenant_id = current_tenant() AND (folder_id IS NULL OR folder_id <> ALL(hidden_folders()));
			IF NOT has_schema_privilege(confined, current_schema, 'USAGE') THEN
				EXECUTE format('GRANT USAGE ON SCHEMA %I TO %I', current_schema, confined);
			END IF;
			FOR relation IN
				SELECT oid::regclass AS name, relkind FROM pg_class
				WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema)
					AND pg_has_role(relowner, 'USAGE')
					AND (relkind IN ('r', 'p', 'S') AND NOT relispartition
						OR relname IN ('tenant_links', 'shown_links', 'places'))
			LOOP
				EXECUTE format('GRANT %s ON %s TO %I', CASE relation.relkind
					WHEN 'S' THEN 'USAGE' WHEN 'v' THEN 'SELECT' ELSE 'SELECT, INSERT, UPDATE, DELETE' END,
					relation.name, confined);
			END LOOP;
		END $$`)
	return err
}

const isConfinedSQL = `SELECT coalesce(has_table_privilege((` + ConfinedRoleSQL + `), 'links', 'SELECT'), false)`
