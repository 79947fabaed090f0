// Package tenants owns customers' workspaces: making them, and suspending them.
package tenants

import (
	"context"
	"strings"
	"time"

	"waypost/ent"
	"waypost/internal/access"
	"waypost/internal/apikeys"
	"waypost/internal/fault"
	"waypost/internal/publisher"
	"waypost/internal/store"
	"waypost/internal/wallet"
)

const maxNameChars = 100

// Service keeps the tenants.
type Service struct {
	Store     *store.Store
	Wallets   *wallet.Service
	Keys      *apikeys.Service
	Publisher *publisher.Publisher
	Now       func() time.Time
}

// Current returns the caller's tenant.
func (s *Service) Current(ctx context.Context) (*ent.Tenant, error) {
	caller, err := access.Caller(ctx)
	if err != nil {
		return nil, err
	}
	return s.Store.Ent.Tenant.Get(ctx, caller.TenantID)
}

// Provision makes a tenant with an empty wallet, and returns a key that has every tenant scope.
func (s *Service) Provision(ctx context.Context, name string) (created *ent.Tenant, key string, err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, "", err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if created, err = s.create(ctx, tx, name); err != nil {
			return err
		}
		key, err = s.Keys.Issue(access.InTenant(ctx, created.ID), tx.Ent, "First key", access.EveryTenantScope)
		return err
	})
	return created, key, err
}

func (s *Service) create(ctx context.Context, tx *store.Tx, name string) (*ent.Tenant, error) {
	if err := fault.RequireText("name", name, maxNameChars); err != nil {
		return nil, err
	}
	created, err := tx.Ent.Tenant.Create().SetName(strings.TrimSpace(name)).SetCreatedAt(s.Now()).Save(ctx)
	if err != nil {
		return nil, err
	}
	return created, s.Wallets.Open(access.InTenant(ctx, created.ID), tx)
}
