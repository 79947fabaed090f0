-- +goose Up

ALTER TABLE installation ADD untrusted_paused boolean NOT NULL DEFAULT false;

CREATE TABLE standings (
    tenant_id   uuid PRIMARY KEY REFERENCES tenants,
    ruling      text CHECK (ruling IN ('granted', 'withdrawn', 'chargeback')),
    funds       bigint NOT NULL DEFAULT 0, -- paid or credited by hand, less what went back
    day         date,
    links_today integer NOT NULL DEFAULT 0
);
-- Tenants from before there were limits keep their freedom.
INSERT INTO standings (tenant_id, ruling) SELECT id, 'granted' FROM tenants;

CREATE TABLE cases (
    id         uuid PRIMARY KEY,
    subject_id uuid NOT NULL, -- the link, or else the tenant or list entry
    link_id    uuid,
    tenant_id  uuid,
    held_entry text,
    severity   smallint NOT NULL,
    sources    text[] NOT NULL,
    opened_at  timestamptz NOT NULL,
    claimed_by uuid,
    claimed_at timestamptz,
    alerted_at timestamptz,
    closed_at  timestamptz,
    outcome    text,
    decided_by uuid,
    note       text
);
CREATE UNIQUE INDEX cases_one_open ON cases (subject_id) WHERE closed_at IS NULL;
CREATE INDEX cases_by_link ON cases (link_id);
CREATE INDEX cases_by_tenant ON cases (tenant_id);
CREATE INDEX cases_closed ON cases (closed_at) WHERE closed_at IS NOT NULL;

CREATE TABLE findings (
    case_id    uuid NOT NULL REFERENCES cases ON DELETE CASCADE,
    key        uuid NOT NULL, -- the same finding made twice is kept once
    source     text NOT NULL,
    title      text NOT NULL,
    detail     text NOT NULL,
    contact    text,
    location   text,          -- what a feed listed
    expires_at timestamptz,   -- when the feed's word lapses, if it does
    created_at timestamptz NOT NULL,
    PRIMARY KEY (case_id, key)
);
CREATE INDEX findings_expiring ON findings (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE waves (
    id          uuid PRIMARY KEY,
    description text NOT NULL,
    reason      text NOT NULL,
    reviewer_id uuid,
    created_at  timestamptz NOT NULL,
    undone_at   timestamptz
);

-- It refers to nothing, so that it outlives the tenant, and holds the reviewer's ID but not their name.
CREATE TABLE evidence (
    id          uuid PRIMARY KEY,
    created_at  timestamptz NOT NULL,
    action      text NOT NULL CHECK (action IN ('block', 'reinstate', 'suspend', 'unsuspend')),
    tenant_id   uuid NOT NULL,
    link_id     uuid,
    link        text,
    destination text,
    reason      text,
    feed        text,
    match       text,
    score       smallint,
    reviewer_id uuid,
    wave_id     uuid,
    note        text NOT NULL
);
CREATE INDEX evidence_newest_first ON evidence (created_at, id);
CREATE INDEX evidence_by_link ON evidence (link_id, created_at);
CREATE INDEX evidence_by_tenant ON evidence (tenant_id, created_at);
CREATE INDEX evidence_by_wave ON evidence (wave_id) WHERE wave_id IS NOT NULL;
CREATE TRIGGER evidence_append_only BEFORE UPDATE OR TRUNCATE ON evidence EXECUTE FUNCTION refuse_change();
CREATE TRIGGER evidence_kept_two_years BEFORE DELETE ON evidence
    FOR EACH ROW WHEN (OLD.created_at > now() - interval '2 years') EXECUTE FUNCTION refuse_change();
