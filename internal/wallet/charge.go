package wallet

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/access"
	"waypost/internal/fault"
	"waypost/internal/store"
)

const (
	overdrawn = "wallets_balance_check"
	inDebt    = "wallet_in_debt"
	overQuota = "link_quota"
)

var errOverQuota = fault.New(fault.QuotaExceeded, "This workspace has all the links that its quota allows. Delete one, or ask the operator for more.")

// CommitWithCharge adds the price of a link to the batch that makes it, and commits. The debit
// comes last, since it locks the wallet.
func (s *Service) CommitWithCharge(ctx context.Context, batch *store.Batch, linkID uuid.UUID, at time.Time) error {
	tenant, _, err := access.Reach(ctx)
	if err != nil {
		return err
	}
	debit := newID()
	batch.Add(`
		WITH due AS (
			SELECT coalesce(price_per_link, $7) AS price FROM wallets WHERE tenant_id = $2 AND coalesce(price_per_link, $7) > 0
		), charge AS (
			INSERT INTO ledger_transactions (id, tenant_id, kind, link_id, created_at) SELECT $1, $2, 'link_charge', $3, $4 FROM due
		)
		INSERT INTO ledger_entries (id, tenant_id, transaction_id, account, amount)
		SELECT side.id, $2, $1, side.account, side.sign * price
		FROM due, (VALUES ($5::uuid, 'wallet', -1), ($6::uuid, 'revenue', 1)) side (id, account, sign)`,
		newID(), tenant, linkID, at, debit, newID(), s.PricePerLink)
	// The amount is the entry's own, so a change of price in between cannot part the two.
	batch.Add(`
		WITH after AS (
			UPDATE wallets SET balance = balance + coalesce((SELECT amount FROM ledger_entries WHERE id = $2), 0), live_links = live_links + 1
			WHERE tenant_id = $1 RETURNING debt, live_links, link_quota
		)
		SELECT refuse(CASE WHEN debt > 0 THEN '`+inDebt+`' ELSE '`+overQuota+`' END) FROM after WHERE debt > 0 OR live_links > link_quota`,
		tenant, debit)
	return s.explain(ctx, s.Store.Commit(ctx, batch))
}

func (s *Service) explain(ctx context.Context, refusal error) error {
	if !store.Violates(refusal, overdrawn) && !store.Violates(refusal, inDebt) && !store.Violates(refusal, overQuota) {
		return refusal
	}
	w, err := s.read(ctx, s.Store.Ent)
	missing := s.Money(max(1, w.PricePerLink.Amount+w.Debt.Amount-w.Balance.Amount))
	switch {
	case err != nil:
		return err
	case store.Violates(refusal, overQuota):
		return errOverQuota
	case w.Debt.Amount > 0:
		return fault.New(fault.InsufficientFunds, "A link costs %s, and you owe %s after a refund or dispute. Add at least %s.", w.PricePerLink, w.Debt, missing)
	default:
		return fault.New(fault.InsufficientFunds, "A link costs %s and your balance is %s. Add at least %s.", w.PricePerLink, w.Balance, missing)
	}
}

// ReleaseLink gives a deleted link's place in the quota back.
func ReleaseLink(ctx context.Context, tx *store.Tx, tenant uuid.UUID) error {
	return tx.Write(ctx, `UPDATE wallets SET live_links = greatest(live_links - 1, 0) WHERE tenant_id = $1`, tenant)
}

// ReclaimLink undoes ReleaseLink, if the quota has room.
func ReclaimLink(ctx context.Context, tx *store.Tx, tenant uuid.UUID) error {
	room, err := store.Column[int](ctx, tx, `
		UPDATE wallets SET live_links = live_links + 1 WHERE tenant_id = $1 AND (live_links < link_quota) IS NOT FALSE RETURNING 1`, tenant)
	if err == nil && len(room) == 0 {
		return errOverQuota
	}
	return err
}

func newID() uuid.UUID { return uuid.Must(uuid.NewV7()) }
