-- +goose Up

-- At most one row. Without it, the settings give the price.
CREATE TABLE price_list (
    id   uuid PRIMARY KEY,
    list jsonb NOT NULL
);

ALTER TABLE wallets ADD price_per_thousand bigint, ADD month_links bigint NOT NULL DEFAULT 0,
    ADD prepaid bigint NOT NULL DEFAULT 0, ADD plan_links bigint NOT NULL DEFAULT 0;
CREATE TRIGGER journal_price AFTER UPDATE OF price_per_thousand ON wallets
    FOR EACH ROW EXECUTE FUNCTION journal_row('id');

-- This month's links so far count towards its tiers.
UPDATE wallets w SET month = date_trunc('month', now() AT TIME ZONE 'UTC'), month_links = made, month_spent = spent
FROM (
    SELECT t.tenant_id, count(*) AS made, sum(coalesce(price, (
        SELECT amount FROM ledger_entries WHERE transaction_id = t.id AND account = 'revenue'))) AS spent
    FROM ledger_transactions t WHERE kind = 'link_charge' AND created_at >= date_trunc('month', now(), 'UTC') GROUP BY 1
) counted WHERE counted.tenant_id = w.tenant_id;

-- A link that a plan includes, or that an earlier charge paid ahead for, has a charge of 0.
ALTER TABLE ledger_transactions DROP CONSTRAINT ledger_transactions_price, ADD CONSTRAINT ledger_transactions_price
    CHECK (price IS NULL OR kind = 'link_charge' AND price >= 0) NOT VALID;

CREATE TABLE subscriptions (
    id        uuid PRIMARY KEY,
    tenant_id uuid NOT NULL UNIQUE REFERENCES tenants,
    plan      jsonb NOT NULL,       -- as it was listed when it was chosen
    since     timestamptz NOT NULL, -- each month ends on an anniversary of this
    months    integer NOT NULL,     -- how many are paid
    starts_at timestamptz NOT NULL, -- when the last was paid
    ends_at   timestamptz NOT NULL,
    warned_at timestamptz,
    ending    boolean NOT NULL
);
CREATE INDEX subscriptions_by_end ON subscriptions (ends_at);

-- The tiers that a wallet buys at. Its own price comes before the list, and the list before the settings.
CREATE FUNCTION tiers_of(own_per_thousand bigint, own_per_link bigint, usual bigint) RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT coalesce(
        CASE WHEN own_per_thousand IS NULL AND own_per_link IS NULL THEN (SELECT list -> 'tiers' FROM price_list) END,
        jsonb_build_array(jsonb_build_object('after', 0, 'perThousand',
            coalesce(own_per_thousand, own_per_link * 1000, usual))))
$$;

-- How many domains or members a workspace may have: its own quota or else the list's, raised by its plan.
CREATE FUNCTION allowance(tenant uuid, what text) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN base IS NOT NULL THEN
        greatest(base, (SELECT (plan ->> what)::bigint FROM subscriptions WHERE tenant_id = p.tenant_id)) END
    FROM wallets own JOIN wallets p ON p.tenant_id = payer_of(tenant), coalesce(
        CASE what WHEN 'domains' THEN own.domain_quota ELSE own.member_quota END,
        (SELECT (list ->> what)::bigint FROM price_list WHERE coalesce(p.price_per_link, p.price_per_thousand, 1) > 0)
    ) base WHERE own.tenant_id = tenant
$$;

