-- +goose Up
-- What the last check found wrong with the CDN.
CREATE TABLE cdn_faults (
    kind     text PRIMARY KEY,
    problem  text NOT NULL,
    harmful  boolean NOT NULL,
    witness  text NOT NULL, -- the hostname that showed it, if that took a second one
    since    timestamptz NOT NULL
);
