// Package accounts owns people: how they sign up and in, what protects their account, and its end.
// No reply to someone who is not signed in shows whether an address has an account.
package accounts

import (
	"context"
	"fmt"
	"time"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/brand"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/core/settings"
	"waypost/internal/identity/members"
	"waypost/internal/identity/sessions"
	"waypost/internal/identity/tenants"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/challenge"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

// SignUpMode is WAYPOST_SIGN_UP: who may make an account.
type SignUpMode string

// The three modes.
const (
	Open       SignUpMode = "open"
	InviteOnly SignUpMode = "invite-only"
	Closed     SignUpMode = "closed"
)

// UnmarshalText refuses any other mode.
func (m *SignUpMode) UnmarshalText(text []byte) error {
	if *m = SignUpMode(text); *m != Open && *m != InviteOnly && *m != Closed {
		return fmt.Errorf("%q is not %s, %s or %s", text, Open, InviteOnly, Closed)
	}
	return nil
}

// Service keeps the accounts.
type Service struct {
	Store      *store.Store
	Sessions   *sessions.Service
	Tenants    *tenants.Service
	Members    *members.Service
	Mail       *mail.Mailer
	Audit      *audit.Log
	Challenges *challenge.Service
	Limits     *ratelimit.Limiter
	Keys       *keyring.Keyring
	Mode       SignUpMode
	Brand      brand.Settings
	App        settings.Origin
	Now        func() time.Time
}

// holder is Viewer for a change to the account, which a company's provider may not make.
func (s *Service) holder(ctx context.Context) (*ent.User, error) {
	if _, err := access.Person(ctx); err != nil {
		return nil, err
	}
	return s.Viewer(ctx)
}

// Viewer returns the signed-in person.
func (s *Service) Viewer(ctx context.Context) (*ent.User, error) {
	caller, err := access.SignedIn(ctx)
	if err != nil {
		return nil, err
	}
	person, err := s.Store.Ent.User.Get(ctx, caller.UserID)
	if ent.IsNotFound(err) {
		return nil, sessions.ErrEnded
	}
	return person, err
}

// Rename changes the viewer's name.
func (s *Service) Rename(ctx context.Context, name string) error {
	person, err := s.holder(ctx)
	if err != nil {
		return err
	}
	if name, err = fault.Name("name", name); err != nil {
		return err
	}
	return person.Update().SetName(name).Exec(ctx)
}

// notify tells a person of a change to their account's protection, in case it was not theirs.
func (s *Service) notify(ctx context.Context, tx *store.Tx, person *ent.User, change string) error {
	return s.Mail.Enqueue(ctx, tx, mail.Message{
		To: person.Email, Subject: change,
		Paragraphs: []string{"If that was you, there is nothing to do. If it was not, choose a new password now."},
		Button:     "Reset your password", Path: "/forgot-password",
	})
}
