// Package revenue owns the operator's figures of the business, all of which are read from the ledger.
package revenue

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

// MostMonths bounds a report.
const MostMonths = 120

// Service reads the figures.
type Service struct {
	Store   *store.Store
	Wallets *wallet.Service
	Now     func() time.Time
}

// Month is one UTC month, in minor units. MoneyIn − Refunds + Granted − Revenue is the change in Balances − Debt.
type Month struct {
	Month                              string
	MoneyIn, Refunds, Granted, Revenue int64
	// Balances and Debt are at its end.
	Balances, Debt int64
	// SignUps counts the accounts made in it. Of those, the next two own a workspace that has since got so far.
	SignUps, MadeALink, Paid int
}

// Customer is a wallet's part of a report.
type Customer struct {
	ID               uuid.UUID
	Name             string
	Revenue, MoneyIn int64
}

// Report is some months up to this one, oldest first, and the twenty largest customers in them.
type Report struct {
	Months  []Month
	Largest []Customer
}

// entries are the ledger's, with their transactions' details. A charge that has its price in its row gives two.
const entries = `(
	SELECT t.id, t.tenant_id, created_at, kind, note, account, amount
	FROM ledger_entries e JOIN ledger_transactions t ON t.id = transaction_id
	UNION ALL
	SELECT id, tenant_id, created_at, kind, note, account, sign * price
	FROM ledger_transactions, (VALUES ('wallet', -1), ('revenue', 1)) side (account, sign) WHERE price IS NOT NULL) e`

// sums are the movements that a Month has, in its order.
const sums = `
	coalesce(-sum(amount) FILTER (WHERE account = 'provider' AND kind = 'top_up'), 0)::bigint AS money_in,
	coalesce(sum(amount) FILTER (WHERE account = 'provider' AND kind <> 'top_up'), 0)::bigint AS refunds,
	coalesce(-sum(amount) FILTER (WHERE account = 'grants'), 0)::bigint AS granted,
	coalesce(sum(amount) FILTER (WHERE account = 'revenue'), 0)::bigint AS revenue,
	coalesce(sum(amount) FILTER (WHERE account = 'wallet'), 0)::bigint AS balance,
	coalesce(-sum(amount) FILTER (WHERE account = 'debt'), 0)::bigint AS debt`

func (s *Service) firstOf(ctx context.Context, months int) (first time.Time, err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return first, err
	} else if months < 1 || months > MostMonths {
		return first, fault.At("months", fault.InvalidInput, "Ask for between 1 and %d months.", MostMonths)
	}
	return wallet.MonthOf(s.Now()).AddDate(0, 1-months, 0), nil
}

// Report reads one snapshot, so its figures agree with each other.
func (s *Service) Report(ctx context.Context, months int) (report Report, err error) {
	first, err := s.firstOf(ctx, months)
	if err != nil {
		return report, err
	}
	ctx = access.AcrossTenants(ctx)
	err = s.Store.InSnapshot(ctx, func(tx *store.Tx) error {
		report.Months, err = store.Rows[Month](ctx, tx, `
			WITH moved AS (
				SELECT date_trunc('month', created_at AT TIME ZONE 'UTC') AS month, `+sums+` FROM `+entries+` GROUP BY 1
			), owners AS (
				SELECT user_id, bool_or(EXISTS (SELECT FROM links WHERE tenant_id = p.tenant_id)) AS linked,
					bool_or(EXISTS (SELECT FROM top_ups WHERE tenant_id = p.tenant_id AND status = 'paid')) AS paid
				FROM places p WHERE role = 'owner' GROUP BY 1
			), joined AS (
				SELECT date_trunc('month', created_at AT TIME ZONE 'UTC') AS month, count(*) AS people,
					count(*) FILTER (WHERE linked) AS linked, count(*) FILTER (WHERE paid) AS paid
				FROM users LEFT JOIN owners ON user_id = id GROUP BY 1
			)
			SELECT to_char(month, 'YYYY-MM'), coalesce(money_in, 0), coalesce(refunds, 0), coalesce(granted, 0),
				coalesce(revenue, 0), (SELECT coalesce(sum(balance), 0)::bigint FROM moved WHERE month <= m.month),
				(SELECT coalesce(sum(debt), 0)::bigint FROM moved WHERE month <= m.month),
				coalesce(people, 0), coalesce(linked, 0), coalesce(paid, 0)
			FROM generate_series($1::timestamp, $2::timestamp, '1 month') m (month)
				LEFT JOIN moved USING (month) LEFT JOIN joined USING (month) ORDER BY month`, first, s.Now().UTC())
		if err != nil {
			return err
		}
		report.Largest, err = store.Rows[Customer](ctx, tx, `
			SELECT id, name, revenue, money_in FROM tenants JOIN (
				SELECT tenant_id, `+sums+` FROM `+entries+` WHERE created_at >= $1 GROUP BY 1
			) totals ON tenant_id = id WHERE revenue > 0 OR money_in > 0 ORDER BY revenue DESC, money_in DESC, id
				LIMIT 20`,
			first)
		return err
	})
	return report, err
}
