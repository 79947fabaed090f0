-- +goose Up
-- Tags are stored in lower case. A link with none costs this index nothing.
CREATE INDEX links_tag_search ON links USING gin ((tags::text) gin_trgm_ops)
    WITH (gin_pending_list_limit = 256) WHERE tags IS NOT NULL;
