package members

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/invitation"
	"waypost/ent/membership"
	"waypost/ent/predicate"
	"waypost/ent/user"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/identity/authority"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const (
	invitationLifetime = 7 * 24 * time.Hour
	// An invitation's address stays readable in the audit log for this long after it expires.
	invitationMemory = 30 * 24 * time.Hour
)

var (
	// Invitations carry a customer's words to a stranger, so they are limited for each side.
	invitationsSent     = ratelimit.Rule{Name: "invitations", Count: 100, Burst: 100, Period: 24 * time.Hour}
	invitationsReceived = ratelimit.Rule{Name: "invitations to this address", Count: 10, Burst: 10, Period: time.Hour}

	// ErrInvitationSpent answers for a token that opens nothing.
	ErrInvitationSpent = fault.At("token", fault.InvalidToken,
		"This link has expired or was already used. Ask for a new one.")
)

// Invite mails an offer to join the caller's tenant. It says nothing of whether the address has an account.
func (s *Service) Invite(ctx context.Context, email string, role access.Role) (made *Invitation, err error) {
	caller, err := access.Require(ctx, access.MembersWrite)
	if err != nil {
		return nil, err
	}
	if err := mayGrant(caller, role); err != nil {
		return nil, err
	}
	if email, err = mail.Address(email); err != nil {
		return nil, err
	}
	if err := s.Mail.CanDeliver(); err != nil {
		return nil, err
	}
	sender := cmp.Or(caller.UserID, caller.TenantID).String()
	if err := s.Limits.Take(ctx, invitationsSent, sender); err != nil {
		return nil, err
	}
	if err := s.Limits.Take(ctx, invitationsReceived, sender+email); err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx, caller.TenantID); err != nil {
			return err
		}
		maker, err := authority.Confirm(ctx, tx, s.Now(), append(role.Scopes(), access.MembersWrite)...)
		if err != nil {
			return err
		}
		if err := refuseMember(ctx, tx, email); err != nil {
			return err
		}
		if err := tx.Ent.Invitation.Update().Where(invitation.Email(email)).SetClosed(true).Exec(ctx); err != nil {
			return err
		}
		token := rand.Text()
		row, err := tx.Ent.Invitation.Create().SetEmail(email).SetRole(role).SetSecretHash(keyring.Fingerprint(token)).
			SetExpiresAt(s.Now().Add(invitationLifetime)).SetNillableMakerID(maker).Save(ctx)
		if err != nil {
			return err
		}
		if err := s.keepToQuota(ctx, tx, true); err != nil {
			return err
		}
		if err := s.mailInvitation(ctx, tx, row, token); err != nil {
			return err
		}
		found, err := s.listed(ctx, tx, `id = $1`, row.ID)
		if err != nil {
			return err
		}
		made = &found[0]
		made.Mail = mail.Sending
		return s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.InvitationCreate, Subject: row.ID, Detail: "as " + string(role),
		})
	})
	return made, err
}

func refuseMember(ctx context.Context, tx *store.Tx, email string) error {
	users, err := tx.Ent.User.Query().Where(user.Email(email)).IDs(ctx)
	if err != nil {
		return err
	}
	belongs, err := tx.Ent.Membership.Query().Where(membership.UserIDIn(users...)).Exist(ctx)
	if belongs {
		return fault.At("email", fault.InvalidInput, "This person is already a member.")
	}
	return err
}

func (s *Service) mailInvitation(ctx context.Context, tx *store.Tx, row *ent.Invitation, token string) error {
	workspace, err := tx.Ent.Tenant.Get(ctx, row.TenantID)
	if err != nil {
		return err
	}
	article, kind := "a", "workspace"
	if workspace.IsOrganisation {
		article, kind = "an", "organisation"
	}
	return s.Mail.Enqueue(ctx, tx, mail.Message{
		About: row.ID, To: row.Email, Subject: "You are invited to " + article + " " + kind,
		Paragraphs: []string{
			fmt.Sprintf("You are invited to join the %s “%s”, with the role of %s.", kind, workspace.Name, row.Role),
		},
		Button: "Accept the invitation", Path: "/invitation#" + token,
		Footnote: "The link works for seven days. If you do not know this " + kind + ", ignore this mail.",
	})
}

// Invitation is an open one, with who sent it and what became of its mail.
type Invitation struct {
	ID        uuid.UUID
	Email     string
	Role      access.Role
	ExpiresAt time.Time
	Maker     *string
	Mail      mail.Progress
}

// Invitations returns the open invitations of the caller's tenant, newest first.
func (s *Service) Invitations(ctx context.Context) ([]Invitation, error) {
	caller, err := access.Caller(ctx)
	if err == nil && !caller.Holds(access.MembersWrite) { // Reading them is no change, so a suspended tenant may.
		_, err = access.Require(ctx, access.MembersWrite)
	}
	if err != nil {
		return nil, err
	}
	return s.listed(ctx, s.Store, `NOT closed AND expires_at > $1`, s.Now())
}

