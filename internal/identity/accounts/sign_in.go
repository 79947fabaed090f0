package accounts

import (
	"context"
	"encoding/hex"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/user"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/identity/sessions"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const (
	challengePurpose  = "second factor"
	challengeLifetime = 5 * time.Minute
)

var (
	// One client's share is below the account's, so that it cannot lock the owner out by itself.
	guessesAtAccount = ratelimit.Rule{
		Name: "attempts on this account", Count: 15, Burst: 30, Period: 15 * time.Minute,
	}
	guessesOfOneClient = ratelimit.Rule{
		Name: "attempts on this account from here", Count: 10, Burst: 10, Period: 15 * time.Minute,
	}
	guessesFromClient = ratelimit.Rule{Name: "sign-in attempts", Count: 60, Burst: 60, Period: 10 * time.Minute}
	// Codes have a count of their own, which a right password does not reset.
	guessesAtCode = ratelimit.Rule{Name: "wrong codes", Count: 10, Burst: 10, Period: time.Hour}

	errWrongCredentials = fault.At("password", fault.InvalidCredentials, "The address or the password is wrong.")
	errPasswordHeld     = fault.At("password", fault.InvalidCredentials,
		"The service was restored from a backup, so this password may be an old one. Reset it by mail to sign in.")
	errChallengeOver = fault.At("token", fault.InvalidToken, "This sign-in has timed out. Start again.")
)

// Entry is a session, or the token with which to give a second factor.
type Entry struct {
	sessions.Grant
	Challenge string
}

// proof says who has passed the first step, and under which password.
type proof struct {
	jwt.RegisteredClaims
	User           uuid.UUID `json:"uid"`
	PasswordDigest string    `json:"passwordDigest"`
}

func proofOf(person *ent.User) proof {
	made := proof{User: person.ID}
	if person.PasswordHash != nil {
		made.PasswordDigest = hex.EncodeToString(keyring.Fingerprint(*person.PasswordHash)[:8])
	}
	return made
}

// SignIn checks a password.
func (s *Service) SignIn(ctx context.Context, typed, password string) (entry Entry, err error) {
	email, err := mail.Address(typed)
	if err != nil {
		return entry, err
	}
	if err := s.Limits.Take(ctx, guessesFromClient, ratelimit.Client(ctx)); err != nil {
		return entry, err
	}
	person, err := s.Store.Ent.User.Query().Where(user.Email(email)).Only(ctx)
	if ent.IsNotFound(err) {
		person = &ent.User{Email: email}
	} else if err != nil {
		return entry, err
	}
	if err := s.checkPassword(ctx, person, password, errWrongCredentials); err != nil {
		return entry, err
	}
	return s.admit(ctx, person)
}

func (s *Service) checkPassword(ctx context.Context, person *ent.User, password string, wrong error) error {
	fromHere := person.Email + " " + ratelimit.Client(ctx)
	if err := s.Limits.Take(ctx, guessesOfOneClient, fromHere); err != nil {
		return err
	}
	if err := s.Limits.Take(ctx, guessesAtAccount, person.Email); err != nil {
		return err
	}
	if matches, err := passwordMatches(ctx, person.PasswordHash, password); err != nil {
		return err
	} else if !matches {
		return wrong
	}
	s.Limits.Forgive(ctx, guessesOfOneClient, fromHere)
	s.Limits.Forgive(ctx, guessesAtAccount, person.Email)
	var held bool
	err := s.Store.QueryRow(access.AcrossTenants(ctx), `
		SELECT EXISTS (SELECT FROM held_credentials WHERE id = $1)`, person.ID).Scan(&held)
	if held {
		return errPasswordHeld
	}
	return err
}

// admit follows every first step, by password or single sign-on.
func (s *Service) admit(ctx context.Context, person *ent.User) (entry Entry, err error) {
	passed := proofOf(person)
	if person.TotpEnabled {
		passed.ExpiresAt = jwt.NewNumericDate(s.Now().Add(challengeLifetime))
		entry.Challenge, err = s.Keys.Sign(challengePurpose, passed)
		return entry, err
	}
	entry.Grant, err = s.startSession(ctx, passed, "")
	return entry, err
}

// SignInSecondFactor finishes a sign-in with an authenticator's code or a recovery code.
func (s *Service) SignInSecondFactor(ctx context.Context, challenge, code string) (grant sessions.Grant, err error) {
	var passed proof
	if s.Keys.Verify(challengePurpose, challenge, s.Now(), &passed) != nil {
		return grant, errChallengeOver
	}
	if err := s.Limits.Take(ctx, guessesAtCode, passed.User.String()); err != nil {
		return grant, err
	}
	if grant, err = s.startSession(ctx, passed, code); err == nil {
		s.Limits.Forgive(ctx, guessesAtCode, passed.User.String())
	}
	return grant, err
}

// startSession holds the user's row, so that a sign-in cannot slip past a change of password.
func (s *Service) startSession(ctx context.Context, passed proof, code string) (grant sessions.Grant, err error) {
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		person, err := lockUser(ctx, tx, passed.User)
		if ent.IsNotFound(err) || (err == nil && proofOf(person).PasswordDigest != passed.PasswordDigest) {
			return errChallengeOver
		} else if err != nil {
			return err
		}
		if person.TotpEnabled {
			if err := s.spendCode(ctx, person, code); err != nil {
				return err
			}
		}
		grant, err = s.Sessions.Start(ctx, tx, person.ID, sessions.Manner{})
		return err
	})
	return grant, err
}

func lockUser(ctx context.Context, tx *store.Tx, id uuid.UUID) (*ent.User, error) {
	return tx.Ent.User.Query().Where(user.ID(id)).Modify(store.ForNoKeyUpdate).Only(ctx)
}

// reauthenticate returns the viewer if they know their password, or have none.
func (s *Service) reauthenticate(ctx context.Context, password string) (*ent.User, error) {
	person, err := s.holder(ctx)
	if err != nil || person.PasswordHash == nil {
		return person, err
	}
	return person, s.checkPassword(ctx, person, password,
		fault.At("password", fault.InvalidCredentials, "The password is wrong."))
}
