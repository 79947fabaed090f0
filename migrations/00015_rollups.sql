-- +goose Up

ALTER TABLE tenants ADD time_zone text NOT NULL DEFAULT 'UTC';

ALTER TABLE clicks DROP id, ADD device text, ADD browser text, ADD os text;
-- A batch's rows share one key, so this index is small.
CREATE INDEX clicks_by_tenant ON clicks (tenant_id, batch_id);

ALTER TABLE uncounted_batches ADD size integer NOT NULL DEFAULT 0, ADD earliest timestamptz NOT NULL DEFAULT '-infinity';

-- Clicks whose last rollup has been deleted. They are part of the totals, and a recount keeps them.
ALTER TABLE click_totals ADD archived_clicks bigint NOT NULL DEFAULT 0, ADD archived_bot_clicks bigint NOT NULL DEFAULT 0;

ALTER TABLE installation
    ADD raw_clicks_from date NOT NULL DEFAULT '2000-01-01', -- earlier days are known only by their rollups
    ADD rollups_missing boolean NOT NULL DEFAULT false;
UPDATE installation SET rollups_missing = EXISTS (SELECT FROM clicks);

-- Each counted click is in exactly three rows: one of its link, one of its domain and one of its tenant.
CREATE TABLE click_rollups (
    scope      uuid NOT NULL,        -- the link, the tenant, or a hash of tenant and hostname
    tenant_id  uuid NOT NULL,
    starts_at  timestamptz NOT NULL, -- the later of the local and the UTC midnight; for a month, its start
    first_at   timestamptz NOT NULL,
    last_at    timestamptz NOT NULL,
    clicks     bigint NOT NULL,
    bot_clicks bigint NOT NULL,
    kind       smallint NOT NULL,    -- 0 link, 1 domain, 2 tenant
    level      smallint NOT NULL,    -- 0 one flush, 1 merged, 2 a month
    slots      bytea NOT NULL,
    visitors   bytea NOT NULL,
    shares     bytea NOT NULL
);
-- Compressing these would cost more time than it saves.
ALTER TABLE click_rollups ALTER visitors SET STORAGE EXTERNAL, ALTER shares SET STORAGE EXTERNAL;
CREATE INDEX click_rollups_by_scope ON click_rollups (scope, starts_at);
CREATE INDEX click_rollups_unmerged ON click_rollups (scope, starts_at) WHERE level = 0;
CREATE INDEX click_rollups_by_age ON click_rollups ((level = 2), starts_at);

CREATE TABLE stats_shares (
    subject_id uuid PRIMARY KEY, -- a link, or the tenant itself
    tenant_id  uuid NOT NULL REFERENCES tenants,
    token      text NOT NULL UNIQUE,
    created_at timestamptz NOT NULL
);
