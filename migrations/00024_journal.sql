-- +goose Up
ALTER TABLE installation
    ADD live boolean NOT NULL DEFAULT true, -- false for a restored copy, which sends no mail or webhook
    ADD clicks_announced_until timestamptz NOT NULL DEFAULT '-infinity', -- by the database that a restore replaced
    ADD restore_conflicts text[] NOT NULL DEFAULT '{}', -- what a restore left out, until an operator has seen it
    ADD aliases_held boolean NOT NULL DEFAULT false; -- a restore could not learn which were taken

-- Credentials that may have been withdrawn after the backup. None works until it is confirmed.
CREATE TABLE held_credentials (
    id        uuid PRIMARY KEY, -- the key's, user's, webhook's, membership's or shared page's
    kind      text NOT NULL CHECK (kind IN ('key', 'password', 'webhook', 'member', 'share')),
    tenant_id uuid
);
CREATE INDEX held_credentials_by_tenant ON held_credentials (tenant_id);

-- +goose StatementBegin
CREATE FUNCTION release_password() RETURNS trigger LANGUAGE plpgsql
    SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    DELETE FROM held_credentials WHERE id = NEW.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER users_new_password AFTER UPDATE OF password_hash ON users FOR EACH ROW
    WHEN (OLD.password_hash IS DISTINCT FROM NEW.password_hash) EXECUTE FUNCTION release_password();

-- One row: the journal that this database writes, and how far it has come.
CREATE TABLE journal (
    only_row     boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    id           uuid NOT NULL DEFAULT gen_random_uuid(),
    place        text NOT NULL DEFAULT '',
    position     bigint NOT NULL DEFAULT 0,
    unsent       bytea,       -- the entry at that position, until the place has it
    unsent_since timestamptz, -- when its oldest change was made
    sources      jsonb NOT NULL DEFAULT '[]', -- the journals that a restored copy has yet to take over from
    begun_at     timestamptz NOT NULL DEFAULT now(),
    backed_up_at timestamptz  -- the last scheduled backup that names this journal
);
INSERT INTO journal DEFAULT VALUES;

-- Rows that have changed and are not yet in the journal.
CREATE TABLE journal_queue (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    table_name text NOT NULL,
    keys       uuid[] NOT NULL,
    changed_at timestamptz NOT NULL DEFAULT now(),
    replayed   boolean NOT NULL DEFAULT false -- it came from another journal
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
CREATE INDEX journal_queue_own ON journal_queue (changed_at) WHERE NOT replayed;

-- What a restored copy has changed by itself, so that an older entry of a source's journal cannot undo it.
CREATE TABLE journal_own_changes (
    table_name text NOT NULL,
    key        uuid NOT NULL,
    changed_at timestamptz NOT NULL,
    PRIMARY KEY (table_name, key)
);

-- +goose StatementBegin
CREATE FUNCTION journal_rows() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO journal_queue (table_name, keys) SELECT TG_TABLE_NAME, array_agg(id) FROM changed HAVING count(*) > 0;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- Its arguments are the key's column, and then the columns whose changes do not matter.
-- +goose StatementBegin
CREATE FUNCTION journal_row() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    before jsonb := to_jsonb(OLD) - TG_ARGV[1:];
    after  jsonb := to_jsonb(NEW) - TG_ARGV[1:];
BEGIN
    IF before IS DISTINCT FROM after THEN
        INSERT INTO journal_queue (table_name, keys)
        VALUES (TG_TABLE_NAME, ARRAY[(coalesce(after, before) ->> TG_ARGV[0])::uuid]);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER journal_insert AFTER INSERT ON links REFERENCING NEW TABLE AS changed EXECUTE FUNCTION journal_rows();
CREATE TRIGGER journal_update AFTER UPDATE ON links REFERENCING NEW TABLE AS changed EXECUTE FUNCTION journal_rows();
CREATE TRIGGER journal AFTER INSERT ON idempotency_keys
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION journal_rows();
CREATE TRIGGER journal AFTER INSERT ON evidence REFERENCING NEW TABLE AS changed EXECUTE FUNCTION journal_rows();

CREATE TRIGGER journal AFTER INSERT OR UPDATE ON tenants FOR EACH ROW EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE ON hosts FOR EACH ROW EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON domains
    FOR EACH ROW EXECUTE FUNCTION journal_row('id', 'checked_at', 'findings');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON users
    FOR EACH ROW EXECUTE FUNCTION journal_row('id', 'totp_last_step');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON api_keys
    FOR EACH ROW EXECUTE FUNCTION journal_row('id', 'last_used_at');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON webhook_endpoints
    FOR EACH ROW EXECUTE FUNCTION journal_row('id', 'failing_since', 'paused_until', 'leased_until');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON sessions FOR EACH ROW EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON mail_tokens FOR EACH ROW EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON memberships FOR EACH ROW EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON invitations FOR EACH ROW EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON top_ups FOR EACH ROW EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR DELETE ON held_credentials FOR EACH ROW EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OR DELETE ON stats_shares
    FOR EACH ROW EXECUTE FUNCTION journal_row('subject_id');
CREATE TRIGGER journal AFTER DELETE ON link_expiries FOR EACH ROW EXECUTE FUNCTION journal_row('link_id');

-- A link's charge travels with the link, and balances follow from the ledger, so a creation queues only one row.
CREATE TRIGGER journal AFTER INSERT ON ledger_transactions
    FOR EACH ROW WHEN (NEW.link_id IS NULL) EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OF price_per_link, low_balance, link_quota, domain_quota, member_quota
    ON wallets FOR EACH ROW EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal AFTER INSERT OR UPDATE OF ruling, funds ON standings
    FOR EACH ROW EXECUTE FUNCTION journal_row('tenant_id');

CREATE TRIGGER journal_insert AFTER INSERT OR UPDATE ON list_entries
    FOR EACH ROW WHEN (NEW.list IN ('block', 'allow')) EXECUTE FUNCTION journal_row('id');
CREATE TRIGGER journal_delete AFTER DELETE ON list_entries
    FOR EACH ROW WHEN (OLD.list IN ('block', 'allow')) EXECUTE FUNCTION journal_row('id');

-- Only the time is journalled, so that a restore knows which clicks have been announced.
CREATE TRIGGER journal AFTER INSERT ON webhook_deliveries
    FOR EACH ROW WHEN (NEW.type = 'clicks.counted') EXECUTE FUNCTION journal_row('id');
