package accounts

import (
	"context"
	"fmt"
	"strings"

	"waypost/ent"
	"waypost/ent/user"
	"waypost/internal/core/fault"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// Identity is what a single sign-on provider says of a person.
type Identity struct {
	Issuer, Subject string
	Name, Email     string
	EmailVerified   bool
	// Doubt says why it is not, for the log.
	Doubt string
}

// ErrUnverified refuses an identity whose address cannot be believed.
var ErrUnverified = fault.New(fault.InvalidCredentials, "The provider has not verified this address for this person.")

// SignInFederated signs in the account that an identity is tied to. The first time, its verified
// address finds or makes the account.
func (s *Service) SignInFederated(ctx context.Context, identity Identity) (Entry, error) {
	subject := identity.Issuer + " " + identity.Subject
	person, err := s.Store.Ent.User.Query().Where(user.SSOSubject(subject)).Only(ctx)
	if ent.IsNotFound(err) {
		err = s.Store.InTx(ctx, func(tx *store.Tx) error {
			person, err = s.adopt(ctx, tx, identity, subject)
			return err
		})
	}
	if err != nil {
		return Entry{}, err
	}
	return s.admit(ctx, person)
}

func (s *Service) adopt(ctx context.Context, tx *store.Tx, identity Identity, subject string) (*ent.User, error) {
	if !identity.EmailVerified {
		return nil, fmt.Errorf("%s: %w", identity.Doubt, ErrUnverified)
	}
	email, err := mail.Address(identity.Email)
	if err != nil {
		return nil, fmt.Errorf("its email claim is no address: %w", ErrUnverified)
	}
	person, err := tx.Ent.User.Query().Where(user.Email(email)).Only(ctx)
	switch {
	case err == nil && person.SSOSubject != nil && strings.HasPrefix(*person.SSOSubject, identity.Issuer+" "):
		return nil, fmt.Errorf("its address is tied to another of the provider's subjects: %w", ErrUnverified)
	case err == nil:
		return person.Update().SetSSOSubject(subject).Save(ctx)
	case !ent.IsNotFound(err):
		return nil, err
	}
	invited, err := s.Members.IsInvited(ctx, tx.Ent, email)
	if err != nil {
		return nil, err
	}
	if s.Mode == Closed || (s.Mode == InviteOnly && !invited) {
		return nil, ErrSignUpClosed
	}
	name := nameOr(identity.Name, email)
	person, err = s.newUser(tx, email, name).SetSSOSubject(subject).Save(ctx)
	if err == nil && !invited {
		_, err = s.Tenants.CreateFor(ctx, tx, person.ID, workspaceNameFor(name))
	}
	return person, err
}

// Provision returns the account of an address that an organisation answers for, which it makes if there is none.
func (s *Service) Provision(ctx context.Context, tx *store.Tx, email, name string) (*ent.User, error) {
	tx.Queue(ctx, store.LockSQL, "account of "+email)
	person, err := tx.Ent.User.Query().Where(user.Email(email)).Only(ctx)
	if !ent.IsNotFound(err) {
		return person, err
	} else if s.Mode == Closed {
		return nil, ErrSignUpClosed
	}
	return tx.Ent.User.Create().SetEmail(email).SetName(nameOr(name, email)).SetCreatedAt(s.Now()).Save(ctx)
}

func nameOr(given, email string) string {
	name, err := fault.Name("name", given)
	if err != nil {
		name, _, _ = strings.Cut(email, "@")
	}
	return name
}
