package tenants

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/membership"
	"waypost/ent/tenant"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/authority"
	"waypost/internal/identity/members"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
	"waypost/internal/safety/trust"
)

// An organisation is a tenant with no links. Its members are its staff, and its workspaces draw on its wallet.

const maxWorkspaces = 500

var errNoOrganisation = fault.At("organisationId", fault.NotFound, "You are no admin of such an organisation.")

// CreateOrganisation makes one that the caller owns.
func (s *Service) CreateOrganisation(ctx context.Context, name string) (created *ent.Tenant, err error) {
	caller, err := access.Person(ctx)
	if err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := mayOwnAnother(ctx, tx, caller.UserID); err != nil {
			return err
		}
		created, err = s.insert(ctx, tx, tx.Ent.Tenant.Create().SetIsOrganisation(true), name,
			s.Wallets.StartingTerms())
		if err != nil {
			return err
		}
		inside := access.As(ctx, access.Principal{TenantID: created.ID, UserID: caller.UserID})
		return errors.Join(
			tx.Ent.Membership.Create().SetUserID(caller.UserID).SetRole(access.Owner).SetCreatedAt(s.Now()).
				Exec(inside),
			s.Audit.Record(inside, tx, audit.Event{Action: audit.OrganisationCreate}))
	})
	return created, err
}

// makeRoom checks that the caller may add a workspace to an organisation, and returns their role there.
func makeRoom(ctx context.Context, tx *store.Tx, organisation uuid.UUID) (role access.Role, err error) {
	caller, err := access.SignedIn(ctx)
	if err != nil {
		return role, err
	}
	var suspended, needsTwoStep bool
	var workspaces int
	tx.Queue(ctx, store.LockSQL, "members "+organisation.String())
	// The row is held, so that a suspension either comes first or finds the new workspace.
	err = tx.QueryRow(access.AcrossTenants(ctx), `
		SELECT p.usable_role, t.suspended_at IS NOT NULL, `+authority.NeedsTwoStepSQL+`,
			(SELECT count(*) FROM tenants WHERE organisation_id = t.id AND deleted_at IS NULL)
		FROM tenants t, places p, users u, sessions s
		WHERE t.id = $1 AND t.is_organisation AND p.tenant_id = $1 AND p.user_id = $2 AND u.id = $2 AND s.id = $3
			AND p.usable_role IN ('owner', 'admin') AND `+authority.OpenToSessionSQL+` FOR SHARE OF t`,
		organisation, caller.UserID, caller.SessionID).Scan(&role, &suspended, &needsTwoStep, &workspaces)
	switch {
	case store.NoRows(err):
		return role, errNoOrganisation
	case needsTwoStep:
		return role, access.ErrNeedsTwoStep
	case suspended:
		return role, fault.New(fault.Forbidden, "This organisation is suspended, so it can have no more workspaces.")
	case workspaces >= maxWorkspaces:
		return role, fault.New(fault.QuotaExceeded, "An organisation has at most %d workspaces.", maxWorkspaces)
	}
	return role, err
}

// CreateIn makes a workspace in an organisation of which the caller is an admin. It has no member of its own.
func (s *Service) CreateIn(
	ctx context.Context, organisation uuid.UUID, name string,
) (made members.Workspace, err error) {
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		role, err := makeRoom(ctx, tx, organisation)
		if err != nil {
			return err
		}
		row, err := s.insert(ctx, tx, tx.Ent.Tenant.Create().SetOrganisationID(organisation), name,
			s.Wallets.StartingTerms())
		if err != nil {
			return err
		}
		made = members.Workspace{TenantID: row.ID, Name: row.Name, Role: role, OrganisationID: &organisation}
		return s.recordInBoth(ctx, tx, audit.TenantCreate, row, organisation)
	})
	return made, err
}

func (s *Service) recordInBoth(
	ctx context.Context, tx *store.Tx, action audit.Action, workspace *ent.Tenant, organisation uuid.UUID,
) error {
	return errors.Join(s.Audit.Record(ctx, tx, audit.Event{Action: action, In: workspace.ID, Label: workspace.Name}),
		s.Audit.Record(ctx, tx, audit.Event{Action: action, In: organisation, Label: workspace.Name}))
}

// lockToMove holds the caller's workspace against a suspension and against charges.
func lockToMove(ctx context.Context, tx *store.Tx, id uuid.UUID) (*ent.Tenant, error) {
	tx.Queue(ctx, store.LockSQL, "members "+id.String())
	row, err := tx.Ent.Tenant.Query().Where(tenant.ID(id)).Modify(store.ForNoKeyUpdate).Only(ctx)
	if err == nil && (row.SuspendedAt != nil || row.DeletedAt != nil) {
		err = authority.ErrLapsed
	}
	tx.Queue(access.AcrossTenants(ctx), `SELECT lock_payer($1)`, id)
	return row, err
}

