package wallet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	// ByWorkspace is what each of an organisation's workspaces spent, the most first.
	ByWorkspace []Spending
}

// Spending is one workspace's link charges in a month.
type Spending struct {
	WorkspaceID uuid.UUID
	Name        string
	Links       int
	Amount      Money
}

// Line is one transaction, or the link charges that followed each other within a day.
type Line struct {
	At    time.Time
	Kind  ledgertransaction.Kind
	Count int
	Note  string
	TopUp *uuid.UUID
	// Workspace is the name of the one that made the links, in an organisation's statement.
	Workspace       *string
	Amount, Balance Money
}

// Description says what the line is for.
func (l Line) Description() string {
	text := map[ledgertransaction.Kind]string{
		ledgertransaction.KindLinkCharge: fmt.Sprintf("%d links", l.Count), ledgertransaction.KindCredit: "Credit",
		ledgertransaction.KindSignUpCredit: "Sign-up credit", ledgertransaction.KindTopUp: "Top-up",
		ledgertransaction.KindRefund: "Refund", ledgertransaction.KindDispute: "Dispute",
		ledgertransaction.KindReversal: "Correction", ledgertransaction.KindPooling: "Moved to the organisation",
		ledgertransaction.KindPlan: "Plan", ledgertransaction.KindPlanRefund: "Unused part of a plan",
		ledgertransaction.KindPromo: "Promo code", ledgertransaction.KindBonus: "Top-up bonus",
	}[l.Kind]
	if l.Kind == ledgertransaction.KindLinkCharge && l.Count == 1 {
		return "1 link"
	}
	return text
}

// Statement returns the caller's statement for a month such as "2030-01", or for this one.
func (s *Service) Statement(ctx context.Context, month string) (statement Statement, err error) {
	ctx, payer, err := s.AsPayer(ctx, access.WalletRead)
	if err != nil {
		return statement, err
	}
	return s.statement(ctx, payer, month)
}

// StatementOf is Statement for an operator.
func (s *Service) StatementOf(ctx context.Context, tenant uuid.UUID, month string) (statement Statement, err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return statement, err
	}
	found, err := s.Of(ctx, s.Store, tenant)
	if len(found) == 0 {
		return statement, cmp.Or(err, error(errNoTenant))
	}
	return s.statement(access.InTenant(ctx, found[tenant].Payer), found[tenant].Payer, month)
}

func (s *Service) statement(ctx context.Context, payer uuid.UUID, month string) (statement Statement, err error) {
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
			FROM wallets WHERE tenant_id = $1`, payer, start).Scan(&opening)
		if err != nil {
			return err
		}
		statement.Opening, statement.Closing = s.Money(opening), s.Money(opening)
		rows, err := tx.Query(access.AcrossTenants(ctx), `
			SELECT max(created_at), kind, count(*), note, top_up_id, sum(amount)::bigint, spender_id,
				(SELECT name FROM tenants WHERE id = spender_id)
			FROM (
				SELECT created_at, kind, note, top_up_id, spender_id, `+effect+` AS amount,
					count(*) FILTER (WHERE kind <> 'link_charge') OVER (ORDER BY created_at, id) AS others_so_far
				FROM ledger_transactions t WHERE tenant_id = $1 AND created_at >= $2 AND created_at < $3
			) t GROUP BY others_so_far, kind, note, top_up_id, spender_id, (created_at AT TIME ZONE 'UTC')::date
			ORDER BY others_so_far, kind = 'link_charge', 1`, payer, start, start.AddDate(0, 1, 0))
		if err != nil {
			return err
		}
		statement.Lines, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (Line, error) {
			line := Line{Amount: s.Money(0)}
			var spender uuid.NullUUID
			err := row.Scan(&line.At, &line.Kind, &line.Count, &line.Note, &line.TopUp, &line.Amount.Amount, &spender,
				&line.Workspace)
			if line.Workspace != nil {
				statement.countFor(spender.UUID, line)
			}
			statement.Closing.Amount += line.Amount.Amount
			line.Balance = statement.Closing
			return line, err
		})
		return err
	})
	slices.SortStableFunc(statement.ByWorkspace, func(a, b Spending) int {
		return cmp.Compare(b.Amount.Amount, a.Amount.Amount)
	})
	return statement, err
}

func (s *Statement) countFor(workspace uuid.UUID, line Line) {
	i := slices.IndexFunc(s.ByWorkspace, func(one Spending) bool { return one.WorkspaceID == workspace })
	if i < 0 {
		i = len(s.ByWorkspace)
		s.ByWorkspace = append(s.ByWorkspace, Spending{workspace, *line.Workspace, 0, Money{0, line.Amount.Currency}})
	}
	s.ByWorkspace[i].Links += line.Count
	s.ByWorkspace[i].Amount.Amount -= line.Amount.Amount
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
	if len(s.ByWorkspace) > 0 {
		rows[0], rows[1] = append(rows[0], "Workspace"), append(rows[1], "")
		for i, line := range s.Lines {
			rows[i+2] = append(rows[i+2], spreadsheet.Text(*cmp.Or(line.Workspace, new(""))))
		}
	}
	var out strings.Builder
	err := spreadsheet.Write(&out, rows)
	return out.String(), err
}
