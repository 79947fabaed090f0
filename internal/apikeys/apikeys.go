// Package apikeys owns the credentials of programs. A key is shown once; only its hash is kept.
package apikeys

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"waypost/ent"
	"waypost/internal/access"
	"waypost/internal/codes"
	"waypost/internal/fault"
	"waypost/internal/store"
)

const (
	// Prefix lets people and secret scanners recognise a key.
	Prefix       = "wpk_"
	secretLength = 40
	hintLength   = len(Prefix) + 4
)

// Service issues and checks keys.
type Service struct {
	store *store.Store
	now   func() time.Time
}

// New returns the service.
func New(db *store.Store, now func() time.Time) *Service { return &Service{store: db, now: now} }

// Issue makes a key for the tenant in the context. The caller must have checked the right to do so.
func (s *Service) Issue(ctx context.Context, db *ent.Client, name string, scopes ...access.Scope) (string, error) {
	secret := Prefix + codes.Generate(secretLength)
	err := db.APIKey.Create().SetName(name).SetHint(secret[:hintLength]).SetSecretHash(hash(secret)).
		SetScopes(scopes).SetCreatedAt(s.now()).Exec(ctx)
	return secret, err
}

// Authenticate returns who holds the key. Nothing is cached, so a change applies to the next request.
func (s *Service) Authenticate(ctx context.Context, secret string) (access.Principal, error) {
	var p access.Principal
	err := s.store.Pool.QueryRow(ctx, `
		SELECT k.id, k.tenant_id, k.scopes, t.suspended_at IS NOT NULL
		FROM api_keys k JOIN tenants t ON t.id = k.tenant_id WHERE k.secret_hash = $1`, hash(secret),
	).Scan(&p.KeyID, &p.TenantID, &p.Scopes, &p.Suspended)
	if errors.Is(err, pgx.ErrNoRows) {
		return p, fault.New(fault.Unauthenticated, "This API key is not valid.")
	}
	p.Scopes = access.Expand(p.Scopes)
	return p, err
}

// A fast hash is enough: the secret is 238 random bits, not a password.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
