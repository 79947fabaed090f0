-- +goose Up

-- It is part of `clicks`, as archived_clicks is.
ALTER TABLE click_totals ADD imported_clicks bigint NOT NULL DEFAULT 0;

CREATE TABLE imports (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    name       text NOT NULL,
    state      text NOT NULL,
    message    text NOT NULL DEFAULT '',
    options    jsonb NOT NULL,
    layout     jsonb NOT NULL DEFAULT '{}',
    preview    jsonb,
    row_count  integer NOT NULL DEFAULT 0,
    progress   jsonb NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL,
    user_id    uuid,        -- who started it: a user or an API key
    key_id     uuid,
    is_file    boolean NOT NULL,
    account    bytea,       -- sealed, and kept only until its links have been read
    worker     uuid,        -- the only one whose writes count
    touched_at timestamptz NOT NULL,
    cleared    boolean NOT NULL DEFAULT false -- of its file and of the rows that went in
);
CREATE INDEX imports_newest_first ON imports (tenant_id, created_at);
CREATE INDEX imports_at_work ON imports (touched_at) WHERE state IN ('READING', 'RUNNING');

-- The upload is kept here so that any process can read it.
CREATE TABLE import_files (
    import_id uuid NOT NULL REFERENCES imports ON DELETE CASCADE,
    number    integer NOT NULL,
    data      bytea NOT NULL, -- one zstd frame
    PRIMARY KEY (import_id, number)
);
ALTER TABLE import_files ALTER data SET STORAGE EXTERNAL;

CREATE TABLE import_rows (
    import_id  uuid NOT NULL,
    number     integer NOT NULL,
    line       integer NOT NULL,
    url_digest bigint NOT NULL,
    claim      text COLLATE "C" NOT NULL, -- the same for two rows that stand for one link
    hostname   text NOT NULL,
    verdict    text NOT NULL,
    reason     text,                      -- why it failed, or would
    content    bytea NOT NULL,            -- a linkfile.Row as JSON
    PRIMARY KEY (import_id, number)
);
CREATE INDEX import_rows_failed ON import_rows (import_id, number) WHERE reason IS NOT NULL;
