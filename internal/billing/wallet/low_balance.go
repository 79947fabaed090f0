package wallet

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// LowBalance is the job that the database queues when a balance falls below its threshold.
//
// A trigger queues it, since River's API would need the balance read back while the wallet's row is locked. With
// eight writers, that round trip cut one wallet's charges from 4,100 a second to 1,700.
type LowBalance struct {
	TenantID uuid.UUID `json:"tenantId"`
}

// Kind implements river.JobArgs.
func (LowBalance) Kind() string { return "low_balance" }

// SetLowBalance sets the caller's threshold. 0 turns the mail off.
func (s *Service) SetLowBalance(ctx context.Context, amount int64) (after Wallet, err error) {
	inPayer, payer, err := s.AsPayer(ctx, access.WalletWrite)
	if err != nil {
		return after, err
	}
	if !inRange(&amount) {
		return after, s.errOutOfRange(amount, 0)
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		before, err := s.Read(ctx, tx)
		if err != nil {
			return err
		}
		if err := tx.Ent.Wallet.Update().SetLowBalance(amount).Exec(inPayer); err != nil {
			return err
		}
		if after, err = s.Read(ctx, tx); err != nil {
			return err
		}
		event := audit.Event{Action: audit.LowBalanceUpdate, Detail: after.LowBalance.String(), In: payer}
		event.Changes.Note("threshold", before.LowBalance.String(), after.LowBalance.String())
		return s.Audit.Record(ctx, tx, event)
	})
	return after, err
}

// WarnOfLowBalance mails the tenant's owners and admins, and tells its webhooks.
func (s *Service) WarnOfLowBalance(ctx context.Context, job LowBalance) error {
	ctx = access.InTenant(ctx, job.TenantID)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		w, err := s.Read(ctx, tx)
		if err != nil {
			return err
		}
		workspace, err := tx.Ent.Tenant.Get(ctx, job.TenantID)
		if err != nil {
			return err
		}
		if err := s.announceLowBalance(ctx, tx, job.TenantID, w); err != nil {
			return err
		}
		return s.Mail.EnqueueToAdmins(ctx, tx, job.TenantID, mail.Message{
			Subject: "Your balance is low",
			Paragraphs: []string{
				fmt.Sprintf("The balance of “%s” fell below %s, and is now %s.", workspace.Name, w.LowBalance,
					w.Balance),
				"When it runs out, no new links can be made. Existing links keep working.",
			},
			Button: "Top up", Path: BillingPath(job.TenantID),
		})
	})
}

func (s *Service) tellOfDebt(ctx context.Context, tx *store.Tx, tenant uuid.UUID, m Movement, debt int64) error {
	workspace, err := tx.Ent.Tenant.Get(ctx, tenant)
	if err != nil {
		return err
	}
	return s.Mail.EnqueueToAdmins(ctx, tx, tenant, mail.Message{
		Subject: "Your workspace owes " + s.Money(debt).String(),
		Paragraphs: []string{
			fmt.Sprintf("A %s took %s from the wallet of “%s”, which was more than it held. It now owes %s.",
				strings.ToLower(Line{Kind: m.Kind}.Description()), s.Money(-m.Amount), workspace.Name, s.Money(debt)),
			"No new links can be made until that is paid. Existing links keep working.",
		},
		Button: "Top up", Path: BillingPath(tenant),
	})
}

// BillingPath is the tenant's billing screen in the web app.
func BillingPath(tenant uuid.UUID) string { return "/w/" + ids.Tenant.Format(tenant) + "/billing" }
