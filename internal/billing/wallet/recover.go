package wallet

import (
	"context"

	"waypost/internal/platform/store"
)

// Recount makes each wallet agree with the ledger and the links, after a journal has added to them.
func (s *Service) Recount(ctx context.Context, tx *store.Tx) error {
	// Locked first, so that the sums include every charge that has already moved a balance.
	if err := tx.Write(ctx, `SELECT FROM wallets ORDER BY id FOR NO KEY UPDATE`); err != nil {
		return err
	}
	return tx.Write(ctx, `
		WITH sums AS (
			SELECT tenant_id, sum(amount) FILTER (WHERE account IN ('wallet', 'debt')) AS net FROM `+allEntries+`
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
