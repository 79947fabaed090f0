-- +goose Up

-- A day of what visitors see changing. It lets a Redis that is behind catch up, brings stops to the nodes without
-- Redis, and says what to purge from a CDN.
CREATE TABLE projection_changes (
    xid        xid8 NOT NULL DEFAULT pg_current_xact_id(),
    changed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    subject    text NOT NULL CHECK (subject IN ('link', 'tenant', 'host')),
    stop       boolean NOT NULL, -- it may be a stop, or the lifting of one
    purged     text[] NOT NULL DEFAULT '{}', -- from these caches
    ids        uuid[] NOT NULL
);
ALTER TABLE projection_changes ALTER ids SET STORAGE EXTERNAL;
CREATE INDEX projection_changes_by_transaction ON projection_changes (xid);
CREATE INDEX projection_changes_by_age ON projection_changes (changed_at);

-- +goose StatementBegin
CREATE FUNCTION log_link_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO projection_changes (subject, stop, ids)
        SELECT 'link', ever_stopped, array_agg(id)
        FROM (SELECT id, ever_stopped, row_number() OVER () / 5000 AS page FROM later) l GROUP BY ever_stopped, page;
    ELSE
        -- Not a join, whose plan is kept from the first statement, however few rows that had.
        INSERT INTO projection_changes (subject, stop, ids)
        SELECT 'link', ever_stopped, array_agg(id) FROM (
            SELECT id, ever_stopped, row_number() OVER () / 5000 AS page
            FROM (SELECT id, ever_stopped, version FROM later EXCEPT SELECT id, ever_stopped, version FROM earlier) l
        ) l GROUP BY ever_stopped, page;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER log_insert AFTER INSERT ON links REFERENCING NEW TABLE AS later EXECUTE FUNCTION log_link_changes();
CREATE TRIGGER log_update AFTER UPDATE ON links REFERENCING OLD TABLE AS earlier NEW TABLE AS later
    EXECUTE FUNCTION log_link_changes();

-- Its arguments are the subject, and the column whose change is a stop.
-- +goose StatementBegin
CREATE FUNCTION log_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.version IS DISTINCT FROM NEW.version THEN
        INSERT INTO projection_changes (subject, stop, ids)
        VALUES (TG_ARGV[0], to_jsonb(OLD) -> TG_ARGV[1] IS DISTINCT FROM to_jsonb(NEW) -> TG_ARGV[1], ARRAY[NEW.id]);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER log AFTER INSERT OR UPDATE ON hosts FOR EACH ROW EXECUTE FUNCTION log_change('host', 'domain_id');
CREATE TRIGGER log AFTER INSERT OR UPDATE ON tenants
    FOR EACH ROW WHEN (NEW.version > 1) EXECUTE FUNCTION log_change('tenant', 'version');

CREATE VIEW projected_stops AS SELECT xid, changed_at, subject, ids FROM projection_changes WHERE stop;

-- The nodes' role, whatever it is called, may read the new view too.
-- +goose StatementBegin
DO $$
DECLARE
    reader regrole;
BEGIN
    FOR reader IN
        SELECT grantee FROM pg_class, aclexplode(relacl)
        WHERE oid = 'projected_links'::regclass AND privilege_type = 'SELECT' AND grantee NOT IN (0, relowner)
    LOOP
        EXECUTE format('GRANT SELECT ON projected_stops TO %s', reader);
    END LOOP;
END $$;
-- +goose StatementEnd

-- The last `serve` to start sets it, so that commands which were given fewer settings agree.
ALTER TABLE installation ADD projection_bytes bigint NOT NULL DEFAULT 0;

ALTER TABLE nodes ADD region text NOT NULL DEFAULT '', ADD lag_seconds float8, ADD replica_lag_seconds float8;