// Join brings the caller's workspace, with its money and its record, into an organisation of which they are an admin.
func (s *Service) Join(ctx context.Context, organisation uuid.UUID) error {
	caller, err := access.Require(ctx, access.OwnershipWrite)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if _, err := makeRoom(ctx, tx, organisation); err != nil {
			return err
		}
		row, err := lockToMove(ctx, tx, caller.TenantID)
		if err != nil {
			return err
		} else if row.IsOrganisation || row.OrganisationID != nil {
			return fault.New(fault.InvalidInput, "Only a workspace that is in no organisation can join one.")
		}
		if err := s.Plans.End(ctx, tx); err != nil {
			return err
		}
		if err := s.Wallets.Pool(ctx, tx, organisation, row.Name); err != nil {
			return err
		}
		tx.Queue(access.AcrossTenants(ctx), `SELECT lock_payer($1)`,
			organisation) // A wallet comes before its standing.
		trust.Join(ctx, tx, row.ID, organisation)
		return cmp.Or(tx.Ent.Tenant.UpdateOne(row).SetOrganisationID(organisation).Exec(ctx),
			s.recordInBoth(ctx, tx, audit.OrganisationJoin, row, organisation))
	})
}

// Leave takes the caller's workspace out of its organisation, with its links and domains and an empty wallet. If it has
// no owner of its own, the caller becomes one.
func (s *Service) Leave(ctx context.Context) error {
	caller, err := access.Require(ctx, access.OwnershipWrite)
	if _, notPerson := access.Person(ctx); cmp.Or(err, notPerson) != nil {
		return cmp.Or(err, notPerson)
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		row, err := lockToMove(ctx, tx, caller.TenantID)
		if err != nil {
			return err
		} else if row.OrganisationID == nil {
			return fault.New(fault.InvalidInput, "This workspace is in no organisation.")
		}
		organisation := *row.OrganisationID
		wallet.Unpool(ctx, tx)
		trust.Leave(ctx, tx, row.ID, organisation)
		tx.Queue(ctx, `UPDATE tenants SET organisation_id = NULL`)
		if err := s.ownIfOwnerless(ctx, tx, caller); err != nil {
			return err
		}
		staff, err := tx.Ent.Membership.Query().All(access.InTenant(ctx, organisation))
		for i := 0; i < len(staff) && err == nil; i++ {
			err = s.Members.Withdraw(ctx, tx, row.ID, staff[i].UserID)
		}
		return cmp.Or(err, s.recordInBoth(ctx, tx, audit.OrganisationLeave, row, organisation))
	})
}

func (s *Service) ownIfOwnerless(ctx context.Context, tx *store.Tx, caller access.Principal) error {
	if err := members.KeepAnOwner(ctx, tx, caller.TenantID); fault.CodeOf(err) != fault.LastOwner {
		return err
	}
	if err := mayOwnAnother(ctx, tx, caller.UserID); err != nil {
		return err
	}
	return tx.Ent.Membership.Create().SetUserID(caller.UserID).SetRole(access.Owner).SetCreatedAt(s.Now()).
		OnConflictColumns(membership.FieldTenantID, membership.FieldUserID).UpdateRole().Exec(ctx)
}

// Organisation returns the one that a tenant of the caller's is in, or nil.
func (s *Service) Organisation(ctx context.Context) (organisation *ent.Tenant, err error) {
	own, err := s.Current(ctx)
	if err != nil || own.OrganisationID == nil {
		return organisation, err
	}
	return s.Store.Ent.Tenant.Get(access.InTenant(ctx, *own.OrganisationID), *own.OrganisationID)
}

// InOrganisation returns the caller if it acts in an organisation itself, and holds the scope.
func InOrganisation(ctx context.Context, scope access.Scope) (access.Principal, error) {
	caller, err := access.Require(ctx, scope)
	if err == nil && !caller.IsOrganisation {
		err = fault.New(fault.InvalidInput, "This is for an organisation. Name one in the Waypost-Tenant header.")
	}
	return caller, err
}

// RequireTwoStep keeps people who signed in with one step out of the caller's organisation and its workspaces.
func (s *Service) RequireTwoStep(ctx context.Context, required bool) error {
	caller, err := InOrganisation(ctx, access.SettingsWrite)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, `UPDATE tenants SET requires_two_step = $1`, required)
		lockedOut, err := store.Column[int](ctx, tx, `
			SELECT 1 FROM tenants t, sessions s JOIN users u ON u.id = s.user_id WHERE s.id = $1
				AND `+authority.NeedsTwoStepSQL,
			caller.SessionID)
		if len(lockedOut) > 0 {
			return fault.New(fault.InvalidInput, "Turn on two-step verification in your own account first.")
		}
		return cmp.Or(err, s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.TwoStepRequire, Detail: map[bool]string{true: "required", false: "optional"}[required],
		}))
	})
}
