// Package apikeys owns the credentials of programs. A key is shown once; only its hash is kept.
package apikeys

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/edge/codes"
	"waypost/internal/identity/authority"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const (
	// Prefix lets people and secret scanners recognise a key.
	Prefix = "wpk_"
	// TestPrefix begins a key to a sandbox. A real key has no second underscore.
	TestPrefix = Prefix + "test_"
	// PublishablePrefix begins the conversion script's key, which no scanner should take for a secret.
	PublishablePrefix = "wp_pub_"
	secretLength      = 40
	hintLength        = 4
	// A write on every request would make a busy key's row a hot lock.
	lastUsedPrecision = time.Minute
)

// Service issues and checks keys.
type Service struct {
	Store *store.Store
	Audit *audit.Log
	Now   func() time.Time
}

// Issue makes a key for the tenant in the context. The caller must have checked the right to do so.
func (s *Service) Issue(ctx context.Context, db *ent.Client, name string, scopes ...access.Scope) (string, error) {
	_, secret, err := s.issue(ctx, db, Input{Name: name, Scopes: scopes}, nil)
	return secret, err
}

func (s *Service) issue(ctx context.Context, db *ent.Client, in Input, maker *uuid.UUID) (*ent.APIKey, string, error) {
	prefix := map[bool]string{false: Prefix, true: TestPrefix}[in.Test]
	secret := prefix + codes.Generate(secretLength)
	row, err := db.APIKey.Create().SetName(in.Name).SetHint(secret[:len(prefix)+hintLength]).SetTest(in.Test).
		SetSecretHash(keyring.Fingerprint(secret)).SetNillableMakerID(maker).
		SetScopes(in.Scopes).SetNillableExpiresAt(in.ExpiresAt).SetCreatedAt(s.Now()).Save(ctx)
	return row, secret, err
}

// Authenticate returns who holds the key. Nothing is cached, so a change applies to the next request.
func (s *Service) Authenticate(ctx context.Context, secret string) (access.Principal, error) {
	return s.authenticate(ctx, `k.secret_hash = $1`, keyring.Fingerprint(secret))
}

// AuthenticateGrant is Authenticate for an app whose token has been checked.
func (s *Service) AuthenticateGrant(ctx context.Context, id uuid.UUID) (access.Principal, error) {
	return s.authenticate(ctx, `k.id = $1`, id)
}

func (s *Service) authenticate(ctx context.Context, condition string, value any) (access.Principal, error) {
	ctx = access.AcrossTenants(ctx)
	var (
		p        access.Principal
		lastUsed *time.Time
		held     bool
		ceiling  access.Role
		sandbox  uuid.NullUUID
		isGrant  bool
		limits   authority.Limits
	)
	err := s.Store.QueryRow(ctx, `
		SELECT k.id, k.tenant_id, k.scopes, k.expires_at, k.last_used_at, t.suspended_at IS NOT NULL,
			EXISTS (SELECT FROM held_credentials WHERE id = k.id), `+authority.CeilingSQL+`,
			CASE WHEN k.test THEN coalesce((SELECT id FROM tenants WHERE sandbox_of = t.id),
				'00000000-0000-0000-0000-000000000000') END, k.app_id IS NOT NULL,
			`+authority.LimitsSQL("k.maker_id", "CASE WHEN k.app_id IS NULL THEN k.id ELSE k.maker_id END")+`
		FROM api_keys k JOIN tenants t ON t.id = k.tenant_id
		WHERE `+condition+` AND k.revoked_at IS NULL AND t.deleted_at IS NULL`, value,
	).Scan(append([]any{
		&p.KeyID, &p.TenantID, &p.Scopes, &p.KeyExpiresAt, &lastUsed, &p.Suspended, &held, &ceiling, &sandbox, &isGrant,
	}, limits.Targets()...)...)
	now := s.Now()
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return p, fault.New(fault.Unauthenticated, "This API key is not valid.")
	case err != nil:
		return p, err
	case p.KeyExpiresAt != nil && !now.Before(*p.KeyExpiresAt):
		return p, fault.New(fault.Unauthenticated, "This API key has expired.")
	case held:
		return p, fault.New(fault.Unauthenticated,
			"The service was restored from a backup, "+
				"so this API key waits until an owner of its workspace confirms it in the app.")
	case p.Suspended:
		return p, fault.New(fault.Forbidden,
			"This workspace is suspended, so its API keys do not work. Its owner can sign in to appeal.")
	case lastUsed == nil || now.Sub(*lastUsed) >= lastUsedPrecision:
		_, err = s.Store.Exec(ctx, `
			UPDATE api_keys SET last_used_at = $2 WHERE id = $1 AND last_used_at IS NOT DISTINCT FROM $3`, p.KeyID,
			now, lastUsed)
	}
	p.Scopes = authority.ScopesOf(p.Scopes, ceiling)
	limits.Apply(&p, p.Holds(access.SettingsWrite) || isGrant && slices.Contains(ceiling.Scopes(),
		access.SettingsWrite))
	if sandbox.Valid {
		p = p.Entering(sandbox.UUID)
	}
	return p, err
}
