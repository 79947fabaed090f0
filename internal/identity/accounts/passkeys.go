package accounts

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/go-webauthn/webauthn/protocol"
	"github.com/go-webauthn/webauthn/webauthn"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/sessions"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const (
	ceremonyPurpose = "passkey ceremony"
	maxPasskeys     = 20
)

var (
	errPasskeyRefused = fault.At("credential", fault.InvalidCredentials,
		"This passkey is not known here, or could not be checked.")
	errPasskeyHeld = fault.At("credential", fault.InvalidCredentials,
		"The service was restored from a backup, so this passkey may be one that you had removed. "+
			"Reset your password by mail, and then add it again.")
)

// Passkey is one of a person's.
type Passkey struct {
	ID         uuid.UUID
	Name       string
	CreatedAt  time.Time
	LastUsedAt *time.Time
}

// Ceremony is the JSON that a browser gives its authenticator, and a token that must come back with the answer.
type Ceremony struct{ Options, Token string }

type ceremonyClaims struct {
	jwt.RegisteredClaims
	Session webauthn.SessionData `json:"session"`
}

// keyHolder is a person as the library takes one.
type keyHolder struct {
	*ent.User
	credentials []webauthn.Credential
}

func (k keyHolder) WebAuthnID() []byte                         { return k.ID[:] }
func (k keyHolder) WebAuthnName() string                       { return k.Email }
func (k keyHolder) WebAuthnDisplayName() string                { return k.Name }
func (k keyHolder) WebAuthnCredentials() []webauthn.Credential { return k.credentials }

func withPasskeys(ctx context.Context, db store.DB, person *ent.User) (keyHolder, error) {
	credentials, err := store.Column[webauthn.Credential](ctx, db, `SELECT credential FROM passkeys
		WHERE user_id = $1`, person.ID)
	return keyHolder{person, credentials}, err
}

// relyingParty always has the authenticator check its holder, which makes a passkey two steps in one.
func (s *Service) relyingParty() (*webauthn.WebAuthn, error) {
	party, err := webauthn.New(&webauthn.Config{
		RPID: s.App.Hostname, RPDisplayName: s.Brand.ServiceName, RPOrigins: []string{s.App.String()},
		AuthenticatorSelection: protocol.AuthenticatorSelection{
			ResidentKey: protocol.ResidentKeyRequirementRequired, RequireResidentKey: new(true),
			UserVerification: protocol.VerificationRequired,
		},
	})
	if err != nil {
		return nil, fault.New(fault.InvalidInput,
			"Passkeys need the service to be reached by a name, and not by an address.")
	}
	return party, nil
}

func (s *Service) ceremony(options any, session *webauthn.SessionData) (Ceremony, error) {
	claims := ceremonyClaims{Session: *session}
	claims.ExpiresAt = jwt.NewNumericDate(s.Now().Add(challengeLifetime))
	encoded, err := json.Marshal(options)
	token, signErr := s.Keys.Sign(ceremonyPurpose, claims)
	return Ceremony{string(encoded), token}, cmp.Or(err, signErr)
}

