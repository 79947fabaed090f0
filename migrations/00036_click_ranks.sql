-- +goose Up

-- With its tenant beside each total, an index gives the most clicked links first.
ALTER TABLE click_totals ADD tenant_id uuid;
UPDATE click_totals SET tenant_id = l.tenant_id FROM links l WHERE l.id = link_id;
CREATE INDEX click_totals_by_rank ON click_totals (tenant_id, clicks, link_id) WHERE clicks > 0;
ALTER POLICY tenant ON click_totals USING (tenant_id = current_tenant());
DROP VIEW IF EXISTS tenant_links; -- It is made again after every migration, now without the totals.

-- +goose StatementBegin
CREATE FUNCTION take_links_tenant() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.tenant_id := (SELECT tenant_id FROM links WHERE id = NEW.link_id);
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER tenant BEFORE INSERT ON click_totals
    FOR EACH ROW WHEN (NEW.tenant_id IS NULL) EXECUTE FUNCTION take_links_tenant();
