-- +goose Up

-- How long a change took to show at a redirect address. Kept for seven days.
CREATE TABLE probes (
    id         uuid PRIMARY KEY,
    address    text NOT NULL,
    step       text NOT NULL,
    seconds    double precision NOT NULL,
    bound      double precision NOT NULL,
    problem    text,
    created_at timestamptz NOT NULL
);
CREATE INDEX probes_by_age ON probes (created_at, id);
