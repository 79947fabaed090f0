-- +goose Up

-- An organisation is a tenant with no links. Its members, wallet and standing are those of its workspaces too.
ALTER TABLE tenants
    ADD is_organisation boolean NOT NULL DEFAULT false,
    ADD organisation_id uuid REFERENCES tenants,
    ADD requires_two_step boolean NOT NULL DEFAULT false;
CREATE INDEX tenants_by_organisation ON tenants (organisation_id) WHERE organisation_id IS NOT NULL;

CREATE FUNCTION payer_of(tenant uuid) RETURNS uuid LANGUAGE sql STABLE
    RETURN (SELECT coalesce(organisation_id, id) FROM tenants WHERE id = tenant);

-- A workspace joins or leaves only while its own wallet is locked, so the answer holds until the transaction ends.
-- +goose StatementBegin
CREATE FUNCTION lock_payer(tenant uuid) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    organisation uuid;
BEGIN
    PERFORM FROM wallets WHERE tenant_id = tenant FOR NO KEY UPDATE;
    SELECT organisation_id INTO organisation FROM tenants WHERE id = tenant;
    IF organisation IS NOT NULL THEN
        PERFORM FROM wallets WHERE tenant_id = organisation FOR NO KEY UPDATE;
    END IF;
    RETURN coalesce(organisation, tenant);
END $$;
-- +goose StatementEnd

-- Each person's highest role in each tenant, as its member or as its organisation's. usable_role leaves out the
-- memberships that wait after a restore. The view reads as the owner, so it names the tenant itself.
CREATE VIEW places AS
SELECT tenant_id, user_id, min(created_at) AS since, (array_agg(role ORDER BY rank))[1] AS role,
    (array_agg(role ORDER BY rank) FILTER (WHERE NOT held))[1] AS usable_role
FROM (
    SELECT id, tenant_id, user_id, role, created_at FROM memberships
    UNION ALL
    SELECT m.id, w.id, m.user_id, m.role, greatest(m.created_at, w.created_at)
    FROM memberships m JOIN tenants w ON w.organisation_id = m.tenant_id AND w.deleted_at IS NULL
) m, LATERAL (
    SELECT array_position('{owner,admin,member,viewer}', role) AS rank,
        EXISTS (SELECT FROM held_credentials h WHERE h.id = m.id) AS held
) known
WHERE coalesce(current_setting('waypost.tenant', true), '') IN ('', tenant_id::text)
GROUP BY tenant_id, user_id;

ALTER TABLE wallets ADD monthly_limit bigint, ADD month date, ADD month_spent bigint NOT NULL DEFAULT 0;
CREATE TRIGGER journal_limit AFTER UPDATE OF monthly_limit ON wallets FOR EACH ROW EXECUTE FUNCTION journal_row('id');
ALTER TABLE ledger_transactions ADD spender_id uuid; -- the workspace, where an organisation paid for its link
ALTER TABLE standings ADD since timestamptz;         -- when the oldest funded workspace that joined was made

-- Folders. A statement runs with the list of those that its caller may not see.
CREATE TABLE folders (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    name       text NOT NULL,
    grantees   uuid[],                         -- users and keys; null where it is open to all
    removed    boolean NOT NULL DEFAULT false, -- the row stays, to go on hiding its deleted links
    created_at timestamptz NOT NULL
);
CREATE INDEX folders_by_tenant ON folders (tenant_id);
ALTER TABLE links ADD folder_id uuid;
CREATE INDEX links_by_folder ON links (folder_id, created_at, id) WHERE folder_id IS NOT NULL;

CREATE FUNCTION hidden_folders() RETURNS uuid[] LANGUAGE sql STABLE PARALLEL SAFE
    RETURN coalesce(nullif(current_setting('waypost.hidden', true), ''), '{}')::uuid[];
