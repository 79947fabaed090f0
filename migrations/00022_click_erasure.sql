-- +goose Up

-- It ranks a tenant's links without reading their rollups' rows, and finds a deleted tenant's.
CREATE INDEX click_rollups_by_tenant ON click_rollups (tenant_id, kind, starts_at) INCLUDE (scope, clicks);

-- How many of a UTC day's clicks went with deleted tenants, so that the day still adds up to what was served.
CREATE TABLE erased_clicks (
    day    date PRIMARY KEY,
    clicks bigint NOT NULL
);

-- Their raw clicks and rollups are many, and are left to the hourly job.
DELETE FROM click_totals WHERE link_id IN (
    SELECT l.id FROM links l JOIN tenants t ON t.id = l.tenant_id WHERE t.deleted_at IS NOT NULL
);

-- The slow hash of the request's password, which input_hash leaves out.
ALTER TABLE idempotency_keys ADD password_hash text;
