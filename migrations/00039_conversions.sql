-- +goose Up

-- Each tenant's key for sealing click IDs comes from this. A node gets it with each link that needs it.
ALTER TABLE installation
    ADD click_secret bytea NOT NULL DEFAULT uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid());

CREATE OR REPLACE VIEW projected_links AS
SELECT l.id, l.tenant_id, l.hostname, l.code, l.any_case, l.url, l.redirect_status, l.expires_at,
       l.deactivated, l.block_reason, l.deleted_at IS NOT NULL AS deleted, l.ever_stopped,
       (SELECT epoch FROM installation) AS epoch, l.version, l.block_credit, l.plan, l.starts_at, l.cap_reached, l.private,
       l.click_cap,
       CASE WHEN l.plan -> 'trackConversions' = 'true'
           THEN sha256((SELECT click_secret FROM installation) || uuid_send(l.tenant_id)) END AS click_key
FROM links l;

CREATE TABLE conversion_settings (
    tenant_id        uuid PRIMARY KEY REFERENCES tenants,
    first_click      boolean NOT NULL DEFAULT false,
    track_by_default boolean NOT NULL DEFAULT false,
    publishable_key  text UNIQUE
);

CREATE TABLE shop_connections (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    provider   text NOT NULL,
    secret     bytea, -- sealed
    heard_at   timestamptz,
    heard      text NOT NULL DEFAULT '', -- what became of the last event
    created_at timestamptz NOT NULL
);
CREATE INDEX shop_connections_by_tenant ON shop_connections (tenant_id);

-- The IDs of these three are made from the tenant and its own names, so a repeat finds its row. No key ties them
-- together, since the journal may bring them back in any order.
CREATE TABLE customers (
    id         uuid PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants,
    name       text NOT NULL, -- the tenant's customerId
    same_as    uuid,          -- set where this is only another name for a customer
    created_at timestamptz NOT NULL
);
CREATE INDEX customers_by_age ON customers (tenant_id, created_at, id);
CREATE INDEX customers_by_other_name ON customers (same_as) WHERE same_as IS NOT NULL;

CREATE TABLE customer_clicks (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    customer_id uuid NOT NULL,
    link_id     uuid NOT NULL,
    at          timestamptz NOT NULL,
    traits      text NOT NULL -- its value in each dimension after the link, with tabs between them
);
CREATE INDEX customer_clicks_by_customer ON customer_clicks (customer_id);
CREATE INDEX customer_clicks_by_click ON customer_clicks (link_id, at);

CREATE TABLE conversions (
    id          uuid PRIMARY KEY,
    tenant_id   uuid NOT NULL REFERENCES tenants,
    at          timestamptz NOT NULL,
    amount      bigint NOT NULL CHECK (amount >= 0),
    kind        text NOT NULL CHECK (kind IN ('lead', 'sale', 'refund')),
    currency    text NOT NULL, -- empty for a lead
    source      text NOT NULL,
    event_id    text NOT NULL, -- emptied, with customer_id, when the customer is erased
    customer_id uuid,
    sale_id     uuid,          -- the sale that a refund names
    -- The click that gets the credit, if one does. The first of a click's conversions `converts` it.
    link_id     uuid,
    clicked_at  timestamptz,
    traits      text,
    converts    boolean NOT NULL DEFAULT false
);
CREATE INDEX conversions_by_time ON conversions (tenant_id, at);
CREATE INDEX conversions_by_link ON conversions (link_id, at);
CREATE INDEX conversions_by_click ON conversions (link_id, clicked_at);
CREATE INDEX conversions_by_customer ON conversions (customer_id);
CREATE INDEX conversions_by_sale ON conversions (sale_id) WHERE sale_id IS NOT NULL;

-- The credited conversions of each UTC day, by each dimension. Only the triggers below write it.
CREATE TABLE conversion_tallies (
    tenant_id uuid NOT NULL,
    dimension smallint NOT NULL,
    value     text COLLATE "C" NOT NULL,
    day       date NOT NULL,
    currency  text COLLATE "C" NOT NULL,
    leads     integer NOT NULL,
    sales     integer NOT NULL,
    converted integer NOT NULL,
    payments  integer NOT NULL, -- sales and refunds
    revenue   bigint NOT NULL,
    PRIMARY KEY (tenant_id, dimension, value, day, currency)
) WITH (fillfactor = 85);

-- Its argument is 1 for rows that have come, and -1 for rows that have gone.
-- +goose StatementBegin
CREATE FUNCTION tally_conversions() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    sign integer := TG_ARGV[0];
BEGIN
    INSERT INTO conversion_tallies AS t
    SELECT tenant_id, place - 1, value, (at AT TIME ZONE 'UTC')::date, currency,
        sign * count(*) FILTER (WHERE kind = 'lead'), sign * count(*) FILTER (WHERE kind = 'sale'),
        sign * count(*) FILTER (WHERE converts), sign * count(*) FILTER (WHERE kind <> 'lead'),
        sign * sum(CASE kind WHEN 'refund' THEN -amount ELSE amount END)
    FROM changed, unnest(string_to_array(link_id || E'\t' || traits, E'\t')) WITH ORDINALITY d (value, place)
    GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5
    ON CONFLICT (tenant_id, dimension, value, day, currency) DO UPDATE SET
        leads = t.leads + excluded.leads, sales = t.sales + excluded.sales, converted = t.converted + excluded.converted,
        payments = t.payments + excluded.payments, revenue = t.revenue + excluded.revenue;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER tally_insert AFTER INSERT ON conversions REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION tally_conversions('1');
CREATE TRIGGER tally_new AFTER UPDATE ON conversions REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION tally_conversions('1');
CREATE TRIGGER tally_old AFTER UPDATE ON conversions REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION tally_conversions('-1');
CREATE TRIGGER tally_delete AFTER DELETE ON conversions REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION tally_conversions('-1');

-- +goose StatementBegin
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'conversion_settings', 'shop_connections', 'customers', 'customer_clicks', 'conversions', 'conversion_tallies'
    ] LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format('CREATE POLICY tenant ON %I USING (tenant_id = current_tenant())', name);
    END LOOP;
    FOREACH name IN ARRAY ARRAY['customers', 'customer_clicks', 'conversions'] LOOP
        EXECUTE format('CREATE TRIGGER journal_insert AFTER INSERT ON %1$I REFERENCING NEW TABLE AS changed
                EXECUTE FUNCTION journal_rows();
            CREATE TRIGGER journal_update AFTER UPDATE ON %1$I REFERENCING NEW TABLE AS changed
                EXECUTE FUNCTION journal_rows();
            CREATE TRIGGER journal_delete AFTER DELETE ON %1$I REFERENCING OLD TABLE AS changed
                EXECUTE FUNCTION journal_rows()', name);
    END LOOP;
END $$;
-- +goose StatementEnd
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON conversion_settings
    FOR EACH ROW EXECUTE FUNCTION journal_row('tenant_id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON shop_connections
    FOR EACH ROW EXECUTE FUNCTION journal_row('id', 'heard_at', 'heard');
