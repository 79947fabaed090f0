-- +goose Up

ALTER TABLE domains ADD backup_url text, ADD app_schemes jsonb;

-- A destination is gone once every check since gone_since, for long enough, has found that it is not there.
ALTER TABLE destinations ADD gone_since timestamptz, ADD gone boolean NOT NULL DEFAULT false;
CREATE INDEX destinations_broken ON destinations (subject_id) WHERE broken_since IS NOT NULL;

ALTER TABLE bulk_changes ADD replacement jsonb, ADD undoes uuid;

-- What a bulk change did to each link's destinations, for its undoing.
CREATE TABLE bulk_replacements (
    change_id uuid NOT NULL REFERENCES bulk_changes ON DELETE CASCADE,
    link_id   uuid NOT NULL,
    tenant_id uuid NOT NULL REFERENCES tenants,
    before    text[] NOT NULL,
    after     text[] NOT NULL,
    PRIMARY KEY (change_id, link_id)
);

CREATE TABLE qr_styles (
    tenant_id  uuid NOT NULL REFERENCES tenants,
    name       text NOT NULL,
    style      jsonb NOT NULL,
    is_default boolean NOT NULL,
    PRIMARY KEY (tenant_id, name)
);
CREATE UNIQUE INDEX qr_styles_one_default ON qr_styles (tenant_id) WHERE is_default;

CREATE TABLE prints (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    format      text NOT NULL,
    codes       integer NOT NULL,
    warnings    text[] NOT NULL,
    plan        jsonb NOT NULL, -- all that the job needs
    file        bytea,
    problem     text,
    created_at  timestamptz NOT NULL,
    finished_at timestamptz
);
CREATE INDEX prints_by_tenant ON prints (tenant_id, created_at);
ALTER TABLE prints ALTER file SET STORAGE EXTERNAL; -- It is compressed already, and is read in slices.

ALTER TABLE bulk_replacements ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON bulk_replacements USING (tenant_id = current_tenant());
ALTER TABLE qr_styles ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON qr_styles USING (tenant_id = current_tenant());
ALTER TABLE prints ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON prints USING (tenant_id = current_tenant());
