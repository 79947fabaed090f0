// Package holds owns what waits after a restore: a copy's mail and webhooks, and the credentials and aliases
// of a database that could not learn what happened after its backup.
package holds

import (
	"context"

	"github.com/google/uuid"

	"waypost/internal/backups/journal"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// Service holds and releases.
type Service struct {
	Store   *store.Store
	Journal *journal.Journal
	Audit   *audit.Log
	Mail    *mail.Mailer
}

// HoldAll ends what a person can get again by mail, and makes every other credential wait.
// Owners keep their place, since someone must confirm the rest.
func HoldAll(ctx context.Context, tx *store.Tx) error {
	return tx.Write(ctx, `
		WITH ended AS (DELETE FROM sessions), voided AS (DELETE FROM mail_tokens),
			closed AS (UPDATE invitations SET closed = true WHERE NOT closed),
			withdrawn AS (UPDATE transfers SET state = 'withdrawn' WHERE state = 'offered'),
			resets AS (DELETE FROM two_step_resets), uncharged AS (UPDATE top_ups SET card = '' WHERE card <> ''),
			paused AS (UPDATE auto_top_ups SET paused = 'The service was restored from a backup.'),
			aliases AS (UPDATE installation SET aliases_held = true)
		INSERT INTO held_credentials (id, kind, tenant_id)
		SELECT id, 'key', tenant_id FROM api_keys WHERE revoked_at IS NULL
		UNION ALL SELECT id, 'password', NULL FROM users WHERE password_hash IS NOT NULL
		UNION ALL SELECT id, 'webhook', tenant_id FROM webhook_endpoints WHERE deleted_at IS NULL
		UNION ALL SELECT id, 'member', tenant_id FROM memberships WHERE role <> 'owner'
		UNION ALL SELECT subject_id, 'share', tenant_id FROM stats_shares
		UNION ALL SELECT id, 'share', tenant_id FROM digests
		UNION ALL SELECT id, 'webhook', tenant_id FROM shop_connections
		UNION ALL SELECT id, 'password', NULL FROM passkeys
		UNION ALL SELECT id, 'key', tenant_id FROM company_sign_ins
		ON CONFLICT DO NOTHING`)
}

// ReleaseAll undoes what it can of HoldAll.
func ReleaseAll(ctx context.Context, tx *store.Tx) error {
	return tx.Write(ctx, `WITH released AS (DELETE FROM held_credentials) UPDATE installation SET aliases_held = false`)
}

// TellPeople mails everyone who has something to confirm.
func (s *Service) TellPeople(ctx context.Context, tx *store.Tx) error {
	addresses, err := store.Column[string](ctx, tx, `
		SELECT email FROM users WHERE id IN (
			SELECT id FROM held_credentials
			UNION SELECT user_id FROM memberships JOIN held_credentials USING (tenant_id) WHERE role = 'owner')`)
	message := mail.Message{
		Subject: "Please confirm your account",
		Paragraphs: []string{
			"We have restored the service from a backup, and cannot tell what you changed after it was taken. " +
				"So that nothing you had withdrawn works again, everyone has been signed out, " +
				"and passwords must be reset.",
			"Please check your links: one that you made, edited or deleted lately may be as it was before.",
			"If you own a workspace, its API keys, webhooks, shared pages and other members wait too. " +
				"Sign in, and confirm those that should still work.",
		},
		Button: "Reset your password", Path: "/forgot-password",
	}
	for i := 0; i < len(addresses) && err == nil; i++ {
		message.To = addresses[i]
		err = s.Mail.Enqueue(ctx, tx, message)
	}
	return err
}

// Credential is something of a workspace's that waits for an owner's word.
type Credential struct {
	ID   uuid.UUID
	Kind string
	Name string
}

// answersFor returns the workspace that the caller owns, and the platform if they are an operator.
// A key cannot confirm, since only a person has shown that they can read their mail.
func answersFor(ctx context.Context) ([]uuid.UUID, error) {
	caller, err := access.SignedIn(ctx)
	var tenants []uuid.UUID
	if caller.Holds(access.OwnershipWrite) {
		tenants = append(tenants, caller.TenantID)
	}
	if caller.Holds(access.Operate) {
		tenants = append(tenants, access.PlatformTenant)
	}
	return tenants, err
}

// pageSize bounds one round of confirming. The rest show once those are dealt with.
const pageSize = 250

// List returns what the caller can confirm. What has been revoked or removed meanwhile is left out.
func (s *Service) List(ctx context.Context) ([]Credential, error) {
	ctx = access.AcrossTenants(ctx)
	tenants, err := answersFor(ctx)
	if err != nil {
		return nil, err
	}
	return store.Rows[Credential](ctx, s.Store, `
		SELECT h.id, h.kind, named.name FROM held_credentials h, LATERAL (
			SELECT name || ' (' || hint || '…)' FROM api_keys WHERE id = h.id AND revoked_at IS NULL
			UNION ALL SELECT url FROM webhook_endpoints WHERE id = h.id AND deleted_at IS NULL
			UNION ALL SELECT u.email || ' (' || m.role || ')' FROM memberships m JOIN users u ON u.id = m.user_id
			WHERE m.id = h.id
			UNION ALL
			SELECT coalesce((SELECT hostname || '/' || code FROM links WHERE id = h.id),
				CASE WHEN selection IS NULL THEN 'The whole workspace' ELSE 'A selection of figures' END)
				FROM stats_shares WHERE subject_id = h.id
			UNION ALL SELECT 'Figures mailed to ' || email FROM digests WHERE id = h.id
			UNION ALL SELECT 'Sales from ' || initcap(provider) FROM shop_connections WHERE id = h.id
			UNION ALL SELECT 'The company''s sign-in and SCIM token' FROM company_sign_ins WHERE id = h.id
		) named (name) WHERE h.tenant_id = ANY($1) ORDER BY h.kind, h.id LIMIT $2`, tenants, pageSize)
}

// Confirm lets the credentials work again: all of them, or none.
func (s *Service) Confirm(ctx context.Context, ids []uuid.UUID) error {
	ctx = access.AcrossTenants(ctx)
	tenants, err := answersFor(ctx)
	switch {
	case err != nil:
		return err
	case len(tenants) == 0:
		return fault.New(fault.Forbidden, "Only an owner of the workspace can confirm these.")
	case len(ids) == 0 || len(ids) > pageSize:
		return fault.At("ids", fault.InvalidInput, "Choose between 1 and %d things to confirm.", pageSize)
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		for _, id := range ids {
			owner, err := store.Column[uuid.UUID](ctx, tx,
				`DELETE FROM held_credentials WHERE id = $1 AND tenant_id = ANY($2) RETURNING tenant_id`, id, tenants)
			if err != nil {
				return err
			} else if len(owner) == 0 {
				return fault.At("ids", fault.NotFound, "One of these is no longer waiting. Reload the page.")
			}
			event := audit.Event{Action: audit.CredentialConfirm, Subject: id}
			if owner[0] == access.PlatformTenant {
				event.Over = access.PlatformTenant
			}
			if err := s.Audit.Record(ctx, tx, event); err != nil {
				return err
			}
		}
		return nil
	})
}
