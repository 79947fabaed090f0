package wallet

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/ent/ledgertransaction"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/spreadsheet"
	"waypost/internal/platform/store"
)

const monthLayout = "2006-01"

// Statement is one calendar month of a wallet, in UTC. A negative balance in it is debt.
type Statement struct {
	Month            string
	Opening, Closing Money
	// Lines are oldest first.
	Lines []Line
}

// Line is one transaction, or the link charges that followed each other within a day.
type Line struct {
	At              time.Time
	Kind            ledgertransaction.Kind
	Count           int
	Note            string
	TopUp           *uuid.UUID
	Amount, Balance Money
}

// Description says what the line is for.
func (l Line) Description() string {
	text := map[ledgertransaction.Kind]string{
		ledgertransaction.KindLinkCharge: fmt.Sprintf("%d links", l.Count), ledgertransaction.KindCredit: "Credit",
		ledgertransaction.KindSignUpCredit: "Sign-up credit", ledgertransaction.KindTopUp: "Top-up",
		ledgertransaction.KindRefund: "Refund", ledgertransaction.KindDispute: "Dispute",
		ledgertransaction.KindReversal: "Correction",
	}[l.Kind]
	if l.Kind == ledgertransaction.KindLinkCharge && l.Count == 1 {
		return "1 link"
	}
	return text
}

// Statement returns the caller's statement for a month such as "2030-01", or for this one.
func (s *Service) Statement(ctx context.Context, month string) (statement Statement, err error) {
	caller, err := access.Require(ctx, access.WalletRead)
	if err != nil {
		return statement, err
	}
	statement.Month = cmp.Or(month, s.Now().UTC().Format(monthLayout))
	start, err := time.Parse(monthLayout, statement.Month)
	if err != nil {
		return statement, fault.At("month", fault.InvalidInput, "Write the month as YYYY-MM.")
	}
	// One snapshot, so that the opening balance and the lines agree while links are being made.
	err = s.Store.InSnapshot(ctx, func(tx *store.Tx) error {
		var opening int64
		err := tx.QueryRow(ctx, `
			SELECT (balance - debt - (SELECT coalesce(sum(`+effect+`), 0) FROM ledger_transactions t
				WHERE tenant_id = $1 AND created_at >= $2))::bigint
			FROM wallets WHERE tenant_id = $1`, caller.TenantID, start).Scan(&opening)
		if err != nil {
			return err
		}
		statement.Opening, statement.Closing = s.Money(opening), s.Money(opening)
		rows, err := tx.Query(ctx, `
			SELECT max(created_at), kind, count(*), note, top_up_id, sum(amount)::bigint FROM (
				SELECT created_at, kind, note, top_up_id, `+effect+` AS amount,
					count(*) FILTER (WHERE kind <> 'link_charge') OVER (ORDER BY created_at, id) AS others_so_far
				FROM ledger_transactions t WHERE tenant_id = $1 AND created_at >= $2 AND created_at < $3
			) t GROUP BY others_so_far, kind, note, top_up_id, (created_at AT TIME ZONE 'UTC')::date
			ORDER BY others_so_far, kind = 'link_charge', 1`, caller.TenantID, start, start.AddDate(0, 1, 0))
		if err != nil {
			return err
		}
		statement.Lines, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (Line, error) {
			line := Line{Amount: s.Money(0)}
			err := row.Scan(&line.At, &line.Kind, &line.Count, &line.Note, &line.TopUp, &line.Amount.Amount)
			statement.Closing.Amount += line.Amount.Amount
			line.Balance = statement.Closing
			return line, err
		})
		return err
	})
	return statement, err
}

// CSV is the statement as a spreadsheet opens it.
func (s Statement) CSV() (string, error) {
	currency := s.Opening.CurrencyCode()
	rows := [][]string{
		{"Date", "Description", "Note", "Amount", "Balance", "Currency"},
		{s.Month + "-01", "Opening balance", "", "", s.Opening.Decimal(), currency},
	}
	for _, line := range s.Lines {
		rows = append(rows, []string{
			line.At.UTC().Format(time.DateOnly), line.Description(), spreadsheet.Text(line.Note), line.Amount.Decimal(),
			line.Balance.Decimal(), currency,
		})
	}
	var out strings.Builder
	err := csv.NewWriter(&out).WriteAll(rows)
	return spreadsheet.BOM + out.String(), err
}
