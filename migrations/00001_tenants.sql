-- +goose Up

-- One row. The epoch is the high part of every projected version.
CREATE TABLE installation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    epoch    integer NOT NULL DEFAULT 1 CHECK (epoch BETWEEN 1 AND 65535)
);
INSERT INTO installation DEFAULT VALUES;

-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% on % is not allowed', TG_OP, TG_TABLE_NAME USING ERRCODE = 'restrict_violation';
END $$;
-- +goose StatementEnd

CREATE TABLE tenants (
    id           uuid PRIMARY KEY,
    name         text NOT NULL,
    suspended_at timestamptz,
    suspend_note text NOT NULL DEFAULT '',
    version      integer NOT NULL DEFAULT 1,
    created_at   timestamptz NOT NULL
);
CREATE INDEX tenants_ever_stopped ON tenants (id) WHERE version > 1;

-- The platform's own tenant holds operators' keys, the shared domains and probe links.
INSERT INTO tenants (id, name, created_at) VALUES ('00000000-0000-7000-8000-000000000001', 'Platform', now());

CREATE TABLE api_keys (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    name        text NOT NULL,
    hint        text NOT NULL,
    secret_hash bytea NOT NULL UNIQUE,
    scopes      jsonb NOT NULL,
    created_at  timestamptz NOT NULL
);
CREATE INDEX api_keys_by_tenant ON api_keys (tenant_id, id);
