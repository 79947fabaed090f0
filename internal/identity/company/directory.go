package company

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/user"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/identity/members"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const (
	scimPrefix = "wps_"
	// MaxListed is the most people that a directory may list.
	MaxListed = 10_000
)

// These are for the directory.
var (
	ErrNotListed = fault.At("id", fault.NotFound, "There is no such person.")
	ErrListed    = fault.At("userName", fault.InvalidInput, "Someone with this address is listed already.")
)

// Listed is a person as an organisation's directory tells of them.
type Listed struct {
	ID     uuid.UUID
	Email  string
	Active bool
	// Attributes are SCIM's, kept to be given back.
	Attributes           map[string]any
	CreatedAt, UpdatedAt time.Time
	Name                 string `db:"-"`
}

// RenewSCIMToken returns the directory's credential, which ends the one before. Without `wanted` it only ends that.
func (s *Service) RenewSCIMToken(ctx context.Context, wanted bool) (token string, err error) {
	var hash []byte
	if wanted {
		token = scimPrefix + rand.Text()
		hash = keyring.Fingerprint(token)
	}
	err = s.change(ctx, func(tx *store.Tx, organisation uuid.UUID) (audit.Event, error) {
		return audit.Event{Action: audit.SCIMTokenUpdate}, tx.Write(ctx, `
			INSERT INTO company_sign_ins (id, tenant_id, scim_hash) VALUES ($1, $2, $3)
			ON CONFLICT (tenant_id) DO UPDATE SET scim_hash = $3`, uuid.Must(uuid.NewV7()), organisation, hash)
	})
	if err != nil {
		return "", err
	}
	return token, nil
}

// AsDirectory returns a context for the organisation whose SCIM token this is. The calls below need one.
func (s *Service) AsDirectory(ctx context.Context, token string) (context.Context, error) {
	p, err := findProvider(access.AcrossTenants(ctx), s.Store, notHeldSQL+` AND scim_hash = $1`,
		keyring.Fingerprint(token))
	if err == nil && !p.UsesSCIM {
		err = fault.New(fault.Unauthenticated, "This SCIM token is not valid.")
	}
	return access.As(ctx, access.Principal{TenantID: p.Organisation}), err
}

func findListed(ctx context.Context, db store.DB, id *uuid.UUID) ([]Listed, error) {
	found, err := store.Rows[Listed](ctx, db, `
		SELECT id, email, active, attributes, created_at, updated_at FROM directory_people
		WHERE coalesce(id = $1, true) ORDER BY id`, id)
	if err == nil && id != nil && len(found) == 0 {
		err = ErrNotListed
	}
	return found, err
}

// Listed returns everyone, oldest first, or else the one with an ID.
func (s *Service) Listed(ctx context.Context, id *uuid.UUID) ([]Listed, error) {
	return findListed(ctx, s.Store, id)
}

// List adds a person or, given an ID, changes one. Someone who is active is staff, and someone who is not is out.
func (s *Service) List(ctx context.Context, id *uuid.UUID, edit func(*Listed) error) (after Listed, err error) {
	caller, _ := access.Caller(ctx)
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := members.Lock(ctx, tx, caller.TenantID); err != nil {
			return err
		}
		before := Listed{ID: uuid.Must(uuid.NewV7()), CreatedAt: s.Now(), Attributes: map[string]any{}}
		if id != nil {
			found, err := findListed(ctx, tx, id)
			if err != nil {
				return err
			}
			before = found[0]
		}
		after = before
		if err := edit(&after); err != nil {
			return err
		}
		after.UpdatedAt = s.Now()
		var others int
		err := tx.QueryRow(ctx, `
			INSERT INTO directory_people VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (id) DO UPDATE SET email = $3, active = $4, attributes = $5, updated_at = $7
			RETURNING (SELECT count(*) FROM directory_people WHERE id <> $1)`,
			after.ID, caller.TenantID, after.Email, after.Active, after.Attributes, after.CreatedAt,
			after.UpdatedAt).Scan(&others)
		switch {
		case store.Violates(err, "directory_people_once"):
			return ErrListed
		case others >= MaxListed:
			return fault.New(fault.QuotaExceeded, "A directory can list %d people.", MaxListed)
		case err != nil:
			return err
		}
		return s.follow(ctx, tx, caller.TenantID, before, after)
	})
	return after, err
}

