// Package support owns what an operator uses to help a customer: finding them, their file, and a read-only view.
package support

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/refusals"
	"waypost/internal/platform/store"
)

// Service reads across tenants, for operators.
type Service struct {
	Store    *store.Store
	Links    *links.Service
	Refusals *refusals.Log
	Audit    *audit.Log
	Now      func() time.Time
}

const maxTextChars = 1000

// wrapping is what people paste around a domain or a receipt's number.
var wrapping = regexp.MustCompile(`(?i)^(https?://|receipt\s+#?|#)|[/+]$`)

// Narrow turns a search for a short link into one for its tenant's ID, and unwraps any other.
func (s *Service) Narrow(ctx context.Context, search string) (string, error) {
	search = wrapping.ReplaceAllString(strings.TrimSpace(search), "")
	if _, err := access.Require(ctx, access.Operate); err != nil || !strings.Contains(search, "/") {
		return search, err
	}
	ctx = access.AcrossTenants(ctx)
	id, err := s.Links.ReachedBy(ctx, "https://"+search)
	if err == nil {
		err = s.Store.QueryRow(ctx, `SELECT tenant_id FROM links WHERE id = $1`, id).Scan(&id)
		return ids.Tenant.Format(id), err
	} else if fault.CodeOf(err).Fixable() {
		return search, nil
	}
	return search, err
}

// File is what support needs to know of a tenant. Its links are the newest twenty.
type File struct {
	Members  []Member
	Domains  []Domain
	Links    []Link
	Refusals []refusals.Refusal
}

// Member is a person who has a role in the tenant.
type Member struct {
	Name, Email string
	Role        access.Role
	HasTwoStep  bool
	ResetDueAt  *time.Time
}

// Domain is one of the tenant's own.
type Domain struct {
	Hostname string
	Verified bool
}

// Link is a short link, and where it leads.
type Link struct {
	Address, URL string
	Blocked      bool
	CreatedAt    time.Time
}

// File returns any tenant's.
func (s *Service) File(ctx context.Context, tenant uuid.UUID) (file File, err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil || tenant == uuid.Nil {
		return file, err
	}
	ctx = access.Hiding(access.InTenant(ctx, tenant), nil)
	var failures [4]error
	file.Members, failures[0] = store.Rows[Member](access.AcrossTenants(ctx), s.Store, `
		SELECT name, email, role, totp_enabled, due_at
		FROM places JOIN users u ON u.id = user_id LEFT JOIN two_step_resets r ON r.id = u.id
		WHERE tenant_id = $1 ORDER BY since, u.id LIMIT 500`, tenant)
	file.Domains, failures[1] = store.Rows[Domain](ctx, s.Store, `
		SELECT hostname, verified_at IS NOT NULL FROM domains WHERE tenant_id = $1 AND removed_at IS NULL
		ORDER BY hostname LIMIT 500`, tenant)
	file.Links, failures[2] = store.Rows[Link](ctx, s.Store, `
		SELECT hostname || '/' || code, url, block_reason IS NOT NULL, created_at FROM links
		WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY created_at DESC, id DESC LIMIT 20`, tenant)
	file.Refusals, failures[3] = s.Refusals.Recent(ctx)
	return file, errors.Join(failures[:]...)
}
