-- +goose Up

-- The installation's one GeoIP download, which each machine copies to its own file.
CREATE TABLE geoip_database (
    only_row      boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    source        text NOT NULL,
    release       text NOT NULL,
    built_at      timestamptz NOT NULL,
    downloaded_at timestamptz NOT NULL,
    mmdb          bytea NOT NULL
);
