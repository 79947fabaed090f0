-- +goose Up

CREATE TABLE domains (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    hostname    text NOT NULL UNIQUE,
    origin      text NOT NULL,
    shared      boolean NOT NULL DEFAULT false,
    code_length integer NOT NULL CHECK (code_length BETWEEN 1 AND 32),
    created_at  timestamptz NOT NULL
);

-- Codes that differ only in case share `folded`. The first of them takes the empty `variant`, so the
-- unique key alone settles every race: an alias must be first, and a later exact code may join
-- (under its own spelling) only when the first is exact too.
CREATE TABLE reservations (
    id       uuid NOT NULL, -- the link's
    hostname text COLLATE "C" NOT NULL,
    folded   text COLLATE "C" NOT NULL,
    variant  text COLLATE "C" NOT NULL,
    code     text COLLATE "C" NOT NULL,
    any_case boolean NOT NULL,
    PRIMARY KEY (hostname, folded, variant)
);
-- Only probe codes, which no customer can hold, are ever released.
CREATE TRIGGER reservations_are_for_ever BEFORE UPDATE OR DELETE ON reservations
    FOR EACH ROW WHEN (OLD.code NOT LIKE '~probe-%') EXECUTE FUNCTION refuse_change();
CREATE TRIGGER reservations_are_never_emptied BEFORE TRUNCATE ON reservations EXECUTE FUNCTION refuse_change();

-- A deleted link keeps its row: it is the tombstone that the projection is rebuilt from.
CREATE TABLE links (
    id              uuid PRIMARY KEY,
    tenant_id       uuid NOT NULL REFERENCES tenants,
    domain_id       uuid NOT NULL REFERENCES domains,
    hostname        text COLLATE "C" NOT NULL,
    code            text COLLATE "C" NOT NULL,
    any_case        boolean NOT NULL,
    url             text NOT NULL,
    url_digest      bigint NOT NULL,
    title           text,
    redirect_status integer NOT NULL DEFAULT 302 CHECK (redirect_status IN (301, 302, 307, 308)),
    expires_at      timestamptz,
    deactivated     boolean NOT NULL DEFAULT false,
    block_reason    text,
    moderation_note text NOT NULL DEFAULT '',
    deleted_at      timestamptz,
    ever_stopped    boolean NOT NULL DEFAULT false,
    version         integer NOT NULL DEFAULT 1,
    created_at      timestamptz NOT NULL,
    updated_at      timestamptz NOT NULL
);
CREATE INDEX links_newest_first ON links (tenant_id, created_at, id) WHERE deleted_at IS NULL;
CREATE INDEX links_by_destination ON links (url_digest, tenant_id) WHERE deleted_at IS NULL;
CREATE INDEX links_ever_stopped ON links (id) WHERE ever_stopped;

CREATE TABLE idempotency_keys (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    key        text COLLATE "C" NOT NULL,
    input_hash bytea NOT NULL,
    link_id    uuid NOT NULL,
    created_at timestamptz NOT NULL,
    UNIQUE (tenant_id, key)
);
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);

-- What the redirect plane may know. The projected_ views are all that its Postgres role needs to read.
CREATE VIEW projected_links AS
SELECT l.id, l.tenant_id, l.hostname, l.code, l.any_case, l.url, l.redirect_status, l.expires_at,
       l.deactivated, l.block_reason, l.deleted_at IS NOT NULL AS deleted, l.ever_stopped,
       (SELECT epoch FROM installation) AS epoch, l.version
FROM links l;

CREATE VIEW projected_tenants AS
SELECT t.id, t.suspended_at IS NOT NULL AS suspended, (SELECT epoch FROM installation) AS epoch, t.version
FROM tenants t;

CREATE VIEW projected_codes AS SELECT id, hostname, folded, code, any_case FROM reservations;
