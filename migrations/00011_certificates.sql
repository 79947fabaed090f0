-- +goose Up

-- What is known of a host's certificate, and the order in hand. The chain and key are in hosts.
CREATE TABLE certificates (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(), -- new for each owner, which shuts out an earlier one's order
    hostname     text NOT NULL UNIQUE REFERENCES hosts (hostname),
    wanted       boolean NOT NULL DEFAULT false, -- DNS would let the authority validate
    by_dns       boolean NOT NULL DEFAULT false,
    uploaded     boolean NOT NULL DEFAULT false,
    issuer       text NOT NULL DEFAULT '',
    expires_at   timestamptz,
    renew_at     timestamptz,
    overdue_at   timestamptz,
    alarmed_days integer,     -- the last alarm raised
    due_at       timestamptz NOT NULL, -- when a worker next has something to do
    failures     integer NOT NULL DEFAULT 0,
    retry_at     timestamptz, -- after a failure, the soonest that a DNS check may bring due_at
    problem      text NOT NULL DEFAULT '',
    order_url    text NOT NULL DEFAULT '',
    order_key    bytea,       -- sealed like hosts.sealed_key
    dns_answer   text         -- the DNS-01 challenge in hand
);
CREATE INDEX certificates_due ON certificates (due_at) WHERE wanted AND NOT uploaded;
CREATE INDEX certificates_overdue ON certificates (overdue_at);

CREATE TABLE acme_accounts (
    directory    text PRIMARY KEY,
    sealed_key   bytea NOT NULL,
    url          text NOT NULL DEFAULT '',
    paused_until timestamptz -- the authority has asked for no requests before this
);