CREATE FUNCTION any_hidden(VARIADIC link_ids uuid[]) RETURNS boolean LANGUAGE sql STABLE SECURITY DEFINER
    RETURN EXISTS (SELECT FROM links WHERE id = ANY(link_ids) AND folder_id = ANY(hidden_folders()));

-- What someone made from the links that they could see is shown to those who see at least as much.
ALTER TABLE imports ADD made_without uuid[] NOT NULL DEFAULT hidden_folders();
ALTER TABLE prints ADD made_without uuid[] NOT NULL DEFAULT hidden_folders();
ALTER TABLE bulk_changes ADD made_without uuid[] NOT NULL DEFAULT hidden_folders(), ADD folder_id uuid;

CREATE POLICY folders ON links AS RESTRICTIVE USING (folder_id IS NULL OR folder_id <> ALL(hidden_folders()));
-- +goose StatementBegin
DO $$
DECLARE
    name text;
    rule text;
BEGIN
    FOR name, rule IN VALUES
        ('folders', 'id <> ALL(hidden_folders())'),
        ('imports', 'hidden_folders() <@ made_without'),
        ('prints', 'hidden_folders() <@ made_without'),
        ('bulk_changes', 'hidden_folders() <@ made_without'),
        ('conversions', 'NOT any_hidden(link_id)'),
        ('campaigns', 'NOT any_hidden(VARIADIC link_ids)'),
        ('digests', $r$NOT any_hidden((selection ->> 'link')::uuid) AND (selection ->> 'campaign' IS NULL
            OR EXISTS (SELECT FROM campaigns c WHERE c.id = (selection ->> 'campaign')::uuid))$r$),
        ('audit_events', $r$CASE WHEN action LIKE 'link.%' THEN EXISTS (SELECT FROM links l WHERE l.id = subject_id)
            ELSE NOT any_hidden(subject_id) AND (subject_id = ANY(hidden_folders())) IS NOT TRUE END$r$)
    LOOP
        EXECUTE format('CREATE POLICY folders ON %I AS RESTRICTIVE FOR SELECT '
            'USING ((SELECT cardinality(hidden_folders()) = 0) OR %s)', name, rule);
    END LOOP;
END $$;
-- +goose StatementEnd

-- Transfers.
CREATE TABLE transfers (
    id           uuid PRIMARY KEY,
    tenant_id    uuid NOT NULL REFERENCES tenants, -- the giver
    receiver_id  uuid NOT NULL REFERENCES tenants,
    user_id      uuid NOT NULL,                    -- who offered it; one of these two is the nil UUID
    key_id       uuid NOT NULL,
    domain_id    uuid,                             -- either a domain with its links, or some links
    hostname     text,
    link_ids     uuid[],
    state        text NOT NULL,
    total        integer NOT NULL,
    tried        integer NOT NULL DEFAULT 0,
    moved        integer NOT NULL DEFAULT 0,
    published_at timestamptz,                      -- since when Redis is known to have the hostname's record
    created_at   timestamptz NOT NULL
);
CREATE INDEX transfers_by_giver ON transfers (tenant_id);
CREATE INDEX transfers_by_receiver ON transfers (receiver_id);
ALTER TABLE transfers ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON transfers USING (current_tenant() IN (tenant_id, receiver_id));
CREATE TRIGGER journal AFTER INSERT OR UPDATE OF state OR DELETE ON transfers
    FOR EACH ROW EXECUTE FUNCTION journal_row('id');

ALTER TABLE hosts ADD also_serves uuid; -- the other tenant, while the name changes hands
CREATE OR REPLACE VIEW projected_hosts AS
SELECT h.id, h.hostname, d.tenant_id, coalesce(d.shared, false) AS shared, coalesce(d.root_url, '') AS root_url,
       coalesce(d.fallback_url, '') AS fallback_url, d.pages, coalesce(d.apple_association, '') AS apple_association,
       coalesce(d.asset_links, '') AS asset_links, h.chain, h.sealed_key, h.challenge_token, h.challenge_answer,
       (SELECT epoch FROM installation) AS epoch, h.version, h.also_serves
