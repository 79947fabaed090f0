-- +goose Up
-- Row-level security on every table that holds a tenant's data. The policies bind the role that confine.go sets up,
-- which the application takes on for each statement of a tenant. The tables' owner is not bound.
CREATE FUNCTION current_tenant() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN current_setting('waypost.tenant')::uuid;

-- +goose StatementBegin
DO $$
DECLARE
    name text;
    rule text;
BEGIN
    FOR name, rule IN
        SELECT unnest(ARRAY[
            'api_keys', 'audit_events', 'cases', 'click_rollups', 'clicks', 'domains', 'evidence', 'held_credentials',
            'idempotency_keys', 'imports', 'invitations', 'ledger_entries', 'ledger_transactions', 'links',
            'memberships', 'standings', 'stats_shares', 'top_ups', 'utm_templates', 'wallets', 'webhook_endpoints'
        ]), 'tenant_id = current_tenant()'
        UNION ALL VALUES ('tenants', 'id = current_tenant()')
        -- These are a tenant's because their parent is. OFFSET 0 keeps Postgres from reading all of the parents first.
        UNION ALL SELECT child, format('EXISTS (SELECT FROM %I p WHERE p.id = %I.%I OFFSET 0)', parent, child, key)
        FROM (VALUES
            ('clearances', 'links', 'link_id'), ('click_totals', 'links', 'link_id'),
            ('link_expiries', 'links', 'link_id'), ('link_versions', 'links', 'link_id'),
            ('wave_links', 'links', 'link_id'), ('findings', 'cases', 'case_id'),
            ('import_files', 'imports', 'import_id'), ('import_rows', 'imports', 'import_id'),
            ('webhook_deliveries', 'webhook_endpoints', 'endpoint_id')
        ) children (child, parent, key)
        UNION ALL VALUES ('destinations', 'EXISTS (SELECT FROM links p WHERE p.id = subject_id OFFSET 0) OR EXISTS '
            '(SELECT FROM domains p WHERE p.id = subject_id AND p.tenant_id = current_tenant() OFFSET 0)')
    LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format('CREATE POLICY tenant ON %I USING (%s)', name, rule);
    END LOOP;
END $$;
-- +goose StatementEnd

CREATE POLICY shared ON domains FOR SELECT USING (shared);

-- No release had clicks without their rollups.
ALTER TABLE installation DROP rollups_missing;
