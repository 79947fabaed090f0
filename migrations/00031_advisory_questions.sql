-- +goose Up
-- When the feed is next asked about a block that it caused. That goes on after its advisory has lapsed.
ALTER TABLE findings ADD ask_at timestamptz;
CREATE INDEX findings_to_ask ON findings (ask_at) WHERE ask_at IS NOT NULL;

UPDATE findings SET ask_at = expires_at WHERE expires_at IS NOT NULL;
UPDATE findings f SET ask_at = now()
FROM cases c JOIN links l ON l.id = c.link_id
WHERE c.id = f.case_id AND f.title = 'webrisk' AND f.source = 'feed' AND f.ask_at IS NULL AND c.closed_at IS NULL
    AND l.block_reason IS NOT NULL AND l.moderation_note = 'The feed''s advisory has lapsed.';
