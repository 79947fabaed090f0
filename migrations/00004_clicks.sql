-- +goose Up

-- How far each segment of each node's log has been stored.
CREATE TABLE click_segments (
    id          uuid PRIMARY KEY,
    next_offset bigint NOT NULL,
    updated_at  timestamptz NOT NULL
);

-- A row exists for exactly as long as its clicks are missing from click_totals. Its Redis hash is
-- named by the token, since a restored database gives out the same IDs again.
CREATE TABLE uncounted_batches (
    id    bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    token uuid NOT NULL DEFAULT gen_random_uuid()
);

CREATE TABLE clicks (
    id         bigserial,
    batch_id   bigint NOT NULL,
    at         timestamptz NOT NULL,
    visitor    bigint NOT NULL,
    tenant_id  uuid NOT NULL,
    link_id    uuid NOT NULL,
    class      smallint NOT NULL,
    variant    smallint NOT NULL,
    scanned    boolean NOT NULL,
    country    text,
    region     text,
    city       text,
    referrer   text,
    language   text,
    user_agent text NOT NULL
) PARTITION BY RANGE (at);
CREATE INDEX clicks_by_link ON clicks (link_id, at);
CREATE INDEX clicks_by_batch ON clicks (batch_id);
CREATE TRIGGER clicks_insert_only BEFORE UPDATE OR DELETE ON clicks EXECUTE FUNCTION refuse_change();

-- One partition per UTC day. Attaching, unlike CREATE ... PARTITION OF, blocks no reader.
-- +goose StatementBegin
CREATE FUNCTION ensure_click_partition(day date) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name text := 'clicks_' || to_char(day, 'YYYYMMDD');
BEGIN
    IF to_regclass(name) IS NOT NULL THEN RETURN; END IF;
    PERFORM pg_advisory_xact_lock(hashtext('waypost.click_partitions'));
    IF EXISTS (SELECT FROM pg_class WHERE relname = name AND pg_table_is_visible(oid)) THEN RETURN; END IF;
    EXECUTE format('CREATE TABLE %I (LIKE clicks INCLUDING DEFAULTS)', name);
    EXECUTE format('ALTER TABLE clicks ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
        name, day::timestamp AT TIME ZONE 'UTC', (day + 1)::timestamp AT TIME ZONE 'UTC');
END $$;
-- +goose StatementEnd

CREATE TABLE click_totals (
    link_id    uuid PRIMARY KEY,
    clicks     bigint NOT NULL,
    bot_clicks bigint NOT NULL
) WITH (fillfactor = 70);
