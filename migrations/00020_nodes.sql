-- +goose Up

-- What each redirect node's shipper last said of itself.
CREATE TABLE nodes (
    name          text PRIMARY KEY,
    backlog_bytes bigint NOT NULL CHECK (backlog_bytes >= 0),
    heard_at      timestamptz NOT NULL
);
