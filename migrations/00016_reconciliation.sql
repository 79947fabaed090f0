-- +goose Up

-- The CDN log lines that have been counted, for as long as a line may arrive late.
CREATE TABLE cdn_lines (
    day date NOT NULL,
    key uuid NOT NULL,
    PRIMARY KEY (day, key)
);

-- What was served on a UTC day: a row per run of a node, and one with the nil ID for the CDN.
CREATE TABLE served_tallies (
    day    date NOT NULL,
    id     uuid NOT NULL,
    served bigint NOT NULL CHECK (served >= 0),
    PRIMARY KEY (day, id)
);

-- The latest comparison of each day. `reported` outlasts a day's recovery, so operators get one mail.
CREATE TABLE click_reconciliations (
    day        date PRIMARY KEY,
    served     bigint NOT NULL,
    stored     bigint NOT NULL,
    shown      bigint NOT NULL,
    drift      double precision NOT NULL,
    reported   boolean NOT NULL DEFAULT false,
    checked_at timestamptz NOT NULL
);
