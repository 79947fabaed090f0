-- +goose Up

ALTER TABLE links ADD private boolean NOT NULL DEFAULT false, ADD block_credit text;
CREATE OR REPLACE VIEW projected_links AS
SELECT l.id, l.tenant_id, l.hostname, l.code, l.any_case, l.url, l.redirect_status, l.expires_at,
       l.deactivated, l.block_reason, l.deleted_at IS NOT NULL AS deleted, l.ever_stopped,
       (SELECT epoch FROM installation) AS epoch, l.version, l.block_credit
FROM links l;

-- Everywhere that a link or a domain sends visitors, and everywhere that those pages redirect to.
CREATE TABLE destinations (
    subject_id   uuid NOT NULL,   -- a link or a domain
    hop_of       bigint NOT NULL, -- the digest of the destination that leads here, or 0
    digest       bigint NOT NULL, -- hashtextextended(location, 0)
    added_at     timestamptz NOT NULL,
    due_at       timestamptz,     -- null for a hop
    checked_at   timestamptz,
    broken_since timestamptz,
    urgent       boolean NOT NULL DEFAULT false,
    owner_told   boolean NOT NULL DEFAULT false,
    place        bytea NOT NULL,  -- the host backwards, then the path: a list entry's key is a prefix of it
    location     text NOT NULL,
    chain        jsonb,
    problem      text,
    PRIMARY KEY (subject_id, hop_of, digest)
);
CREATE INDEX destinations_by_place ON destinations (place);
CREATE INDEX destinations_due ON destinations (urgent, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX destinations_newly_broken ON destinations (broken_since) WHERE broken_since IS NOT NULL AND NOT owner_told;

-- The first re-screening works out each one's place.
INSERT INTO destinations (subject_id, hop_of, digest, added_at, due_at, place, location)
SELECT id, 0, hashtextextended(location, 0), created_at, now(), '', location FROM (
    SELECT id, created_at, url AS location FROM links WHERE deleted_at IS NULL AND code NOT LIKE '~probe-%'
    UNION SELECT id, created_at, unnest(ARRAY[root_url, fallback_url,
        pages #>> '{unknown,buttonUrl}', pages #>> '{expired,buttonUrl}', pages #>> '{deactivated,buttonUrl}']) FROM domains
) known WHERE location <> '';

CREATE TABLE list_entries (
    id         uuid PRIMARY KEY, -- a hash of the list and the entry
    created_at timestamptz NOT NULL,
    list       text NOT NULL,
    entry      text NOT NULL,    -- a host, which covers its subdomains, or a URL
    key        bytea NOT NULL,
    params     bytea[] NOT NULL,
    reason     text NOT NULL,
    note       text NOT NULL DEFAULT '',
    review     text CHECK (review IN ('held', 'confirmed', 'dismissed'))
);
CREATE INDEX list_entries_by_key ON list_entries (key);
CREATE INDEX list_entries_of_the_app ON list_entries (list, created_at, id) WHERE list IN ('block', 'allow');

-- Entries that have not yet been matched against the destinations.
CREATE TABLE unswept_entries (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    entry_id uuid NOT NULL
);
CREATE INDEX unswept_entries_by_entry ON unswept_entries (entry_id);

CREATE TABLE list_syncs (
    list      text PRIMARY KEY,
    entries   integer NOT NULL DEFAULT 0,
    digest    bytea,
    tried_at  timestamptz NOT NULL,
    synced_at timestamptz,
    problem   text
);

CREATE TABLE feed_calls (
    feed    text NOT NULL,
    month   date NOT NULL,
    calls   integer NOT NULL,
    by_jobs integer NOT NULL,
    PRIMARY KEY (feed, month)
);

-- What an analyst has overruled for a link: a list entry's ID, or the like hash of a verdict or signal.
CREATE TABLE clearances (
    link_id uuid NOT NULL,
    key     uuid NOT NULL,
    PRIMARY KEY (link_id, key)
);

-- What a link was before each edit.
CREATE TABLE link_versions (
    link_id     uuid NOT NULL,
    number      integer NOT NULL,
    replaced_at timestamptz NOT NULL,
    replaced_by uuid, -- a user or an API key
    fields      jsonb NOT NULL,
    PRIMARY KEY (link_id, number)
);
