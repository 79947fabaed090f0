package revenue

import (
	"context"
	"io"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/core/spreadsheet"
)

// WriteMonths is a Report's months as CSV.
func (s *Service) WriteMonths(ctx context.Context, to io.Writer, months int) error {
	report, err := s.Report(ctx, months)
	if err != nil {
		return err
	}
	out := spreadsheet.NewCSV(to, "Month", "Currency", "Money in", "Refunds and disputes", "Credit given", "Revenue",
		"Unspent balances", "Debt")
	for _, m := range report.Months {
		out.Row(s.withAmounts([]string{m.Month}, m.MoneyIn, m.Refunds, m.Granted, m.Revenue, m.Balances, m.Debt)...)
	}
	return out.Close()
}

// WriteLedger is the transactions behind WriteMonths, with each wallet's link charges of a day on one line.
func (s *Service) WriteLedger(ctx context.Context, to io.Writer, months int) error {
	first, err := s.firstOf(ctx, months)
	if err != nil {
		return err
	}
	rows, err := s.Store.Query(access.AcrossTenants(ctx), `
		SELECT to_char(day, 'YYYY-MM-DD'), tenant_id, name, kind, how_many, note,
			ARRAY[money_in, refunds, granted, revenue, balance, debt]
		FROM (
			SELECT (created_at AT TIME ZONE 'UTC')::date AS day, min(created_at) AS at, tenant_id, kind, note,
				count(*) FILTER (WHERE account = 'revenue') AS how_many, `+sums+`
			FROM `+entries+` WHERE created_at >= $1
			GROUP BY 1, tenant_id, kind, note, CASE WHEN kind <> 'link_charge' THEN id END
		) lines JOIN tenants ON id = tenant_id ORDER BY at, tenant_id`, first)
	if err != nil {
		return err
	}
	out := spreadsheet.NewCSV(to, "Date", "Tenant", "Name", "Description", "Note", "Currency", "Money in",
		"Refunds and disputes", "Credit given", "Revenue", "Change in balance", "Change in debt")
	var day, name string
	var tenant uuid.UUID
	var line wallet.Line
	var amounts []int64
	_, err = pgx.ForEachRow(rows, []any{&day, &tenant, &name, &line.Kind, &line.Count, &line.Note, &amounts},
		func() error {
			out.Row(s.withAmounts([]string{
				day, ids.Tenant.Format(tenant), spreadsheet.Text(name), line.Description(), spreadsheet.Text(line.Note),
			}, amounts...)...)
			return nil
		})
	if err != nil {
		return err
	}
	return out.Close()
}

func (s *Service) withAmounts(cells []string, amounts ...int64) []string {
	cells = append(cells, string(s.Wallets.Currency))
	for _, amount := range amounts {
		cells = append(cells, s.Wallets.Money(amount).Decimal())
	}
	return cells
}
