-- +goose Up

CREATE TABLE users (
    id             uuid PRIMARY KEY,
    email          text NOT NULL UNIQUE,
    name           text NOT NULL,
    password_hash  text,
    sso_subject    text UNIQUE,
    platform_role  text,
    totp_secret    bytea,
    totp_enabled   boolean NOT NULL DEFAULT false,
    totp_last_step bigint NOT NULL DEFAULT 0,
    recovery_codes jsonb,
    created_at     timestamptz NOT NULL
);
CREATE INDEX users_on_staff ON users (email) WHERE platform_role IS NOT NULL;

CREATE TABLE sessions (
    id         uuid PRIMARY KEY,
    user_id    uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    generation bigint NOT NULL DEFAULT 0,
    rotated_at timestamptz,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);

CREATE TABLE mail_tokens (
    id          uuid PRIMARY KEY,
    purpose     text NOT NULL,
    email       text NOT NULL,
    secret_hash bytea NOT NULL UNIQUE,
    expires_at  timestamptz NOT NULL
);
CREATE INDEX mail_tokens_by_email ON mail_tokens (email);

CREATE TABLE memberships (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    user_id    uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    role       text NOT NULL,
    created_at timestamptz NOT NULL,
    UNIQUE (tenant_id, user_id)
);
CREATE INDEX memberships_by_user ON memberships (user_id, created_at);

CREATE TABLE invitations (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    email       text NOT NULL,
    role        text NOT NULL,
    secret_hash bytea NOT NULL UNIQUE,
    closed      boolean NOT NULL DEFAULT false,
    expires_at  timestamptz NOT NULL
);
CREATE INDEX invitations_by_tenant ON invitations (tenant_id, id);
CREATE INDEX invitations_by_email ON invitations (email);

ALTER TABLE api_keys ADD expires_at timestamptz, ADD last_used_at timestamptz, ADD revoked_at timestamptz;

ALTER TABLE tenants ADD deleted_at timestamptz;
CREATE OR REPLACE VIEW projected_tenants AS
SELECT t.id, t.suspended_at IS NOT NULL AS suspended, (SELECT epoch FROM installation) AS epoch, t.version,
       t.deleted_at IS NOT NULL AS deleted
FROM tenants t;
CREATE INDEX links_deleted_not_erased ON links (tenant_id) WHERE deleted_at IS NOT NULL AND url <> '';

-- It holds IDs, never a person's name or address, so deleting an account needs no change here.
CREATE TABLE audit_events (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL,
    actor_kind text NOT NULL,
    actor_id   uuid,
    action     text NOT NULL,
    subject_id uuid,
    detail     text NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL
);
CREATE INDEX audit_events_newest_first ON audit_events (tenant_id, created_at, id);
CREATE INDEX audit_events_by_age ON audit_events USING brin (created_at);
CREATE TRIGGER audit_events_append_only BEFORE UPDATE OR TRUNCATE ON audit_events EXECUTE FUNCTION refuse_change();
CREATE TRIGGER audit_events_kept_two_years BEFORE DELETE ON audit_events
    FOR EACH ROW WHEN (OLD.created_at > now() - interval '2 years') EXECUTE FUNCTION refuse_change();