FROM hosts h LEFT JOIN domains d ON d.id = h.domain_id;

-- The earlier owners of links. A trigger writes it, so that clicks also follow a transfer that a restore replays.
CREATE TABLE link_moves (
    link_id       uuid NOT NULL,
    giver         uuid NOT NULL,
    pending_since timestamptz, -- null once the stored clicks have followed
    PRIMARY KEY (link_id, giver)
);
CREATE INDEX link_moves_by_giver ON link_moves (giver);
CREATE INDEX link_moves_pending ON link_moves (giver) WHERE pending_since IS NOT NULL;
-- +goose StatementBegin
CREATE FUNCTION note_link_move() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO link_moves VALUES (OLD.id, OLD.tenant_id, clock_timestamp())
    ON CONFLICT (link_id, giver) DO UPDATE SET pending_since = excluded.pending_since;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER moved AFTER UPDATE OF tenant_id ON links
    FOR EACH ROW WHEN (OLD.tenant_id <> NEW.tenant_id) EXECUTE FUNCTION note_link_move();

CREATE TABLE brandings (
    tenant_id uuid PRIMARY KEY REFERENCES tenants,
    logo      text NOT NULL,
    colour    text NOT NULL
);
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON brandings
    FOR EACH ROW EXECUTE FUNCTION journal_row('tenant_id');

-- Signing in.
ALTER TABLE sessions
    ADD organisation_id uuid, -- set where its provider began the session, which then opens nothing else
    ADD by_passkey boolean NOT NULL DEFAULT false;
CREATE INDEX sessions_by_organisation ON sessions (organisation_id) WHERE organisation_id IS NOT NULL;

CREATE TABLE passkeys (
    id            uuid PRIMARY KEY,
    user_id       uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    credential_id bytea NOT NULL UNIQUE,
    credential    jsonb NOT NULL,
    name          text NOT NULL,
    created_at    timestamptz NOT NULL,
    last_used_at  timestamptz
);
CREATE INDEX passkeys_by_user ON passkeys (user_id);

CREATE TABLE mail_domains (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    name        text NOT NULL,
    proof       text NOT NULL,
    verified_at timestamptz,
    UNIQUE (tenant_id, name)
);
CREATE INDEX mail_domains_by_name ON mail_domains (name);

CREATE TABLE company_sign_ins (
    id            uuid PRIMARY KEY,
    tenant_id     uuid NOT NULL UNIQUE REFERENCES tenants,
    protocol      text NOT NULL DEFAULT '', -- oidc, saml, or empty while there is no provider
    issuer        text NOT NULL DEFAULT '',
    client_id     text NOT NULL DEFAULT '',
    client_secret bytea,                    -- sealed
    metadata      text NOT NULL DEFAULT '',
    newcomer_role text NOT NULL DEFAULT '',
    scim_hash     bytea UNIQUE
);

-- The people whom an organisation's directory has told of, over SCIM.
CREATE TABLE directory_people (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    email      text NOT NULL,
    active     boolean NOT NULL,
    attributes jsonb NOT NULL,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    CONSTRAINT directory_people_once UNIQUE (tenant_id, email)
);

-- +goose StatementBegin
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['folders', 'brandings', 'mail_domains', 'company_sign_ins', 'directory_people'] LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format('CREATE POLICY tenant ON %I USING (tenant_id = current_tenant())', name);
    END LOOP;
    FOREACH name IN ARRAY ARRAY['folders', 'passkeys', 'mail_domains', 'company_sign_ins', 'directory_people'] LOOP
        EXECUTE format('CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON %I '
            'FOR EACH ROW EXECUTE FUNCTION journal_row(''id'')', name);
    END LOOP;
END $$;
-- +goose StatementEnd
