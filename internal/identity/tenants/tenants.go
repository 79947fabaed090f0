// Package tenants owns customers' workspaces and the organisations that hold them: making, renaming,
// suspending and deleting them.
package tenants

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/billing/plans"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/apikeys"
	"waypost/internal/identity/members"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/trust"
)

const maxOwned = 25

// Service keeps the tenants.
type Service struct {
	Store     *store.Store
	Wallets   *wallet.Service
	Plans     *plans.Service
	Keys      *apikeys.Service
	Members   *members.Service
	Publisher *publisher.Publisher
	Audit     *audit.Log
	Now       func() time.Time
}

// Current returns the caller's tenant.
func (s *Service) Current(ctx context.Context) (*ent.Tenant, error) {
	caller, err := access.InWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	return s.Store.Ent.Tenant.Get(ctx, caller.TenantID)
}

// Provision makes a trusted tenant with an empty wallet, and returns a key that has every tenant scope.
func (s *Service) Provision(ctx context.Context, name string) (created *ent.Tenant, key string, err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, "", err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if created, err = s.Insert(ctx, tx, name, wallet.Terms{}); err != nil {
			return err
		}
		if err := trust.Rule(ctx, tx, created.ID, trust.Granted); err != nil {
			return err
		}
		key, err = s.Keys.Issue(access.InTenant(ctx, created.ID), tx.Ent, "First key", access.EveryTenantScope)
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.TenantCreate, Over: created.ID})
	})
	return created, key, err
}

// Create makes a tenant that the caller owns.
func (s *Service) Create(ctx context.Context, name string) (created *ent.Tenant, err error) {
	caller, err := access.Person(ctx)
	if err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := mayOwnAnother(ctx, tx, caller.UserID); err != nil {
			return err
		}
		created, err = s.CreateFor(ctx, tx, caller.UserID, name)
		return err
	})
	return created, err
}

func mayOwnAnother(ctx context.Context, tx *store.Tx, user uuid.UUID) error {
	tx.Queue(ctx, store.LockSQL, "workspaces of "+user.String())
	var owned, suspended int
	err := tx.QueryRow(access.AcrossTenants(ctx), `
		SELECT count(*), count(t.suspended_at) FROM memberships m JOIN tenants t ON t.id = m.tenant_id
		WHERE m.user_id = $1 AND m.role = 'owner'`, user).Scan(&owned, &suspended)
	switch {
	case suspended > 0:
		return fault.New(fault.Forbidden, "You own a workspace that is suspended, so you cannot make another.")
	case owned >= maxOwned:
		return fault.New(fault.QuotaExceeded, "One person can own %d workspaces and organisations.", maxOwned)
	}
	return err
}

// CreateFor makes a tenant that the user owns.
func (s *Service) CreateFor(ctx context.Context, tx *store.Tx, owner uuid.UUID, name string) (*ent.Tenant, error) {
	created, err := s.Insert(ctx, tx, name, s.Wallets.StartingTerms())
	if err != nil {
		return nil, err
	}
	ctx = access.As(ctx, access.Principal{TenantID: created.ID, UserID: owner})
	if err := tx.Ent.Membership.Create().SetUserID(owner).SetRole(access.Owner).SetCreatedAt(s.Now()).
		Exec(ctx); err != nil {
		return nil, err
	}
	person, err := tx.Ent.User.Get(ctx, owner)
	if err != nil {
		return nil, err
	}
	if err := s.Wallets.GrantSignUpCredit(ctx, tx, person.Email); err != nil {
		return nil, err
	}
	return created, s.Audit.Record(ctx, tx, audit.Event{Action: audit.TenantCreate})
}

// Insert makes a tenant and its wallet, with no member. The caller must have checked the right to do so.
func (s *Service) Insert(ctx context.Context, tx *store.Tx, name string, terms wallet.Terms) (*ent.Tenant, error) {
	return s.insert(ctx, tx, tx.Ent.Tenant.Create(), name, terms)
}

func (s *Service) insert(
	ctx context.Context, tx *store.Tx, draft *ent.TenantCreate, name string, terms wallet.Terms,
) (*ent.Tenant, error) {
	name, err := fault.Name("name", name)
	if err != nil {
		return nil, err
	}
	id := uuid.Must(uuid.NewV7())
	ctx = access.InTenant(ctx, id)
	created, err := draft.SetID(id).SetName(name).SetCreatedAt(s.Now()).Save(ctx)
	if err != nil {
		return nil, err
	}
	return created, s.Wallets.Open(ctx, tx, terms)
}
