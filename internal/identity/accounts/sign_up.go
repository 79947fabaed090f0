package accounts

import (
	"context"
	"fmt"
	"strings"

	"waypost/ent"
	"waypost/ent/mailtoken"
	"waypost/ent/user"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/sessions"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// ErrSignUpClosed refuses an account that the installation's mode does not allow.
var ErrSignUpClosed = fault.New(fault.SignUpClosed,
	"New accounts cannot be made here without the operator's say. Ask for an invitation.")

// SignUp mails a link with which to make an account. The password is chosen only after that, so
// nobody can prepare an account under someone else's address.
func (s *Service) SignUp(ctx context.Context, email string) error {
	if s.Mode != Open {
		return ErrSignUpClosed
	}
	if err := s.Challenges.Require(ctx); err != nil {
		return err
	}
	return s.mailToken(ctx, mailtoken.PurposeSignUp, email, func(token string, known bool) mail.Message {
		if known {
			return mail.Message{
				Subject: "You already have an account",
				Paragraphs: []string{
					"Someone asked to sign up with this address, which already has an account. You can sign in, " +
						"or reset your password there.",
				},
				Button: "Sign in", Path: "/sign-in", Footnote: "If it was not you, ignore this mail.",
			}
		}
		return mail.Message{
			Subject:    "Finish signing up",
			Paragraphs: []string{"Confirm that this address is yours, and choose a password."},
			Button:     "Finish signing up", Path: "/sign-up/finish#" + token,
			Footnote: "The link works for a day. If you did not ask for it, ignore this mail.",
		}
	})
}

// Offer is what a sign-up or invitation token lets its holder do.
type Offer struct {
	Email      string
	HasAccount bool
	// Invitation and Workspace are nil for a plain sign-up.
	Invitation *ent.Invitation
	Workspace  *ent.Tenant

	token *ent.MailToken
}

// Offer looks a mailed token up.
func (s *Service) Offer(ctx context.Context, token string) (offer Offer, err error) {
	if offer.token, err = s.findToken(ctx, mailtoken.PurposeSignUp, token); err == nil {
		offer.Email = offer.token.Email
	} else if offer.Invitation, err = s.Members.Find(ctx, token); err == nil {
		offer.Email = offer.Invitation.Email
		offer.Workspace, err = s.Store.Ent.Tenant.Get(access.AcrossTenants(ctx), offer.Invitation.TenantID)
	}
	if err != nil {
		return offer, err
	}
	offer.HasAccount, err = s.Store.Ent.User.Query().Where(user.Email(offer.Email)).Exist(ctx)
	return offer, err
}

// Newcomer is the rest of a sign-up.
type Newcomer struct {
	Token, Name, Password, WorkspaceName string
	AcceptsTerms                         bool
}

var errHasAccount = fault.At("token", fault.InvalidToken, "This address already has an account. Sign in instead.")

// CompleteSignUp makes the account, with a workspace of its own or the one that invited it, and signs in.
func (s *Service) CompleteSignUp(ctx context.Context, in Newcomer) (grant sessions.Grant, err error) {
	offer, err := s.Offer(ctx, in.Token)
	switch {
	case err != nil:
		return grant, err
	case offer.HasAccount:
		return grant, errHasAccount
	case s.Mode == Closed || (s.Mode == InviteOnly && offer.Invitation == nil):
		return grant, ErrSignUpClosed
	case s.Brand.TermsURL != "" && !in.AcceptsTerms:
		return grant, fault.At("acceptTerms", fault.InvalidInput, "Accept the terms to make an account.")
	}
	if in, err = in.checked(); err != nil {
		return grant, err
	}
	hash, err := hashPassword(ctx, "password", in.Password)
	if err != nil {
		return grant, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		person, err := s.newUser(tx, offer.Email, in.Name).SetPasswordHash(hash).Save(ctx)
		if store.Violates(err, "users_email_key") {
			return errHasAccount
		} else if err != nil {
			return err
		}
		if offer.Invitation != nil {
			_, err = s.Members.Join(ctx, tx, offer.Invitation, person.ID)
		} else if err = spendToken(ctx, tx, offer.token); err == nil {
			_, err = s.Tenants.CreateFor(ctx, tx, person.ID, in.WorkspaceName)
		}
		if err != nil {
			return err
		}
		grant, err = s.Sessions.Start(ctx, tx, person.ID, sessions.Manner{})
		return err
	})
	return grant, err
}

// newUser records the acceptance of any terms. Single sign-on's button says that using it is one.
func (s *Service) newUser(tx *store.Tx, email, name string) *ent.UserCreate {
	person := tx.Ent.User.Create().SetEmail(email).SetName(name).SetCreatedAt(s.Now())
	if s.Brand.TermsURL != "" {
		person.SetTermsAcceptedAt(s.Now())
	}
	return person
}

func (in Newcomer) checked() (_ Newcomer, err error) {
	if in.Name, err = fault.Name("name", in.Name); err != nil {
		return in, err
	}
	if strings.TrimSpace(in.WorkspaceName) == "" {
		in.WorkspaceName = workspaceNameFor(in.Name)
	}
	in.WorkspaceName, err = fault.Name("workspaceName", in.WorkspaceName)
	return in, err
}

func workspaceNameFor(person string) string {
	first, _, _ := strings.Cut(person, " ")
	return fmt.Sprintf("%.80s’s workspace", first)
}
