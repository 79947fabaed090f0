-- +goose Up

-- A link's charge always moves its price from the wallet to revenue. From now on it says so in its own row, in place
-- of two entries that took 320 bytes. Earlier charges keep theirs.
ALTER TABLE ledger_transactions ADD price bigint;
ALTER TABLE ledger_transactions ADD CONSTRAINT ledger_transactions_price
    CHECK (price IS NULL OR kind = 'link_charge' AND price > 0) NOT VALID;
