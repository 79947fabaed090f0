-- +goose Up

-- The five UTM parameters that the visitor was sent on with, with tabs between them. Null if there were none.
ALTER TABLE clicks ADD utm text;

CREATE TABLE campaigns (
    id           uuid PRIMARY KEY,
    tenant_id    uuid NOT NULL REFERENCES tenants,
    name         text NOT NULL,
    channels     jsonb NOT NULL,
    destinations jsonb NOT NULL,
    schedule     jsonb NOT NULL,
    link_ids     uuid[] NOT NULL, -- for each destination, one for each channel
    created_at   timestamptz NOT NULL
);
CREATE UNIQUE INDEX campaign_name_is_taken ON campaigns (tenant_id, lower(name));
CREATE INDEX campaigns_by_age ON campaigns (tenant_id, created_at, id);

-- A share with a selection has an ID that is made from it. Without one, the ID is a link's or the tenant's.
ALTER TABLE stats_shares
    ADD selection jsonb, ADD password_hash text, ADD ends_at timestamptz,
    ADD with_conversions boolean NOT NULL DEFAULT false;
CREATE INDEX stats_shares_by_tenant ON stats_shares (tenant_id);

-- A weekly or monthly mail of figures, to one address.
CREATE TABLE digests (
    id           uuid PRIMARY KEY,
    tenant_id    uuid NOT NULL REFERENCES tenants,
    selection    jsonb NOT NULL,
    cadence      text NOT NULL CHECK (cadence IN ('weekly', 'monthly')),
    email        text NOT NULL,
    user_id      uuid,                 -- set for a member, who gets it only while they are one
    token        text NOT NULL UNIQUE, -- confirms it, and ends it
    confirmed    boolean NOT NULL,
    with_conversions boolean NOT NULL,
    due_at       timestamptz NOT NULL,
    created_at   timestamptz NOT NULL
);
CREATE INDEX digests_by_tenant ON digests (tenant_id);
CREATE INDEX digests_by_due ON digests (due_at);

ALTER TABLE campaigns ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON campaigns USING (tenant_id = current_tenant());
ALTER TABLE digests ENABLE ROW LEVEL SECURITY;
CREATE POLICY tenant ON digests USING (tenant_id = current_tenant());

CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON campaigns FOR EACH ROW EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON digests FOR EACH ROW EXECUTE FUNCTION journal_row('id');
