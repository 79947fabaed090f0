package accounts

import (
	"context"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/user"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/sessions"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// Staff returns everyone who has a platform role.
func (s *Service) Staff(ctx context.Context) ([]*ent.User, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	return s.Store.Ent.User.Query().Where(user.PlatformRoleNotNil()).Order(user.ByEmail()).All(ctx)
}

// SetPlatformRole appoints an account, or dismisses it if the role is empty.
func (s *Service) SetPlatformRole(ctx context.Context, typed string, role access.PlatformRole) error {
	caller, err := access.Require(ctx, access.Operate)
	if err != nil {
		return err
	}
	email, err := mail.Address(typed)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		person, err := tx.Ent.User.Query().Where(user.Email(email)).Only(ctx)
		switch {
		case ent.IsNotFound(err):
			return fault.At("email", fault.NotFound, "No account has this address. Ask the person to sign up first.")
		case err != nil:
			return err
		case person.ID == caller.UserID:
			return fault.At("email", fault.InvalidInput, "Only another operator can change your own role.")
		}
		update := person.Update()
		if role == "" {
			update.ClearPlatformRole()
		} else {
			update.SetPlatformRole(role)
		}
		if err := update.Exec(ctx); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.StaffUpdate, Subject: person.ID, Detail: string(role), Over: access.PlatformTenant,
		})
	})
}

// AddOperator makes an operator's account with no mail sent, or restores one's password and role.
// It is how an installation gets its first.
func (s *Service) AddOperator(ctx context.Context, typed, name, password string) (*ent.User, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	email, err := mail.Address(typed)
	if err != nil {
		return nil, err
	}
	hash, err := hashPassword(ctx, "password", password)
	if err != nil {
		return nil, err
	}
	id, err := s.Store.Ent.User.Create().SetEmail(email).SetName(name).SetPasswordHash(hash).
		SetPlatformRole(access.Operator).SetCreatedAt(s.Now()).
		OnConflictColumns(user.FieldEmail).UpdatePasswordHash().UpdatePlatformRole().ID(ctx)
	if err != nil {
		return nil, err
	}
	if err := sessions.EndAll(ctx, s.Store.Ent, id, uuid.Nil); err != nil {
		return nil, err
	}
	return s.Store.Ent.User.Get(ctx, id)
}
