-- +goose Up

CREATE TABLE webhook_endpoints (
    id               uuid PRIMARY KEY,
    tenant_id        uuid NOT NULL REFERENCES tenants,
    url              text NOT NULL,
    description      text NOT NULL,
    events           text[] NOT NULL,
    secret           bytea NOT NULL, -- sealed
    old_secret       bytea,          -- sealed; it signs too, until old_secret_until
    old_secret_until timestamptz,
    disabled_for     text,           -- null while it is enabled
    failing_since    timestamptz,    -- the first failure after the last success
    paused_until     timestamptz,
    leased_until     timestamptz NOT NULL DEFAULT now(), -- by the database's clock
    created_at       timestamptz NOT NULL,
    deleted_at       timestamptz
);
CREATE INDEX webhook_endpoints_by_tenant ON webhook_endpoints (tenant_id);

-- No foreign key: an endpoint that goes must neither hold up nor fail the change that emits to it.
CREATE TABLE webhook_deliveries (
    id              uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    endpoint_id     uuid NOT NULL,
    type            text NOT NULL,
    payload         text NOT NULL,
    created_at      timestamptz NOT NULL,
    due_at          timestamptz, -- null once it is delivered or given up
    retries         integer NOT NULL DEFAULT 0, -- how far along its schedule it is
    attempts        integer NOT NULL DEFAULT 0, -- also counts those made by hand
    -- The rest describe the last attempt.
    succeeded       boolean NOT NULL DEFAULT false,
    attempted_at    timestamptz,
    duration_ms     integer,
    response_status integer,
    response_body   text,
    problem         text
);
CREATE INDEX webhook_deliveries_newest_first ON webhook_deliveries (endpoint_id, created_at, id);
CREATE INDEX webhook_deliveries_waiting ON webhook_deliveries (endpoint_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX webhook_deliveries_finished ON webhook_deliveries (endpoint_id, created_at, id) WHERE due_at IS NULL;

-- Expiries that are still to be announced. Whoever deletes a row announces it.
CREATE TABLE link_expiries (
    link_id uuid PRIMARY KEY,
    at      timestamptz NOT NULL
);
CREATE INDEX link_expiries_soonest_first ON link_expiries (at);

-- +goose StatementBegin
CREATE FUNCTION await_link_expiry() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.expires_at IS NULL THEN
        DELETE FROM link_expiries WHERE link_id = NEW.id;
    ELSIF OLD.expires_at IS NULL OR greatest(OLD.expires_at, NEW.expires_at) > NEW.updated_at THEN
        INSERT INTO link_expiries VALUES (NEW.id, NEW.expires_at) ON CONFLICT (link_id) DO UPDATE SET at = excluded.at;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER links_new_expiry AFTER INSERT ON links FOR EACH ROW
    WHEN (NEW.expires_at > NEW.updated_at) EXECUTE FUNCTION await_link_expiry();
CREATE TRIGGER links_changed_expiry AFTER UPDATE OF expires_at ON links FOR EACH ROW
    WHEN (OLD.expires_at IS DISTINCT FROM NEW.expires_at) EXECUTE FUNCTION await_link_expiry();

INSERT INTO link_expiries SELECT id, expires_at FROM links WHERE expires_at > now();
