// Package company owns an organisation's own sign-in: the mail domains that it has proved, its OpenID Connect or SAML
// provider, and the people whom its directory lists.
//
// A provider can speak for any address in those domains, owners included, so only an owner sets any of this up.
package company

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/dnscheck"
	"waypost/internal/core/keyring"
	"waypost/internal/identity/accounts"
	"waypost/internal/identity/members"
	"waypost/internal/identity/sessions"
	"waypost/internal/identity/tenants"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/outbound"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

// Service keeps all three.
type Service struct {
	Store    *store.Store
	Accounts *accounts.Service
	Members  *members.Service
	Sessions *sessions.Service
	Keys     *keyring.Keyring
	Audit    *audit.Log
	Limits   *ratelimit.Limiter
	Outbound *outbound.Client
	Resolver dnscheck.Resolver
	Now      func() time.Time
}

// change runs an owner's change to their organisation, in turn with every change to its members.
func (s *Service) change(
	ctx context.Context, work func(tx *store.Tx, organisation uuid.UUID,
	) (audit.Event, error)) error {
	caller, err := tenants.InOrganisation(ctx, access.OwnershipWrite)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := members.Lock(ctx, tx, caller.TenantID); err != nil {
			return err
		}
		event, err := work(tx, caller.TenantID)
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, event)
	})
}

// endSessions signs out all but the caller of those whom an organisation's provider let in.
func endSessions(ctx context.Context, tx *store.Tx, organisation uuid.UUID) {
	caller, _ := access.Caller(ctx)
	tx.Queue(ctx, `DELETE FROM sessions WHERE organisation_id = $1 AND id <> $2`, organisation, caller.SessionID)
}
