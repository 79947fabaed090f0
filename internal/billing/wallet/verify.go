package wallet

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
)

// Verify proves that every balance and debt equals its entries, that every transaction sums to zero,
// and that every top-up was credited for what was paid and kept, with that part of its bonus. It returns what does not
// hold. It is one statement, so it needs no lock.
func (s *Service) Verify(ctx context.Context) (discrepancies []string, err error) {
	ctx = access.AcrossTenants(ctx)
	rows, err := s.Store.Query(ctx, `
		WITH sums AS (
			SELECT tenant_id, sum(amount) FILTER (WHERE account = 'wallet') AS balance,
				-sum(amount) FILTER (WHERE account = 'debt') AS debt,
					sum(amount) FILTER (WHERE account = 'pool') AS pooled
			FROM `+AllEntries+` GROUP BY tenant_id
		), credited AS ( -- An organisation may have had the money of a workspace's top-up.
			SELECT coalesce(u.tenant_id, e.tenant_id) AS tenant_id,
				-sum(e.amount) FILTER (WHERE account = 'provider') AS paid,
				-sum(e.amount) FILTER (WHERE account = 'grants') AS bonus
			FROM ledger_entries e JOIN ledger_transactions t ON t.id = e.transaction_id
				LEFT JOIN top_ups u ON u.id = t.top_up_id
			WHERE account = 'provider' OR kind = 'bonus' GROUP BY 1
		), kept AS (
			SELECT tenant_id, sum(amount - taken_back) AS paid, sum(bonus * (amount - taken_back) / amount) AS bonus
			FROM top_ups WHERE status = 'paid' GROUP BY tenant_id
		)
		SELECT format('tenant_%s has a %s of %s, but its entries give %s', replace(w.tenant_id::text, '-', ''), what,
			stored, entered)
		FROM wallets w LEFT JOIN sums s USING (tenant_id) LEFT JOIN kept k USING (tenant_id)
			LEFT JOIN credited c USING (tenant_id), LATERAL (VALUES
			('balance', w.balance, coalesce(s.balance, 0)), ('debt', w.debt, coalesce(s.debt, 0)),
				('top-up total', coalesce(k.paid, 0), coalesce(c.paid, 0)),
			('bonus total', coalesce(k.bonus, 0), coalesce(c.bonus, 0))
		) figure (what, stored, entered) WHERE stored <> entered
		UNION ALL
		SELECT format('%s left workspaces and reached no organisation', sum(pooled)) FROM sums HAVING sum(pooled) <> 0
		UNION ALL
		SELECT format('transaction %s has %s entries, which sum to %s', t.id, count(amount), coalesce(sum(amount), 0))
		FROM ledger_transactions t LEFT JOIN `+AllEntries+` ON e.transaction_id = t.id AND e.tenant_id = t.tenant_id
		GROUP BY t.id HAVING coalesce(sum(e.amount), 1) <> 0
		LIMIT 1000`)
	if err != nil {
		return nil, err
	}
	if discrepancies, err = pgx.CollectRows(rows, pgx.RowTo[string]); err == nil {
		s.discrepancies.Set(float64(len(discrepancies)))
	}
	return discrepancies, err
}

// Prove is Verify as an error.
func (s *Service) Prove(ctx context.Context) error {
	discrepancies, err := s.Verify(ctx)
	if len(discrepancies) > 0 {
		return fmt.Errorf("the ledger does not add up:\n  %s", strings.Join(discrepancies, "\n  "))
	}
	return err
}
