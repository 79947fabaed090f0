// Package members owns who belongs to a tenant, in what role, and how they are invited.
package members

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/ent"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/authority"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

// Service keeps memberships and invitations.
type Service struct {
	Store  *store.Store
	Audit  *audit.Log
	Mail   *mail.Mailer
	Limits *ratelimit.Limiter
	Now    func() time.Time
}

// Member is a membership and its person.
type Member struct {
	ID, UserID  uuid.UUID
	Name, Email string
	Role        access.Role
	JoinedAt    time.Time
}

// Workspace is a tenant in which a person has a role. It may be an organisation.
type Workspace struct {
	TenantID                     uuid.UUID
	Name                         string
	Role                         access.Role
	SandboxID, OrganisationID    *uuid.UUID
	IsOrganisation, NeedsTwoStep bool
}

var errNoMember = fault.At("id", fault.NotFound, "There is no such member.")

// List returns the members of the caller's tenant, oldest first.
func (s *Service) List(ctx context.Context) ([]Member, error) {
	caller, err := access.Require(ctx, access.MembersRead)
	if err != nil {
		return nil, err
	}
	rows, err := s.Store.Query(ctx, `
		SELECT m.id, u.id, u.name, u.email, m.role, m.created_at FROM memberships m JOIN users u ON u.id = m.user_id
		WHERE m.tenant_id = $1 ORDER BY m.created_at`, caller.TenantID)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Member])
}

// Person is someone who has a role in a tenant, as its member or as its organisation's.
type Person struct {
	UserID uuid.UUID
	Name   string
	Role   access.Role
}

// People returns those of the caller's tenant, by name.
func (s *Service) People(ctx context.Context) ([]Person, error) {
	caller, err := access.Require(ctx, access.MembersRead)
	if err != nil {
		return nil, err
	}
	return store.Rows[Person](ctx, s.Store, `
		SELECT id, name, role FROM places JOIN users ON id = user_id WHERE tenant_id = $1 ORDER BY name`,
		caller.TenantID)
}

// Workspaces returns the tenants that the caller belongs to, oldest membership first.
func (s *Service) Workspaces(ctx context.Context) ([]Workspace, error) {
	ctx = access.AcrossTenants(ctx)
	caller, err := access.SignedIn(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := s.Store.Query(ctx, `
		SELECT t.id, t.name, p.role, (SELECT id FROM tenants WHERE sandbox_of = t.id), t.organisation_id,
			t.is_organisation, `+authority.NeedsTwoStepSQL+`
		FROM places p JOIN tenants t ON t.id = p.tenant_id JOIN users u ON u.id = $1 JOIN sessions s ON s.id = $2
		WHERE p.user_id = $1 AND `+authority.OpenToSessionSQL+` ORDER BY p.since, t.id`, caller.UserID,
		caller.SessionID)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Workspace])
}

// SetRole changes a member's role. Their keys that exceed it are revoked, but for those that the caller takes over.
func (s *Service) SetRole(ctx context.Context, id uuid.UUID, role access.Role, takeOverKeys ...uuid.UUID) error {
	caller, err := access.Require(ctx, access.MembersWrite)
	if err != nil {
		return err
	}
	return s.changing(ctx, caller, id, func(tx *store.Tx, member *ent.Membership) error {
		if err := mayGrant(caller, member.Role, role); err != nil {
			return err
		}
		if err := s.takeOver(ctx, tx, member, takeOverKeys); err != nil {
			return err
		}
		if err := member.Update().SetRole(role).Exec(ctx); err != nil {
			return err
		}
		if err := s.Withdraw(ctx, tx, member.TenantID, member.UserID); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.MemberUpdate, Subject: member.UserID, Detail: string(member.Role + " to " + role),
		})
	})
}

// Remove takes a member out of the tenant, and revokes their keys but for those that the caller takes over.
// A person needs no permission to leave.
func (s *Service) Remove(ctx context.Context, id uuid.UUID, takeOverKeys ...uuid.UUID) error {
	caller, err := access.InWorkspace(ctx)
	if err != nil {
		return err
	}
	return s.changing(ctx, caller, id, func(tx *store.Tx, member *ent.Membership) error {
		event := audit.Event{Action: audit.MemberLeave}
		if member.UserID != caller.UserID {
			if _, err := access.Require(ctx, access.MembersWrite); err != nil {
				return err
			}
			if err := mayGrant(caller, member.Role); err != nil {
				return err
			}
			event = audit.Event{Action: audit.MemberRemove, Subject: member.UserID}
		}
		if err := s.takeOver(ctx, tx, member, takeOverKeys); err != nil {
			return err
		}
		if err := tx.Ent.Membership.DeleteOne(member).Exec(ctx); err != nil {
			return err
		}
		if err := s.Withdraw(ctx, tx, member.TenantID, member.UserID); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, event)
	})
}

// changing makes one change to a member, and undoes it if it took away the last owner.
func (s *Service) changing(
	ctx context.Context, caller access.Principal, id uuid.UUID, change func(*store.Tx, *ent.Membership) error,
) error {
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx, caller.TenantID); err != nil {
			return err
		}
		member, err := tx.Ent.Membership.Get(ctx, id)
		if ent.IsNotFound(err) {
			return errNoMember
		} else if err != nil {
			return err
		}
		if err := change(tx, member); err != nil || member.Role != access.Owner {
			return err
		}
		return KeepAnOwner(ctx, tx, caller.TenantID)
	})
}

// KeepAnOwner fails if a tenant has no owner left, of its own or in its organisation.
func KeepAnOwner(ctx context.Context, tx *store.Tx, tenant uuid.UUID) error {
	var owned, isOrganisation bool
	err := tx.QueryRow(access.AcrossTenants(ctx), `
		SELECT EXISTS (SELECT FROM places WHERE tenant_id = $1 AND role = 'owner'), is_organisation FROM tenants
		WHERE id = $1`, tenant).Scan(&owned, &isOrganisation)
	switch {
	case err != nil || owned:
		return err
	case isOrganisation:
		return fault.New(fault.LastOwner, "An organisation needs an owner. Make someone else an owner first.")
	}
	return fault.New(fault.LastOwner,
		"A workspace needs an owner. Make someone else an owner first, or delete the workspace.")
}

// Lock makes changes to one tenant's members take turns, so that two owners cannot both leave.
func Lock(ctx context.Context, tx *store.Tx, tenant uuid.UUID) error {
	return tx.Lock(ctx, "members "+tenant.String())
}

// mayGrant keeps a caller from giving or taking a role that has more than the caller does.
func mayGrant(caller access.Principal, roles ...access.Role) error {
	for _, role := range roles {
		if !caller.Holds(role.Scopes()...) {
			return fault.New(fault.Forbidden,
				"You cannot give or take the %s role, since it has permissions that you do not.", role)
		}
	}
	return nil
}

// keepToQuota fails if the addition just made has gone past the quota. The tenant's members must be locked.
func (s *Service) keepToQuota(ctx context.Context, tx *store.Tx, countInvitations bool) error {
	most, err := wallet.Allowance(ctx, tx, "members")
	if err != nil || most == nil {
		return err
	}
	people, err := tx.Ent.Membership.Query().Count(ctx)
	invited := 0
	if err == nil && countInvitations {
		invited, err = tx.Ent.Invitation.Query().Where(s.open()).Count(ctx)
	}
	if err == nil && int64(people+invited) > *most {
		return fault.New(fault.QuotaExceeded,
			"This workspace's quota of members is %d, counting open invitations. "+
				"A plan, or the operator, can raise it.",
			*most)
	}
	return err
}