// finishCeremony lets each be answered once.
func (s *Service) finishCeremony(
	ctx context.Context, tx *store.Tx, token string,
) (*webauthn.WebAuthn, webauthn.SessionData, error) {
	var claims ceremonyClaims
	if s.Keys.Verify(ceremonyPurpose, token, s.Now(), &claims) != nil {
		return nil, claims.Session, errChallengeOver
	}
	spent, err := tx.Exec(ctx, `INSERT INTO spent_challenges VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		claims.Session.Challenge, claims.ExpiresAt.Time)
	if err != nil || spent.RowsAffected() == 0 {
		return nil, claims.Session, cmp.Or(err, error(errChallengeOver))
	}
	party, err := s.relyingParty()
	return party, claims.Session, err
}

// Passkeys returns the viewer's, oldest first. A company's provider is shown none.
func (s *Service) Passkeys(ctx context.Context) ([]Passkey, error) {
	caller, err := access.SignedIn(ctx)
	if err != nil || caller.ConfinedTo != uuid.Nil {
		return nil, err
	}
	return store.Rows[Passkey](ctx, s.Store, `
		SELECT id, name, created_at, last_used_at FROM passkeys WHERE user_id = $1 ORDER BY id`, caller.UserID)
}

// BeginPasskey is the first half of adding one.
func (s *Service) BeginPasskey(ctx context.Context, password string) (Ceremony, error) {
	person, err := s.reauthenticate(ctx, password)
	party, partyErr := s.relyingParty()
	if err := cmp.Or(err, partyErr); err != nil {
		return Ceremony{}, err
	}
	holder, err := withPasskeys(ctx, s.Store, person)
	if err != nil {
		return Ceremony{}, err
	} else if len(holder.credentials) >= maxPasskeys {
		return Ceremony{}, fault.New(fault.QuotaExceeded, "An account has at most %d passkeys. Remove one first.",
			maxPasskeys)
	}
	creation, session, err := party.BeginRegistration(holder,
		webauthn.WithExclusions(webauthn.Credentials(holder.credentials).CredentialDescriptors()))
	if err != nil {
		return Ceremony{}, err
	}
	return s.ceremony(creation.Response, session)
}

// AddPasskey takes the authenticator's answer to BeginPasskey.
func (s *Service) AddPasskey(ctx context.Context, token, answer, name string) error {
	person, err := s.holder(ctx)
	name, nameErr := fault.Name("name", name)
	if err := cmp.Or(err, nameErr); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		party, session, err := s.finishCeremony(ctx, tx, token)
		if err != nil {
			return err
		}
		parsed, err := protocol.ParseCredentialCreationResponseBytes([]byte(answer))
		if err != nil {
			return errPasskeyRefused
		}
		credential, err := party.CreateCredential(keyHolder{User: person}, session, parsed)
		if err != nil {
			return errPasskeyRefused
		}
		added, err := tx.Exec(ctx, `INSERT INTO passkeys VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
			uuid.Must(uuid.NewV7()), person.ID, credential.ID, credential, name, s.Now())
		if err != nil || added.RowsAffected() == 0 {
			return cmp.Or(err, error(errPasskeyRefused))
		}
		return s.notify(ctx, tx, person, "A passkey was added to your account")
	})
}

// RemovePasskey also ends the viewer's other sessions that a passkey began.
func (s *Service) RemovePasskey(ctx context.Context, id uuid.UUID) error {
	person, err := s.holder(ctx)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		removed, err := tx.Exec(ctx, `DELETE FROM passkeys WHERE id = $1 AND user_id = $2`, id, person.ID)
		if err != nil || removed.RowsAffected() == 0 {
			return cmp.Or(err, error(fault.At("id", fault.NotFound, "You have no such passkey.")))
		}
		tx.Queue(ctx, `DELETE FROM sessions WHERE user_id = $1 AND by_passkey AND id <> $2`, person.ID,
			currentSession(ctx))
		return s.notify(ctx, tx, person, "A passkey was removed from your account")
	})
}

// BeginPasskeySignIn needs no address: the authenticator says whose passkey it has.
func (s *Service) BeginPasskeySignIn() (Ceremony, error) {
	party, err := s.relyingParty()
	if err != nil {
		return Ceremony{}, err
	}
	assertion, session, err := party.BeginDiscoverableLogin()
	if err != nil {
		return Ceremony{}, err
	}
	return s.ceremony(assertion.Response, session)
}

// SignInWithPasskey takes the authenticator's answer to BeginPasskeySignIn.
func (s *Service) SignInWithPasskey(ctx context.Context, token, answer string) (grant sessions.Grant, err error) {
	if err := s.Limits.Take(ctx, guessesFromClient, ratelimit.Client(ctx)); err != nil {
		return grant, err
	}
	parsed, err := protocol.ParseCredentialRequestResponseBytes([]byte(answer))
	if err != nil {
		return grant, errPasskeyRefused
	}
	ctx = access.AcrossTenants(ctx)
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		party, session, err := s.finishCeremony(ctx, tx, token)
		if err != nil {
			return err
		}
		holder, held := keyHolder{&ent.User{}, make([]webauthn.Credential, 1)}, false
		err = tx.QueryRow(ctx, `
			SELECT user_id, credential, EXISTS (SELECT FROM held_credentials h WHERE h.id = p.id) FROM passkeys p
			WHERE credential_id = $1 FOR UPDATE`, parsed.RawID).Scan(&holder.ID, &holder.credentials[0], &held)
		if err != nil && !store.NoRows(err) {
			return err
		}
		used, refusal := party.ValidateDiscoverableLogin(func(_, _ []byte) (webauthn.User, error) {
			return holder,
				err
		},
			session, parsed)
		if refusal != nil || used.Authenticator.CloneWarning {
			return errPasskeyRefused
		} else if held {
			return errPasskeyHeld
		}
		tx.Queue(ctx, `UPDATE passkeys SET credential = $2, last_used_at = $3 WHERE credential_id = $1`, used.ID, used,
			s.Now())
		grant, err = s.Sessions.Start(ctx, tx, holder.ID, sessions.Manner{Passkey: true})
		return err
	})
	return grant, err
}
