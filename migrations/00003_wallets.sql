-- +goose Up

CREATE TABLE wallets (
    id        uuid PRIMARY KEY,
    tenant_id uuid NOT NULL UNIQUE REFERENCES tenants,
    currency  text NOT NULL,
    -- The upper bound is the largest integer that every JSON client reads exactly.
    balance   bigint NOT NULL DEFAULT 0 CHECK (balance BETWEEN 0 AND 9007199254740991)
) WITH (fillfactor = 50);

CREATE TABLE ledger_transactions (
    id              uuid PRIMARY KEY,
    tenant_id       uuid NOT NULL REFERENCES tenants,
    kind            text NOT NULL,
    link_id         uuid REFERENCES links,
    idempotency_key text COLLATE "C",
    note            text NOT NULL DEFAULT '',
    created_at      timestamptz NOT NULL,
    CHECK (kind <> 'link_charge' OR link_id IS NOT NULL)
);
CREATE INDEX ledger_transactions_by_tenant ON ledger_transactions (tenant_id, created_at, id);
CREATE UNIQUE INDEX ledger_transactions_once ON ledger_transactions (tenant_id, idempotency_key)
    WHERE idempotency_key IS NOT NULL;
CREATE UNIQUE INDEX ledger_transactions_one_charge ON ledger_transactions (link_id) WHERE link_id IS NOT NULL;

CREATE TABLE ledger_entries (
    id             uuid PRIMARY KEY,
    tenant_id      uuid NOT NULL,
    transaction_id uuid NOT NULL REFERENCES ledger_transactions,
    account        text NOT NULL,
    amount         bigint NOT NULL CHECK (amount <> 0)
);
CREATE INDEX ledger_entries_by_transaction ON ledger_entries (transaction_id);

-- Checked per statement rather than at commit, so the work is done before the wallet is locked.
-- +goose StatementBegin
CREATE FUNCTION refuse_unbalanced_entries() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM added GROUP BY transaction_id, tenant_id HAVING sum(amount) <> 0) THEN
        RAISE EXCEPTION 'the entries of a ledger transaction must sum to zero' USING ERRCODE = 'check_violation';
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER ledger_entries_balance AFTER INSERT ON ledger_entries
    REFERENCING NEW TABLE AS added EXECUTE FUNCTION refuse_unbalanced_entries();

CREATE TRIGGER ledger_transactions_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_transactions
    EXECUTE FUNCTION refuse_change();
CREATE TRIGGER ledger_entries_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_entries
    EXECUTE FUNCTION refuse_change();