func (s *Service) listed(ctx context.Context, db store.DB, condition string, argument any) ([]Invitation, error) {
	return store.Rows[Invitation](ctx, db, `
		SELECT id, email, role, expires_at, `+access.NameSQL("i.maker_id")+`, `+mail.ProgressSQL("i.id")+`
		FROM invitations i WHERE `+condition+` ORDER BY id DESC`, argument)
}

// Revoke closes an invitation.
func (s *Service) Revoke(ctx context.Context, id uuid.UUID) error {
	if _, err := access.Require(ctx, access.MembersWrite); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		closed, err := tx.Ent.Invitation.Update().Where(invitation.ID(id), s.open()).SetClosed(true).Save(ctx)
		if err != nil {
			return err
		}
		if closed == 0 {
			return fault.At("id", fault.NotFound, "There is no such invitation.")
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.InvitationRevoke, Subject: id})
	})
}

// Find returns the open invitation that a mailed token names.
func (s *Service) Find(ctx context.Context, token string) (*ent.Invitation, error) {
	row, err := s.Store.Ent.Invitation.Query().Where(invitation.SecretHash(keyring.Fingerprint(token)), s.open()).
		Only(access.AcrossTenants(ctx))
	if ent.IsNotFound(err) {
		return nil, ErrInvitationSpent
	}
	return row, err
}

// IsInvited reports whether any tenant has an open invitation to the address.
func (s *Service) IsInvited(ctx context.Context, db *ent.Client, email string) (bool, error) {
	return db.Invitation.Query().Where(invitation.Email(email), s.open()).Exist(access.AcrossTenants(ctx))
}

// Accept joins the caller to the tenant that invited their address.
func (s *Service) Accept(ctx context.Context, token string) (joined Workspace, err error) {
	caller, err := access.SignedIn(ctx)
	if err != nil {
		return joined, err
	}
	row, err := s.Find(ctx, token)
	if err != nil {
		return joined, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		person, err := tx.Ent.User.Get(ctx, caller.UserID)
		if err != nil {
			return err
		}
		if person.Email != row.Email {
			return fault.At("token", fault.InvalidToken, "This invitation is for %s. Sign in with that address.",
				row.Email)
		}
		joined, err = s.Join(ctx, tx, row, person.ID)
		if err == nil && caller.ConfinedTo != *cmp.Or(joined.OrganisationID, &joined.TenantID) {
			_, err = access.Person(ctx)
		}
		return err
	})
	return joined, err
}

// Join spends an invitation on a user who has proven its address.
func (s *Service) Join(ctx context.Context, tx *store.Tx, row *ent.Invitation, userID uuid.UUID) (Workspace, error) {
	ctx = access.As(ctx, access.Principal{TenantID: row.TenantID, UserID: userID})
	if err := Lock(ctx, tx, row.TenantID); err != nil {
		return Workspace{}, err
	}
	if spent, err := tx.Ent.Invitation.Update().Where(invitation.ID(row.ID), s.open()).SetClosed(true).
		Save(ctx); err != nil || spent == 0 {
		return Workspace{}, cmp.Or[error](err, ErrInvitationSpent)
	}
	return s.Add(ctx, tx, row.TenantID, userID, row.Role)
}

// Add makes a user a member. The caller must have checked their right to join, and locked the tenant's members.
func (s *Service) Add(
	ctx context.Context, tx *store.Tx, tenant, userID uuid.UUID, role access.Role,
) (Workspace, error) {
	ctx = access.As(ctx, access.Principal{TenantID: tenant, UserID: userID})
	if err := tx.Ent.Membership.Create().SetUserID(userID).SetRole(role).SetCreatedAt(s.Now()).
		Exec(ctx); err != nil {
		return Workspace{}, err
	}
	if err := s.keepToQuota(ctx, tx, false); err != nil {
		return Workspace{}, err
	}
	workspace, err := tx.Ent.Tenant.Get(ctx, tenant)
	if err != nil {
		return Workspace{}, err
	}
	return Workspace{
			TenantID: workspace.ID, Name: workspace.Name, Role: role, OrganisationID: workspace.OrganisationID,
			IsOrganisation: workspace.IsOrganisation,
		},
		s.Audit.Record(ctx, tx, audit.Event{Action: audit.MemberJoin, Detail: "as " + string(role)})
}

func (s *Service) open() predicate.Invitation {
	return invitation.And(invitation.Closed(false), invitation.ExpiresAtGT(s.Now()))
}

// Purge deletes old invitations, and so the addresses of people who never joined.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Ent.Invitation.Delete().Where(invitation.ExpiresAtLT(s.Now().Add(-invitationMemory))).
		Exec(access.AcrossTenants(ctx))
	return err
}
