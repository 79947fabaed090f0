package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/identity/sessions"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// resetDelay gives the account's real owner time to read the mail, if someone else has talked an operator round.
const resetDelay = 72 * time.Hour

// BeginTOTPReset has a person's two-step verification turned off after a delay, unless they refuse by the mailed link.
func (s *Service) BeginTOTPReset(ctx context.Context, typed, reason string) error {
	caller, err := access.Require(ctx, access.Operate)
	email, malformed := mail.Address(typed)
	if err := cmp.Or(err, malformed, fault.RequireText("reason", reason, 1000), s.Mail.CanDeliver()); err != nil {
		return err
	}
	ctx, token, due := access.AcrossTenants(ctx), rand.Text(), s.Now().Add(resetDelay)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		begun, err := store.Column[uuid.UUID](ctx, tx, `
			INSERT INTO two_step_resets SELECT id, $2, $3 FROM users WHERE email = $1 AND totp_enabled AND id <> $4
			ON CONFLICT DO NOTHING RETURNING id`, email, keyring.Fingerprint(token), due, caller.UserID)
		if len(begun) == 0 {
			return cmp.Or(err, error(fault.At("email", fault.InvalidInput,
				"This must be another person's address, with two-step verification on and no reset waiting.")))
		}
		event := audit.Event{Action: audit.TwoStepReset, Subject: begun[0]}
		event.Changes.Note("reason", "", reason)
		err = s.recordEverywhere(ctx, tx, event)
		return cmp.Or(err, s.Mail.Enqueue(ctx, tx, mail.Message{
			To: email, Subject: "Your two-step verification is to be turned off",
			Paragraphs: []string{
				"Our support was asked to reset it, and will do so on " +
					due.UTC().Format("2 January at 15:04") + " (UTC).",
				"If you asked for that, there is nothing to do. If you did not, refuse now and choose a new password.",
			},
			Button: "Refuse the reset", Path: "/keep-two-step#" + token,
		}))
	})
}

// recordEverywhere logs an event about a person in each of their tenants, and in the platform's.
func (s *Service) recordEverywhere(ctx context.Context, tx *store.Tx, event audit.Event) error {
	tenants, err := store.Column[uuid.UUID](access.AcrossTenants(ctx), tx, `
		SELECT tenant_id FROM memberships WHERE user_id = $1`, event.Subject)
	for _, event.Over = range append(tenants, access.PlatformTenant) {
		err = cmp.Or(err, s.Audit.Record(ctx, tx, event))
	}
	return err
}

// RefuseTOTPReset takes the mailed token, and needs no sign-in.
func (s *Service) RefuseTOTPReset(ctx context.Context, token string) error {
	ctx = access.AsPlatform(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		refused, err := store.Column[uuid.UUID](ctx, tx, `
			DELETE FROM two_step_resets WHERE token_hash = $1 RETURNING id`, keyring.Fingerprint(token))
		if len(refused) == 0 {
			return cmp.Or(err, error(fault.New(fault.InvalidToken,
				"This reset is no longer waiting. Sign in, and check your account.")))
		}
		return s.recordEverywhere(ctx, tx, audit.Event{Action: audit.TwoStepResetRefuse, Subject: refused[0]})
	})
}

// FinishTOTPResets carries out those that are due, and ends their people's sessions.
func (s *Service) FinishTOTPResets(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		due, err := store.Column[uuid.UUID](ctx, tx, `DELETE FROM two_step_resets WHERE due_at <= $1 RETURNING id`,
			s.Now())
		for i := 0; i < len(due) && err == nil; i++ {
			var person *ent.User
			if person, err = lockUser(ctx, tx, due[i]); err == nil {
				err = cmp.Or(s.turnOffTOTP(ctx, tx, person), sessions.EndAll(ctx, tx.Ent, person.ID, uuid.Nil))
			}
		}
		return err
	})
}
