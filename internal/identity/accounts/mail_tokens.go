package accounts

import (
	"context"
	"crypto/rand"
	"time"

	"waypost/ent"
	"waypost/ent/mailtoken"
	"waypost/ent/user"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

var (
	mailsToAddress  = ratelimit.Rule{Name: "mails to this address", Count: 5, Burst: 5, Period: time.Hour}
	mailsFromClient = ratelimit.Rule{Name: "requests for mail", Count: 30, Burst: 30, Period: time.Hour}

	tokenLifetimes = map[mailtoken.Purpose]time.Duration{
		mailtoken.PurposeSignUp: 24 * time.Hour, mailtoken.PurposeReset: time.Hour,
	}

	errTokenSpent = fault.At("token", fault.InvalidToken,
		"This link has expired or was already used. Ask for a new one.")
)

// mailToken does the same work whether or not the address has an account; only the mail differs.
func (s *Service) mailToken(
	ctx context.Context, purpose mailtoken.Purpose, typed string, write func(token string, known bool) mail.Message,
) error {
	email, err := mail.Address(typed)
	if err != nil {
		return err
	}
	if err := s.Mail.CanDeliver(); err != nil {
		return err
	}
	if err := s.Limits.Take(ctx, mailsFromClient, ratelimit.Client(ctx)); err != nil {
		return err
	}
	if err := s.Limits.Take(ctx, mailsToAddress, email); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		known, err := tx.Ent.User.Query().Where(user.Email(email)).Exist(ctx)
		if err != nil {
			return err
		}
		token := rand.Text()
		err = tx.Ent.MailToken.Create().SetPurpose(purpose).SetEmail(email).SetSecretHash(keyring.Fingerprint(token)).
			SetExpiresAt(s.Now().Add(tokenLifetimes[purpose])).Exec(ctx)
		if err != nil {
			return err
		}
		message := write(token, known)
		message.To = email
		return s.Mail.Enqueue(ctx, tx, message)
	})
}

func (s *Service) findToken(ctx context.Context, purpose mailtoken.Purpose, token string) (*ent.MailToken, error) {
	row, err := s.Store.Ent.MailToken.Query().
		Where(mailtoken.SecretHash(keyring.Fingerprint(token)), mailtoken.PurposeEQ(purpose),
			mailtoken.ExpiresAtGT(s.Now())).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, errTokenSpent
	}
	return row, err
}

// spendToken also voids every other link that was mailed to the address.
func spendToken(ctx context.Context, tx *store.Tx, row *ent.MailToken) error {
	if err := tx.Lock(ctx, "tokens of "+row.Email); err != nil {
		return err
	}
	if err := tx.Ent.MailToken.DeleteOne(row).Exec(ctx); ent.IsNotFound(err) {
		return errTokenSpent
	} else if err != nil {
		return err
	}
	return voidTokens(ctx, tx, row.Email)
}

func voidTokens(ctx context.Context, tx *store.Tx, email string) error {
	_, err := tx.Ent.MailToken.Delete().Where(mailtoken.Email(email)).Exec(ctx)
	return err
}

// Purge deletes expired tokens, and so the addresses of people who never finished signing up.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Ent.MailToken.Delete().Where(mailtoken.ExpiresAtLT(s.Now())).Exec(ctx)
	return err
}
