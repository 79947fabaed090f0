-- +goose Up

-- A domain is one tenant's claim to a hostname. Removing it keeps the row, so that the same tenant
-- gets its links back by adding the name again.
ALTER TABLE domains
    DROP CONSTRAINT domains_hostname_key,
    ADD CONSTRAINT domains_one_claim UNIQUE (tenant_id, hostname),
    ADD proof text NOT NULL DEFAULT '',
    ADD claimed_at timestamptz,
    ADD verified_at timestamptz,
    ADD proof_lost_at timestamptz,
    ADD removed_at timestamptz,
    ADD checked_at timestamptz,
    ADD findings jsonb,
    ADD is_default boolean NOT NULL DEFAULT false,
    ADD easy_codes boolean NOT NULL DEFAULT false,
    ADD root_url text NOT NULL DEFAULT '',
    ADD fallback_url text NOT NULL DEFAULT '',
    ADD pages jsonb,
    ADD apple_association text NOT NULL DEFAULT '',
    ADD asset_links text NOT NULL DEFAULT '';
UPDATE domains SET verified_at = created_at;
CREATE UNIQUE INDEX domains_one_default ON domains (tenant_id) WHERE is_default;

-- A host is a name that has ever been proven. Its version runs on from one owner to the next.
CREATE TABLE hosts (
    id               uuid PRIMARY KEY,
    hostname         text NOT NULL UNIQUE,
    domain_id        uuid UNIQUE REFERENCES domains, -- null while nobody owns it
    version          integer NOT NULL DEFAULT 1,
    chain            text,  -- PEM, leaf first
    sealed_key       bytea, -- PKCS #8, sealed under WAYPOST_CERTIFICATE_KEY for the purpose "certificate HOSTNAME"
    challenge_token  text,  -- the HTTP-01 challenge in hand
    challenge_answer text
);
INSERT INTO hosts (id, hostname, domain_id) SELECT id, hostname, id FROM domains;

CREATE VIEW projected_hosts AS
SELECT h.id, h.hostname, d.tenant_id, coalesce(d.shared, false) AS shared, coalesce(d.root_url, '') AS root_url,
       coalesce(d.fallback_url, '') AS fallback_url, d.pages, coalesce(d.apple_association, '') AS apple_association,
       coalesce(d.asset_links, '') AS asset_links, h.chain, h.sealed_key, h.challenge_token, h.challenge_answer,
       (SELECT epoch FROM installation) AS epoch, h.version
FROM hosts h LEFT JOIN domains d ON d.id = h.domain_id;
