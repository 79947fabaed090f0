-- +goose Up

-- Nodes count a capped link's clicks too.
CREATE OR REPLACE VIEW projected_links AS
SELECT l.id, l.tenant_id, l.hostname, l.code, l.any_case, l.url, l.redirect_status, l.expires_at,
       l.deactivated, l.block_reason, l.deleted_at IS NOT NULL AS deleted, l.ever_stopped,
       (SELECT epoch FROM installation) AS epoch, l.version, l.block_credit, l.plan, l.starts_at, l.cap_reached, l.private,
       l.click_cap
FROM links l;

-- Private peers whose X-Forwarded-For was ignored.
CREATE TABLE unbelieved_proxies (
    node    text NOT NULL, -- empty for the API
    address inet NOT NULL,
    seen_at timestamptz NOT NULL,
    PRIMARY KEY (node, address)
);
