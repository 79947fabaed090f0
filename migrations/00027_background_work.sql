-- +goose Up
-- The edits that a rebuild writes first. A new link is not in it.
CREATE INDEX links_recently_edited ON links (updated_at) WHERE version > 1;

-- River's rescuer finds a wave whose worker was killed.
ALTER TABLE waves DROP worked_at;

-- How fast each link is being clicked, whichever process stored the clicks. A row lasts minutes, so none is logged.
CREATE UNLOGGED TABLE click_rates (
    link_id     uuid PRIMARY KEY,
    since       timestamptz NOT NULL, -- the start of the link's current minute
    this_minute bigint NOT NULL,
    last_minute bigint NOT NULL DEFAULT 0,
    surged_at   timestamptz
) WITH (fillfactor = 50);
CREATE INDEX click_rates_surged ON click_rates (surged_at) WHERE surged_at IS NOT NULL;
ALTER TABLE click_rates ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON click_rates USING (EXISTS (SELECT FROM links p WHERE p.id = link_id OFFSET 0));
