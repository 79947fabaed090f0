-- +goose Up
-- What an operator must see to: money that was paid and not credited, and a provider's refusal to take any.
CREATE TABLE payment_problems (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    provider   text NOT NULL,
    payment_id text NOT NULL, -- empty for a refusal, of which the latest is kept
    top_up_id  uuid,
    amount     bigint NOT NULL,
    currency   text NOT NULL,
    reason     text NOT NULL,
    seen_at    timestamptz NOT NULL,
    settled_at timestamptz,
    UNIQUE (provider, payment_id)
);
