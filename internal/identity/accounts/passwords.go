package accounts

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/mailtoken"
	"waypost/ent/user"
	"waypost/internal/core/access"
	"waypost/internal/identity/sessions"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

// RequestReset mails a link with which to choose a new password.
func (s *Service) RequestReset(ctx context.Context, email string) error {
	return s.mailToken(ctx, mailtoken.PurposeReset, email, func(token string, known bool) mail.Message {
		if !known {
			return mail.Message{
				Subject: "There is no account for this address",
				Paragraphs: []string{
					"Someone asked to reset the password for this address, which has no account. " +
						"You may have signed up with another.",
				},
				Footnote: "If it was not you, ignore this mail.",
			}
		}
		return mail.Message{
			Subject:    "Reset your password",
			Paragraphs: []string{"Choose a new password. You will then be signed out everywhere."},
			Button:     "Choose a new password", Path: "/reset-password#" + token,
			Footnote: "The link works for an hour. If you did not ask for it, ignore this mail: " +
				"your password stays as it is.",
		}
	})
}

// CanReset reports whether a mailed token can still reset a password.
func (s *Service) CanReset(ctx context.Context, token string) (bool, error) {
	_, err := s.findToken(ctx, mailtoken.PurposeReset, token)
	if errors.Is(err, errTokenSpent) {
		return false, nil
	}
	return err == nil, err
}

// ResetPassword starts no session, so that the mailbox alone does not get past a second factor.
func (s *Service) ResetPassword(ctx context.Context, token, newPassword string) error {
	row, err := s.findToken(ctx, mailtoken.PurposeReset, token)
	if err != nil {
		return err
	}
	hash, err := hashPassword(ctx, "newPassword", newPassword)
	if err != nil {
		return err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := spendToken(ctx, tx, row); err != nil {
			return err
		}
		person, err := tx.Ent.User.Query().Where(user.Email(row.Email)).Only(ctx)
		if ent.IsNotFound(err) {
			return errTokenSpent
		} else if err != nil {
			return err
		}
		return s.setPassword(ctx, tx, person, hash, uuid.Nil)
	})
	if err == nil {
		s.Limits.Forgive(ctx, guessesOfOneClient, row.Email+" "+ratelimit.Client(ctx))
		s.Limits.Forgive(ctx, guessesAtAccount, row.Email)
	}
	return err
}

// ChangePassword ends every session but the caller's.
func (s *Service) ChangePassword(ctx context.Context, password, newPassword string) error {
	person, err := s.reauthenticate(ctx, password)
	if err != nil {
		return err
	}
	hash, err := hashPassword(ctx, "newPassword", newPassword)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := voidTokens(ctx, tx, person.Email); err != nil {
			return err
		}
		return s.setPassword(ctx, tx, person, hash, currentSession(ctx))
	})
}

func (s *Service) setPassword(
	ctx context.Context, tx *store.Tx, person *ent.User, hash string, keepSession uuid.UUID,
) error {
	if err := tx.Ent.User.UpdateOne(person).SetPasswordHash(hash).Exec(ctx); err != nil {
		return err
	}
	if err := sessions.EndAll(ctx, tx.Ent, person.ID, keepSession); err != nil {
		return err
	}
	return s.notify(ctx, tx, person, "Your password was changed")
}

func currentSession(ctx context.Context) uuid.UUID {
	caller, _ := access.Caller(ctx)
	return caller.SessionID
}
