-- +goose Up
ALTER TABLE links ADD external_id text COLLATE "C", ADD metadata jsonb, ADD origin text NOT NULL DEFAULT 'key';
CREATE UNIQUE INDEX links_by_external_id ON links (tenant_id, external_id) WHERE external_id IS NOT NULL;
CREATE INDEX links_by_metadata ON links USING gin (metadata jsonb_path_ops) WHERE metadata IS NOT NULL;

-- An earlier link counts as imported if it is older than its ID, or brought clicks. The journal is spared these
-- rows: a backup from before now is migrated in the same way.
ALTER TABLE links DISABLE TRIGGER USER;
WITH imported AS (
    SELECT id FROM links
    WHERE created_at < to_timestamp(('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint / 1000 - 60)
    UNION SELECT link_id FROM click_totals WHERE imported_clicks > 0
)
UPDATE links SET origin = 'import' FROM imported WHERE imported.id = links.id;
UPDATE links SET origin = 'app'
WHERE origin = 'key' AND created_by IS NOT NULL AND NOT EXISTS (SELECT FROM api_keys WHERE id = created_by);
ALTER TABLE links ENABLE TRIGGER USER;
CREATE INDEX links_hand_made ON links (tenant_id, created_at, id) WHERE origin = 'app' AND deleted_at IS NULL;

ALTER TABLE tenants ADD sandbox_of uuid UNIQUE REFERENCES tenants;

CREATE TABLE oauth_apps (
    id            uuid PRIMARY KEY,
    name          text NOT NULL,
    redirect_uris text[] NOT NULL,
    secret_hash   bytea, -- null for an app that can keep no secret
    created_at    timestamptz NOT NULL
);
CREATE TRIGGER journal AFTER INSERT OR DELETE ON oauth_apps FOR EACH ROW EXECUTE FUNCTION journal_row('id');

-- A grant to an app is a key that has no secret of its own, so it is withdrawn, held and named as keys are.
ALTER TABLE api_keys
    ADD test boolean NOT NULL DEFAULT false,
    ADD app_id uuid REFERENCES oauth_apps,
    ADD generation integer NOT NULL DEFAULT 0;
CREATE INDEX api_keys_by_app ON api_keys (app_id) WHERE app_id IS NOT NULL;

-- Tells apart the clicks of one link at one instant. It is null for those that came before it.
ALTER TABLE clicks ADD tiebreak integer;

-- What one transaction adds to a tenant's events. It gets its position from the first reader after its commit.
CREATE TABLE event_batches (
    id        bigint GENERATED ALWAYS AS IDENTITY,
    position  bigint,
    stored_at timestamptz NOT NULL,
    tenant_id uuid NOT NULL,
    form      smallint NOT NULL,
    data      bytea NOT NULL
);
ALTER TABLE event_batches ALTER data SET STORAGE EXTERNAL; -- It is compressed already.
CREATE INDEX event_batches_in_order ON event_batches (tenant_id, position, id);
CREATE INDEX event_batches_by_age ON event_batches (stored_at);

CREATE TABLE event_logs (
    tenant_id       uuid PRIMARY KEY,
    last_position   bigint NOT NULL DEFAULT 0,
    dropped_through bigint NOT NULL DEFAULT 0
);

ALTER TABLE event_batches ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON event_batches USING (tenant_id = current_tenant());
ALTER TABLE event_logs ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON event_logs USING (tenant_id = current_tenant());
