package wallet

import (
	"cmp"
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

// AllEntries are the ledger's: the stored ones, and the two that each charge's price stands for.
const AllEntries = `(
	SELECT tenant_id, transaction_id, account, amount FROM ledger_entries
	UNION ALL SELECT tenant_id, id, 'wallet', -price FROM ledger_transactions WHERE price >= 0
	UNION ALL SELECT tenant_id, id, 'revenue', price FROM ledger_transactions WHERE price >= 0) e`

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
func (t Transaction) Reversible() bool { return !t.Reversed && t.Amount != 0 && reversible(t.Kind) }

// Ledger returns a page of the caller's transactions, newest first.
func (s *Service) Ledger(ctx context.Context, request paging.Request) (page paging.Page[Transaction], err error) {
	inPayer, payer, err := s.AsPayer(ctx, access.WalletRead)
	if err != nil {
		return page, err
	}
	if caller, _ := access.Caller(ctx); caller.IsOrganisation && caller.Holds(access.SettingsWrite) {
		ctx = access.AcrossTenants(ctx) // They see every folder of every workspace.
	}
	return s.ledger(inPayer, ctx, payer, true, request)
}

// LedgerOf is Ledger for an operator.
func (s *Service) LedgerOf(
	ctx context.Context, tenant uuid.UUID, withCharges bool, request paging.Request,
) (page paging.Page[Transaction], err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return page, err
	}
	found, err := s.Of(ctx, s.Store, tenant)
	if err != nil {
		return page, err
	}
	ctx = access.AcrossTenants(ctx)
	return s.ledger(ctx, ctx, found[tenant].Payer, withCharges, request)
}

// ledger names the links that can be seen in the second context.
func (s *Service) ledger(
	ctx, forLinks context.Context, tenant uuid.UUID, withCharges bool, request paging.Request,
) (page paging.Page[Transaction], err error) {
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	all := sql.Dialect(dialect.Postgres).Select().From(sql.Table(ledgertransaction.Table)).
		Where(sql.EQ(ledgertransaction.FieldTenantID, tenant))
	if !withCharges {
		all.Where(sql.NEQ(ledgertransaction.FieldKind, ledgertransaction.KindLinkCharge))
	}
	window.Apply(all)
	onePage, args := all.Query()
	rows, err := s.Store.Query(ctx, `
		SELECT t.id, t.created_at, t.kind,
			`+effect+`, t.note, t.link_id::text,
			EXISTS (SELECT FROM ledger_transactions WHERE reverses_id = t.id)
		FROM (`+onePage+`) t ORDER BY t.created_at DESC, t.id DESC`, args...)
	if err != nil {
		return page, err
	}
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Transaction])
	if err != nil {
		return page, err
	}
	var linkIDs []*string
	for _, t := range found {
		linkIDs = append(linkIDs, t.Link)
	}
	var names map[string]*string
	err = s.Store.QueryRow(forLinks, `
		SELECT jsonb_object_agg(id, hostname || '/' || code) FROM links WHERE id = ANY($1::text[]::uuid[])`,
		linkIDs).Scan(&names)
	for i, t := range found {
		found[i].Link = names[*cmp.Or(t.Link, new(""))]
	}
	return paging.Cut(window, found), err
}
