-- +goose Up

ALTER TABLE links
    ADD plan jsonb, -- a routing.Plan; null for a plain link
    ADD starts_at timestamptz,
    ADD click_cap bigint,
    ADD cap_reached boolean NOT NULL DEFAULT false,
    ADD tags jsonb,
    ADD notes text,
    ADD archived boolean NOT NULL DEFAULT false,
    ADD revision integer NOT NULL DEFAULT 1,
    ADD created_by uuid; -- a user or an API key
UPDATE links l SET revision = v.last + 1 FROM (SELECT link_id, max(number) AS last FROM link_versions GROUP BY 1) v WHERE v.link_id = l.id;

CREATE INDEX links_by_tag ON links USING gin (tags jsonb_path_ops) WHERE tags IS NOT NULL;
CREATE INDEX links_tagged ON links (tenant_id) WHERE tags IS NOT NULL AND deleted_at IS NULL;
CREATE INDEX links_archived ON links (tenant_id, created_at, id) WHERE archived;
CREATE INDEX links_under_a_cap ON links (id) WHERE click_cap IS NOT NULL AND NOT cap_reached AND deleted_at IS NULL;

CREATE OR REPLACE VIEW projected_links AS
SELECT l.id, l.tenant_id, l.hostname, l.code, l.any_case, l.url, l.redirect_status, l.expires_at,
       l.deactivated, l.block_reason, l.deleted_at IS NOT NULL AS deleted, l.ever_stopped,
       (SELECT epoch FROM installation) AS epoch, l.version, l.block_credit, l.plan, l.starts_at, l.cap_reached, l.private
FROM links l;

CREATE TABLE utm_templates (
    tenant_id uuid NOT NULL REFERENCES tenants,
    name      text NOT NULL,
    source    text NOT NULL,
    medium    text NOT NULL,
    campaign  text NOT NULL,
    term      text NOT NULL,
    content   text NOT NULL,
    PRIMARY KEY (tenant_id, name)
);
