-- +goose Up

CREATE EXTENSION IF NOT EXISTS pg_trgm;

-- A short pending list keeps both a search, which reads all of it, and the insert that merges it quick.
-- The index is not partial, since the planner would then ignore its statistics and use it for common words too.
CREATE INDEX links_search ON links
    USING gin ((lower(code COLLATE "default" || E'\n' || coalesce(title, '') || E'\n' || url)) gin_trgm_ops)
    WITH (gin_pending_list_limit = 256);
