package wallet

import (
	"context"

	"waypost/internal/platform/store"
)

// Recount makes each wallet agree with the ledger and the links, after a journal has added to them.
func (s *Service) Recount(ctx context.Context, tx *store.Tx) error {
	// Locked first, so that the sums include every charge that has already moved a balance.
	tx.Queue(ctx, `
		SELECT FROM wallets w JOIN tenants t ON t.id = tenant_id ORDER BY is_organisation, w.id FOR NO KEY UPDATE OF w`)
	tx.Queue(ctx, `
		UPDATE wallets w SET month = $1, month_spent = spent FROM (
			SELECT coalesce(spender_id, tenant_id) AS spender, tenant_id AS payer, sum(price) AS spent
			FROM ledger_transactions WHERE price IS NOT NULL AND created_at >= $2 GROUP BY 1, 2
		) s WHERE w.tenant_id = spender AND payer = payer_of(spender)`, MonthOf(s.Now()), MonthOf(s.Now()))
	tx.Queue(ctx, `
		UPDATE wallets w SET month = $1, month_links = made, month_spent = spent FROM (
			SELECT tenant_id, count(*) AS made, coalesce(sum(price), 0) AS spent FROM ledger_transactions
			WHERE kind = 'link_charge' AND created_at >= $2 GROUP BY 1
		) s WHERE w.tenant_id = s.tenant_id AND payer_of(s.tenant_id) = s.tenant_id`, MonthOf(s.Now()),
		MonthOf(s.Now()))
	tx.Queue(ctx, `
		UPDATE wallets w SET plan_links = coalesce((
			SELECT greatest((plan ->> 'links')::bigint - (SELECT count(*) FROM ledger_transactions
				WHERE tenant_id = s.tenant_id AND kind = 'link_charge' AND created_at >= starts_at), 0)
			FROM subscriptions s WHERE tenant_id = w.tenant_id), 0)
		WHERE plan_links > 0 OR tenant_id IN (SELECT tenant_id FROM subscriptions)`)
	return tx.Write(ctx, `
		WITH sums AS (
			SELECT tenant_id, sum(amount) FILTER (WHERE account IN ('wallet', 'debt')) AS net FROM `+AllEntries+`
			GROUP BY 1
		), live AS (
			SELECT tenant_id, count(*) AS links FROM links WHERE deleted_at IS NULL GROUP BY 1
		), counted AS (
			SELECT id, greatest(net, 0) AS balance, greatest(-net, 0) AS debt, coalesce(links, 0) AS links
			FROM wallets LEFT JOIN sums USING (tenant_id) LEFT JOIN live USING (tenant_id)
		), receipts AS (
			UPDATE installation SET last_receipt = greatest(last_receipt, (SELECT max(receipt_number) FROM top_ups))
		)
		UPDATE wallets w SET balance = c.balance, debt = c.debt, live_links = c.links FROM counted c
		WHERE c.id = w.id AND (w.balance, w.debt, w.live_links) <> (c.balance, c.debt, c.links)`)
}