// Unlist forgets a person, and puts them out.
func (s *Service) Unlist(ctx context.Context, id uuid.UUID) error {
	caller, _ := access.Caller(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		var email string
		tx.Queue(ctx, store.LockSQL, "members "+caller.TenantID.String())
		if err := tx.QueryRow(ctx, `DELETE FROM directory_people WHERE id = $1 RETURNING email`,
			id).Scan(&email); store.NoRows(err) {
			return ErrNotListed
		} else if err != nil {
			return err
		}
		return s.putOut(ctx, tx, caller.TenantID, email)
	})
}

// follow makes the members agree with a change in the directory. A new address is another account, which
// takes over the staff role.
func (s *Service) follow(ctx context.Context, tx *store.Tx, organisation uuid.UUID, before, after Listed) error {
	moved := before.Email != "" && before.Email != after.Email
	if before.Email != after.Email || after.Active && !before.Active {
		if proved, err := answersFor(ctx, tx, after.Email); err != nil || !proved {
			return cmp.Or(err, error(fault.At("userName", fault.InvalidInput,
				"%s is in no mail domain that the organisation has verified.", after.Email)))
		}
	}
	had, err := store.Column[access.Role](ctx, tx, `
		SELECT CASE role WHEN 'owner' THEN 'admin' ELSE role END FROM memberships JOIN users u ON u.id = user_id
		WHERE email = $1 AND $2`, before.Email, moved)
	if err != nil {
		return err
	}
	if moved {
		if err := s.putOut(ctx, tx, organisation, before.Email); err != nil {
			return err
		}
	}
	if !after.Active {
		return s.putOut(ctx, tx, organisation, after.Email)
	} else if before.Active && !moved {
		return nil
	}
	role, err := newcomerRole(ctx, tx, after.Email)
	if err != nil {
		return err
	}
	person, err := s.Accounts.Provision(ctx, tx, after.Email, after.Name)
	if err != nil {
		return err
	}
	return s.giveAPlace(ctx, tx, organisation, person, cmp.Or(append(had, role)...))
}

// putOut takes from a person every place in the organisation and its workspaces, and all that rested on those.
func (s *Service) putOut(ctx context.Context, tx *store.Tx, organisation uuid.UUID, email string) error {
	everywhere := access.AcrossTenants(ctx)
	tx.Queue(everywhere, `UPDATE invitations SET closed = true WHERE tenant_id IN `+familySQL+` AND email = $2
		AND NOT closed`,
		organisation, email)
	person, err := tx.Ent.User.Query().Where(user.Email(email)).Only(ctx)
	if err != nil {
		return ent.MaskNotFound(err)
	}
	tx.Queue(ctx, `DELETE FROM sessions WHERE organisation_id = $1 AND user_id = $2`, organisation, person.ID)
	left, err := store.Column[uuid.UUID](everywhere, tx, `
		DELETE FROM memberships WHERE tenant_id IN `+familySQL+` AND user_id = $2 RETURNING tenant_id`, organisation,
		person.ID)
	if err != nil || len(left) == 0 {
		return err
	}
	for _, tenant := range left {
		err = cmp.Or(err, s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.MemberRemove, Subject: person.ID, Detail: "by the company's directory", Over: tenant,
		}))
	}
	return cmp.Or(err, members.KeepAnOwner(ctx, tx, organisation), s.Members.Withdraw(ctx, tx, organisation, person.ID))
}
