package wallet

import (
	"context"
	"time"

	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/ent/ledgertransaction"
	"waypost/internal/core/access"
	"waypost/internal/core/paging"
)

// allEntries are the ledger's: the stored ones, and the two that each charge's price stands for.
const allEntries = `(
	SELECT tenant_id, transaction_id, account, amount FROM ledger_entries
	UNION ALL SELECT tenant_id, id, 'wallet', -price FROM ledger_transactions WHERE price > 0
	UNION ALL SELECT tenant_id, id, 'revenue', price FROM ledger_transactions WHERE price > 0) e`

// effect is what the transaction t did to its tenant's balance less its debt.
const effect = `coalesce(-t.price, (SELECT sum(amount) FROM ledger_entries
	WHERE transaction_id = t.id AND account IN ('wallet', 'debt'))::bigint)`

// Transaction is one line of the ledger, as its tenant sees it.
type Transaction struct {
	ID     uuid.UUID
	At     time.Time
	Kind   ledgertransaction.Kind
	Amount int64
	Note   string
	// Link is the hostname and code that a charge was for.
	Link     *string
	Reversed bool
}

// Reversible reports whether an operator can still correct it.
func (t Transaction) Reversible() bool { return !t.Reversed && reversible(t.Kind) }

// Ledger returns a page of the caller's transactions, newest first.
func (s *Service) Ledger(ctx context.Context, request paging.Request) (page paging.Page[Transaction], err error) {
	caller, err := access.Require(ctx, access.WalletRead)
	if err != nil {
		return page, err
	}
	return s.ledger(ctx, caller.TenantID, request)
}

// LedgerOf is Ledger for an operator.
func (s *Service) LedgerOf(
	ctx context.Context, tenant uuid.UUID, request paging.Request,
) (page paging.Page[Transaction], err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return page, err
	}
	ctx = access.InTenant(ctx, tenant)
	return s.ledger(ctx, tenant, request)
}

func (s *Service) ledger(
	ctx context.Context, tenant uuid.UUID, request paging.Request,
) (page paging.Page[Transaction], err error) {
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	all := sql.Dialect(dialect.Postgres).Select().From(sql.Table(ledgertransaction.Table)).
		Where(sql.EQ(ledgertransaction.FieldTenantID, tenant))
	window.Apply(all)
	onePage, args := all.Query()
	rows, err := s.Store.Query(ctx, `
		SELECT t.id, t.created_at, t.kind,
			`+effect+`, t.note, (SELECT hostname || '/' || code FROM links WHERE id = t.link_id),
			EXISTS (SELECT FROM ledger_transactions WHERE reverses_id = t.id)
		FROM (`+onePage+`) t ORDER BY t.created_at DESC, t.id DESC`, args...)
	if err != nil {
		return page, err
	}
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Transaction])
	return paging.Cut(window, found), err
}
