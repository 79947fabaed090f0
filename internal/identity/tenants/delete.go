package tenants

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"
	"golang.org/x/text/unicode/norm"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/members"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

// erasureDelay outlasts any request that was let in before the deletion, and may still add a link.
const erasureDelay = time.Minute

// Erasure is the job that erases a deleted tenant's links.
type Erasure struct {
	TenantID uuid.UUID `json:"tenantId"`
}

// Kind implements river.JobArgs.
func (Erasure) Kind() string { return "erase_tenant" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (Erasure) InsertOpts() river.InsertOpts {
	return river.InsertOpts{ScheduledAt: time.Now().Add(erasureDelay)}
}

// Delete ends the caller's tenant, if `name` is its name.
func (s *Service) Delete(ctx context.Context, name string) error {
	if _, err := access.Require(ctx, access.OwnershipWrite); err != nil {
		return err
	}
	current, err := s.Current(ctx)
	if err != nil {
		return err
	}
	if asTyped(name) != asTyped(current.Name) {
		return fault.At("name", fault.InvalidInput, "Type the workspace's name exactly, to confirm.")
	}
	var change publisher.Change
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err = MayDelete(ctx, tx, current.ID); err == nil {
			change, err = s.DeleteIn(ctx, tx)
		}
		return err
	})
	if err == nil {
		s.Publisher.Deliver(ctx, change)
	}
	return err
}

// MayDelete refuses while others depend on a tenant.
func MayDelete(ctx context.Context, tx *store.Tx, id uuid.UUID) error {
	var workspaces, transfers bool
	tx.Queue(ctx, store.LockSQL, "members "+id.String())
	err := tx.QueryRow(access.AcrossTenants(ctx), `
		SELECT EXISTS (SELECT FROM tenants WHERE organisation_id = $1 AND deleted_at IS NULL),
			EXISTS (SELECT FROM transfers WHERE $1 IN (tenant_id, receiver_id) AND state IN ('moving', 'settling'))`,
		id).
		Scan(&workspaces, &transfers)
	switch {
	case workspaces:
		return fault.New(fault.InvalidInput,
			"The organisation still has workspaces. Delete them or let them leave first.")
	case transfers:
		return fault.New(fault.InvalidInput, "A transfer of links is under way. Try again in a few minutes.")
	}
	return err
}

var plainPunctuation = strings.NewReplacer("’", "'", "‘", "'", "ʼ", "'", "“", `"`, "”", `"`, "–", "-", "—", "-")

// asTyped hides what depends on the keyboard: curly quotes, dashes, spaces and how accents are composed.
func asTyped(name string) string {
	return strings.Join(strings.Fields(plainPunctuation.Replace(norm.NFKC.String(name))), " ")
}

// DeleteIn stops the links of the caller's tenant and removes everyone from it. The ledger, the
// audit log and the reservations stay, and hold nothing personal.
func (s *Service) DeleteIn(ctx context.Context, tx *store.Tx) (change publisher.Change, err error) {
	caller, err := access.InWorkspace(ctx)
	if err != nil {
		return change, err
	}
	if err := members.Lock(ctx, tx, caller.TenantID); err != nil {
		return change, err
	}
	sandbox, err := sandboxOf(ctx, tx, caller.TenantID)
	if err == nil && sandbox != uuid.Nil {
		_, err = s.DeleteIn(access.As(ctx, access.Principal{TenantID: sandbox, UserID: caller.UserID}), tx)
	}
	if err != nil {
		return change, err
	}
	change, err = project(ctx, tx, caller.TenantID, func(update *ent.TenantUpdateOne) {
		update.SetDeletedAt(s.Now()).SetName("Deleted workspace")
	})
	if err != nil {
		return change, err
	}
	for _, remove := range []func(context.Context) (int, error){
		tx.Ent.Membership.Delete().Exec, tx.Ent.Invitation.Delete().Exec, tx.Ent.APIKey.Delete().Exec,
	} {
		if _, err := remove(ctx); err != nil {
			return change, err
		}
	}
	for _, table := range []string{
		"brandings", "mail_domains", "company_sign_ins", "directory_people", "transfers", "subscriptions",
		"auto_top_ups", "refusals", "support_views",
	} {
		tx.Queue(ctx, `DELETE FROM `+table)
	}
	tx.Queue(ctx, `DELETE FROM sessions WHERE organisation_id = $1`, caller.TenantID)
	if err := tx.Ent.TopUp.Update().SetEmail("").SetPayer("").SetCard("").Exec(ctx); err != nil {
		return change, err
	}
	if _, err := tx.Ent.UTMTemplate.Delete().Exec(ctx); err != nil {
		return change, err
	}
	if err := webhooks.DeleteAll(ctx, tx, caller.TenantID, s.Now()); err != nil {
		return change, err
	}
	if err := tx.Enqueue(ctx, Erasure{TenantID: caller.TenantID}); err != nil {
		return change, err
	}
	return change, s.Audit.Record(ctx, tx, audit.Event{Action: audit.TenantDelete})
}
