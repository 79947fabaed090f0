-- +goose Up
-- Search also looks in notes, and in the destinations of rules, variants and expiry.
CREATE INDEX links_more_search ON links USING gin ((lower(coalesce(notes, '') || E'\n' ||
    coalesce(jsonb_path_query_array(plan, 'lax $.*.url')::text, '') || coalesce(plan ->> 'expiredUrl', ''))) gin_trgm_ops)
    WITH (gin_pending_list_limit = 256) WHERE notes IS NOT NULL OR plan IS NOT NULL;

-- A share ends with its link.
DELETE FROM stats_shares WHERE subject_id IN (SELECT id FROM links WHERE deleted_at IS NOT NULL);

CREATE TABLE bulk_changes (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    user_id    uuid NOT NULL, -- one of these two is the nil UUID
    key_id     uuid NOT NULL,
    action     text NOT NULL,
    tags       text[],
    link_ids   uuid[] NOT NULL,
    total      integer NOT NULL,
    done       integer NOT NULL DEFAULT 0,
    failed     integer NOT NULL DEFAULT 0,
    failures   jsonb NOT NULL DEFAULT '[]',
    created_at timestamptz NOT NULL
);
CREATE INDEX bulk_changes_by_tenant ON bulk_changes (tenant_id);

-- Each tenant has its own copies, so that none learns which sites another links to.
CREATE TABLE site_icons (
    tenant_id uuid NOT NULL REFERENCES tenants,
    origin    text NOT NULL,
    data_url  text, -- null until it has been looked for, and empty if there is none
    asked_at  timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, origin)
);

-- What an event said in its tenant's own words. Unlike the event, it is erased with the tenant.
CREATE TABLE audit_details (
    event_id  uuid PRIMARY KEY REFERENCES audit_events ON DELETE CASCADE,
    tenant_id uuid NOT NULL,
    label     text,
    changes   jsonb
);
CREATE INDEX audit_details_by_tenant ON audit_details (tenant_id);
INSERT INTO audit_details (event_id, tenant_id, label)
SELECT e.id, e.tenant_id, substring(w.url FROM '//([^/?#]+)')
FROM audit_events e JOIN webhook_endpoints w ON w.id = e.subject_id WHERE w.deleted_at IS NULL;

ALTER TABLE bulk_changes ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON bulk_changes USING (tenant_id = current_tenant());
ALTER TABLE site_icons ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON site_icons USING (tenant_id = current_tenant());
ALTER TABLE audit_details ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON audit_details USING (tenant_id = current_tenant());

ALTER TABLE top_ups ADD payer text NOT NULL DEFAULT '', ADD uncredited text NOT NULL DEFAULT '';
UPDATE top_ups p SET payer = t.name FROM tenants t
WHERE t.id = p.tenant_id AND t.deleted_at IS NULL AND p.paid_at IS NOT NULL;

-- A stranger's letters are kept apart, and counted once for each network. Null means that the key is the sender.
ALTER TABLE findings ADD sender uuid;

ALTER TABLE waves ADD left_blocked integer NOT NULL DEFAULT 0;
UPDATE waves w SET left_blocked = (
    SELECT count(*) FROM evidence e JOIN links l ON l.id = e.link_id
    WHERE e.wave_id = w.id AND e.action = 'block' AND l.block_reason IS NOT NULL)
WHERE undone_at IS NOT NULL;
