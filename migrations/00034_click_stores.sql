-- +goose Up

-- One row: where clicks are kept, and what Postgres knows of ClickHouse.
CREATE TABLE click_store (
    only_row        boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    place           text NOT NULL DEFAULT 'postgres' CHECK (place IN ('postgres', 'moving', 'clickhouse')),
    installation    uuid NOT NULL DEFAULT gen_random_uuid(), -- tells this installation's ClickHouse from another's
    loaded          bigint NOT NULL DEFAULT 0,               -- the last load that ClickHouse has whole
    retention       jsonb,                                   -- the retention that its tables have
    archived_before timestamptz NOT NULL DEFAULT 'epoch',    -- its earlier months are only in click_totals
    moved_batch     bigint NOT NULL DEFAULT -1,              -- the last batch that a move has taken
    unready_at      timestamptz                              -- when a process with no ClickHouse last saw a move
);
INSERT INTO click_store DEFAULT VALUES;

-- Batches on their way to ClickHouse. A row lasts about a second.
CREATE TABLE staged_clicks (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    load      bigint,                -- set before the first attempt, so that every attempt sends the same rows
    staged_at timestamptz NOT NULL,
    size      integer NOT NULL,
    counted   boolean NOT NULL,      -- it comes from a move, and is in the totals already
    rows      bytea NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, toast.autovacuum_vacuum_scale_factor = 0);
ALTER TABLE staged_clicks ALTER rows SET STORAGE EXTERNAL;

-- A batch whose clicks are in ClickHouse carries its own counts, in parallel arrays, for one shard of the links.
ALTER TABLE uncounted_batches
    ADD shard smallint NOT NULL DEFAULT 0,
    ADD tenants uuid[], ADD links uuid[], ADD times timestamptz[], ADD people integer[], ADD bots integer[];
ALTER TABLE uncounted_batches
    ALTER tenants SET STORAGE EXTERNAL, ALTER links SET STORAGE EXTERNAL, ALTER times SET STORAGE EXTERNAL,
    ALTER people SET STORAGE EXTERNAL, ALTER bots SET STORAGE EXTERNAL;
