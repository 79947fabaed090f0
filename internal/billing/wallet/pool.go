package wallet

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"waypost/ent/ledgerentry"
	"waypost/ent/ledgertransaction"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// AsPayer checks the caller's scope, and returns a context in the tenant whose wallet the caller draws on.
func (s *Service) AsPayer(ctx context.Context, scope access.Scope) (_ context.Context, payer uuid.UUID, err error) {
	caller, err := access.Require(ctx, scope)
	if err == nil {
		err = s.Store.QueryRow(ctx, `SELECT payer_of($1)`, caller.TenantID).Scan(&payer)
	}
	return access.InTenant(ctx, payer), payer, err
}

// LockPayer locks the wallet of the tenant in the context, and then its organisation's. It returns a context in the
// last.
func LockPayer(ctx context.Context, tx *store.Tx) (_ context.Context, payer uuid.UUID, err error) {
	tenant, _, _ := access.Reach(ctx)
	err = tx.QueryRow(access.AcrossTenants(ctx), `SELECT lock_payer($1)`, tenant).Scan(&payer)
	return access.InTenant(ctx, payer), payer, err
}

// Pool gives an organisation the balance or the debt of the workspace in the context, which is about to join it.
func (s *Service) Pool(ctx context.Context, tx *store.Tx, organisation uuid.UUID, workspaceName string) error {
	tx.Queue(ctx, `UPDATE wallets SET low_balance = 0, month_spent = 0`)
	tx.Queue(ctx, `DELETE FROM auto_top_ups`) // Its card must not pay for the others.
	w, err := s.Read(ctx, tx)
	net := w.Balance.Amount - w.Debt.Amount
	if err != nil || net == 0 {
		return err
	}
	m := Movement{Kind: ledgertransaction.KindPooling, From: ledgerentry.AccountPool, Amount: -net}
	if err := s.Move(ctx, tx, m); err != nil {
		return err
	}
	m.Amount, m.Note = net, workspaceName
	return s.Move(access.InTenant(ctx, organisation), tx, m)
}

// Unpool is for the workspace in the context, which is about to leave its organisation. It takes no money along.
func Unpool(ctx context.Context, tx *store.Tx) {
	tx.Queue(ctx, `UPDATE wallets SET monthly_limit = NULL, month_spent = 0, month_links = 0`)
}

// SetMonthlyLimit bounds what a workspace of the caller's organisation spends in each UTC month. Nil is no limit.
func (s *Service) SetMonthlyLimit(ctx context.Context, workspace uuid.UUID, limit *int64) error {
	ctx, payer, err := s.AsPayer(ctx, access.WalletWrite)
	if err != nil {
		return err
	} else if !inRange(limit) {
		return s.errOutOfRange(*limit, 0)
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		everywhere := access.AcrossTenants(ctx)
		tx.Queue(everywhere, `SELECT FROM wallets WHERE tenant_id = $1 AND payer_of($1) = $2 FOR NO KEY UPDATE`,
			workspace, payer)
		names, err := store.Column[string](everywhere, tx, `
			UPDATE wallets w SET monthly_limit = $3 FROM tenants t
			WHERE w.tenant_id = t.id AND t.id = $1 AND t.organisation_id = $2
				AND t.deleted_at IS NULL RETURNING t.name`,
			workspace, payer, limit)
		if len(names) == 0 {
			return cmp.Or(err, error(fault.At("tenantId", fault.NotFound, "Your organisation has no such workspace.")))
		}
		event := audit.Event{Action: audit.MonthlyLimitUpdate, Label: names[0], Detail: "none", In: payer}
		if limit != nil {
			event.Detail = s.Money(*limit).String()
		}
		return s.Audit.Record(ctx, tx, event)
	})
}

// Shown is a cost as the caller may know it. An organisation's client is shown none.
func (s *Service) Shown(ctx context.Context, cost int64) Money {
	if caller, _ := access.Caller(ctx); caller.IsClient() {
		cost = 0
	}
	return s.Money(cost)
}
