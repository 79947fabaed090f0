-- +goose Up

-- The link count and quotas live here because this row is already a tenant's one hot lock.
ALTER TABLE wallets
    ADD debt bigint NOT NULL DEFAULT 0 CHECK (debt >= 0),
    ADD price_per_link bigint CHECK (price_per_link >= 0),
    ADD low_balance bigint NOT NULL DEFAULT 0,
    ADD live_links bigint NOT NULL DEFAULT 0,
    ADD link_quota bigint,
    ADD domain_quota bigint,
    ADD member_quota bigint,
    ADD CONSTRAINT wallets_pay_debt_first CHECK (balance <= 0 OR debt = 0);
UPDATE wallets w SET live_links = (SELECT count(*) FROM links l WHERE l.tenant_id = w.tenant_id AND l.deleted_at IS NULL);

-- A trigger sees each crossing exactly once, whichever statement moved the money.
-- +goose StatementBegin
CREATE FUNCTION queue_low_balance_notice() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO river_job (kind, args, max_attempts) VALUES ('low_balance', jsonb_build_object('tenantId', NEW.tenant_id), 10);
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER wallets_low_balance AFTER UPDATE OF balance ON wallets FOR EACH ROW
    WHEN (OLD.balance >= NEW.low_balance AND NEW.balance < NEW.low_balance) EXECUTE FUNCTION queue_low_balance_notice();

CREATE TABLE top_ups (
    id             uuid PRIMARY KEY,
    tenant_id      uuid NOT NULL REFERENCES tenants,
    provider       text NOT NULL,
    amount         bigint NOT NULL CHECK (amount > 0),
    currency       text NOT NULL,
    email          text NOT NULL,
    checkout_id    text NOT NULL DEFAULT '',
    checkout_url   text NOT NULL DEFAULT '',
    payment_id     text,
    status         text NOT NULL,
    taken_back     bigint NOT NULL DEFAULT 0 CHECK (taken_back BETWEEN 0 AND amount),
    receipt_number bigint UNIQUE,
    seller         jsonb,
    created_at     timestamptz NOT NULL,
    paid_at        timestamptz,
    UNIQUE (provider, payment_id)
);
CREATE INDEX top_ups_newest_first ON top_ups (tenant_id, created_at, id);

-- Refunds and disputes, as the provider last described each. One may arrive before its payment does.
CREATE TABLE payment_claims (
    provider   text NOT NULL,
    payment_id text NOT NULL,
    kind       text NOT NULL,
    key        text NOT NULL,
    amount     bigint NOT NULL CHECK (amount >= 0),
    stands     boolean NOT NULL,
    stage      integer NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (provider, payment_id, kind, key)
);

ALTER TABLE ledger_transactions ADD top_up_id uuid REFERENCES top_ups, ADD reverses_id uuid REFERENCES ledger_transactions;
CREATE INDEX ledger_transactions_by_top_up ON ledger_transactions (top_up_id) WHERE top_up_id IS NOT NULL;
CREATE UNIQUE INDEX ledger_transactions_one_payment ON ledger_transactions (top_up_id) WHERE kind = 'top_up';
CREATE UNIQUE INDEX ledger_transactions_one_reversal ON ledger_transactions (reverses_id) WHERE reverses_id IS NOT NULL;

-- A sequence would leave gaps, which a receipt's number may not have.
ALTER TABLE installation ADD last_receipt bigint NOT NULL DEFAULT 0;

-- It outlives the account, so that signing up again earns nothing. It holds no readable address.
CREATE TABLE sign_up_credits (address_hash bytea PRIMARY KEY);

ALTER TABLE users ADD terms_accepted_at timestamptz;