-- Charges for new links and returns the sum, or raises the rule that it would break. It is one statement, so that the
-- wallet is locked for no round trip. wallet.Tariff predicts it, and a test compares the two.
-- +goose StatementBegin
CREATE FUNCTION charge_links(
    tenant uuid, charges uuid[], made uuid[], at timestamptz, this_month date, usual bigint, most bigint
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    payer uuid := lock_payer(tenant);
    how_many integer := cardinality(made);
    w wallets;
    tiers jsonb;
    tier integer := 0;
    so_far bigint;
    owed numeric;
    price bigint;
    prices bigint[];
    cost numeric := 0;
    broken text;
BEGIN
    SELECT * INTO w FROM wallets WHERE tenant_id = payer;
    tiers := tiers_of(w.price_per_thousand, w.price_per_link, usual);
    so_far := CASE WHEN w.month >= this_month THEN w.month_links ELSE 0 END;
    IF (tiers -> 0 ->> 'perThousand')::bigint > 0 THEN
        FOR i IN 1..how_many LOOP
            WHILE (tiers -> tier + 1 ->> 'after')::bigint < so_far + i LOOP
                tier := tier + 1;
            END LOOP;
            owed := CASE WHEN i <= w.plan_links THEN 0 ELSE (tiers -> tier ->> 'perThousand')::numeric END - w.prepaid;
            price := div(owed + 999, 1000);
            w.prepaid := price * 1000::numeric - owed;
            prices[i] := price;
            cost := cost + price;
        END LOOP;
        IF cost > most THEN
            PERFORM refuse('price_changed');
        ELSIF cost > w.balance THEN
            PERFORM refuse('wallets_balance_check');
        END IF;
        -- The sub-selects hide the arrays' lengths, so that Postgres keeps one plan.
        INSERT INTO ledger_transactions (id, tenant_id, kind, link_id, created_at, price, spender_id)
        SELECT c.id, payer, 'link_charge', c.link, at, c.price, nullif(tenant, payer)
        FROM unnest((SELECT charges), (SELECT made), (SELECT prices)) c (id, link, price);
    END IF;
    WITH after AS (
        UPDATE wallets SET balance = balance - CASE tenant_id WHEN payer THEN cost ELSE 0 END,
            prepaid = CASE tenant_id WHEN payer THEN w.prepaid ELSE prepaid END,
            plan_links = greatest(plan_links - how_many, 0),
            live_links = live_links + CASE tenant_id WHEN tenant THEN how_many ELSE 0 END,
            month = greatest(month, this_month),
            month_spent = cost + CASE WHEN month >= this_month THEN month_spent ELSE 0 END,
            month_links = how_many + CASE WHEN month >= this_month THEN month_links ELSE 0 END
        WHERE tenant_id IN (tenant, payer)
        RETURNING CASE WHEN debt > 0 THEN 'wallet_in_debt' WHEN live_links > link_quota THEN 'link_quota'
            WHEN month_spent > monthly_limit THEN 'monthly_limit' END AS rule
    )
    SELECT max(rule) INTO broken FROM after;
    IF broken IS NOT NULL THEN
        PERFORM refuse(broken);
    END IF;
    RETURN cost;
END $$;
-- +goose StatementEnd

CREATE TABLE promo_codes (
    id         uuid PRIMARY KEY,
    code       text NOT NULL UNIQUE,
    amount     bigint NOT NULL CHECK (amount > 0),
    max_uses   bigint NOT NULL,
    expires_at timestamptz,
    created_at timestamptz NOT NULL
);
CREATE TABLE promo_uses (
    id        uuid PRIMARY KEY,
    code_id   uuid NOT NULL REFERENCES promo_codes,
    tenant_id uuid NOT NULL REFERENCES tenants,
    mailbox   bytea NOT NULL, -- a hash, which outlives the account
    UNIQUE (code_id, tenant_id),
    UNIQUE (code_id, mailbox)
);

ALTER TABLE top_ups ADD bonus bigint NOT NULL DEFAULT 0, ADD automatic boolean NOT NULL DEFAULT false,
    ADD card text NOT NULL DEFAULT '';
-- Not unique, since a journal may replay a new one before the end of the last.
CREATE INDEX top_ups_in_flight ON top_ups (tenant_id) WHERE automatic AND status = 'pending';

CREATE TABLE auto_top_ups (
    id           uuid PRIMARY KEY,
    tenant_id    uuid NOT NULL UNIQUE REFERENCES tenants,
    below        bigint NOT NULL,
    amount       bigint NOT NULL,
    ceiling      bigint NOT NULL,
    first_top_up uuid NOT NULL,            -- the payment that saves the card
    provider     text NOT NULL,
    email        text NOT NULL,
    card         text NOT NULL DEFAULT '', -- the provider's name for it, which works only with the operator's key
    card_label   text NOT NULL DEFAULT '',
    paused       text NOT NULL DEFAULT '', -- why
    consented_at timestamptz NOT NULL
);

-- The latest refusal of each kind, for support.
CREATE TABLE refusals (
    tenant_id uuid NOT NULL,
    code      text NOT NULL,
    message   text NOT NULL,
    at        timestamptz NOT NULL,
    PRIMARY KEY (tenant_id, code)
);

CREATE TABLE support_views (
    session_id uuid NOT NULL REFERENCES sessions ON DELETE CASCADE,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (session_id, tenant_id)
);

CREATE TABLE two_step_resets (
    id         uuid PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    token_hash bytea NOT NULL UNIQUE,
    due_at     timestamptz NOT NULL
);

-- +goose StatementBegin
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['subscriptions', 'promo_uses', 'auto_top_ups', 'refusals', 'support_views'] LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format('CREATE POLICY tenant ON %I USING (tenant_id = current_tenant())', name);
    END LOOP;
    FOREACH name IN ARRAY ARRAY[
        'price_list', 'subscriptions', 'promo_codes', 'promo_uses', 'auto_top_ups', 'two_step_resets'
    ] LOOP
        EXECUTE format('CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON %I '
            'FOR EACH ROW EXECUTE FUNCTION journal_row(''id'')', name);
    END LOOP;
END $$;
-- +goose StatementEnd
