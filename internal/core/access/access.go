// Package access owns the answer to "who is calling, and what may they do?", carried in the context.
package access

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/fault"
)

// PlatformTenant holds what belongs to no customer: operators' keys, shared domains and probe links.
var PlatformTenant = uuid.MustParse("00000000-0000-7000-8000-000000000001")

// Principal is an authenticated caller.
type Principal struct {
	// TenantID is uuid.Nil for a person who is not a member of the tenant that they named.
	TenantID uuid.UUID
	Scopes   []Scope
	// A program has a key, and a person a session.
	KeyID, UserID, SessionID uuid.UUID
	// KeyExpiresAt is nil unless the caller is a key that expires.
	KeyExpiresAt *time.Time
	// Suspended callers may look, but not change anything.
	Suspended bool
	// InSandbox means that the tenant is a workspace's sandbox.
	InSandbox bool
	// IsOrganisation means that the tenant is one, and no workspace.
	IsOrganisation bool
	// Withheld are scopes over an organisation's money, which a role in one of its workspaces does not give.
	Withheld []Scope
	// Hidden are the folders that the caller may not see.
	Hidden []uuid.UUID
	// ConfinedTo is the organisation whose provider began the session, if one did.
	ConfinedTo uuid.UUID
	// NeedsTwoStep is why a person has no TenantID, where the tenant's organisation requires it.
	NeedsTwoStep bool
	// Viewing is true of an operator who looks at a tenant of which they are no member.
	Viewing bool
}

type (
	principalKey struct{}
	reachKey     struct{}
	hiddenKey    struct{}
)

// reach is the rows that queries may touch: one tenant's, or everyone's.
type reach struct {
	tenant uuid.UUID
	all    bool
}

// As returns a context that acts for the principal, within its tenant.
func As(ctx context.Context, p Principal) context.Context {
	return Hiding(InTenant(context.WithValue(ctx, principalKey{}, p), p.TenantID), p.Hidden)
}

// Hiding keeps these folders, and no others, from the queries that are confined to a tenant.
func Hiding(ctx context.Context, folders []uuid.UUID) context.Context {
	return context.WithValue(ctx, hiddenKey{}, folders)
}

// Hidden returns what Hiding was last given.
func Hidden(ctx context.Context) []uuid.UUID {
	folders, _ := ctx.Value(hiddenKey{}).([]uuid.UUID)
	return folders
}

// InTenant confines queries to one tenant. The caller must have checked the right to act there.
func InTenant(ctx context.Context, tenant uuid.UUID) context.Context {
	return context.WithValue(ctx, reachKey{}, reach{tenant: tenant})
}

// AcrossTenants lifts the tenant filter, for work that by its nature has no one tenant.
func AcrossTenants(ctx context.Context) context.Context {
	return context.WithValue(ctx, reachKey{}, reach{all: true})
}

// AsPlatform acts for the installation itself: its jobs and its command line.
func AsPlatform(ctx context.Context) context.Context {
	return As(ctx, Principal{TenantID: PlatformTenant, Scopes: slices.Concat(TenantScopes, PlatformScopes)})
}

// ErrNoTenant is a programming error: tenant data was touched with no tenant in the context.
var ErrNoTenant = errors.New("no tenant in the context")

// Reach returns the tenant that queries are confined to, or all if the filter is lifted.
func Reach(ctx context.Context) (tenant uuid.UUID, all bool, err error) {
	r, _ := ctx.Value(reachKey{}).(reach)
	if !r.all && r.tenant == uuid.Nil {
		return uuid.Nil, false, ErrNoTenant
	}
	return r.tenant, r.all, nil
}

// Caller returns the authenticated principal.
func Caller(ctx context.Context) (Principal, error) {
	p, ok := ctx.Value(principalKey{}).(Principal)
	if !ok {
		return p, fault.New(fault.Unauthenticated, "Sign in, or send an API key as `Authorization: Bearer KEY`.")
	}
	return p, nil
}

// Person returns the caller if it is a user whose session opens their whole account.
func Person(ctx context.Context) (Principal, error) {
	p, err := SignedIn(ctx)
	if err == nil && p.ConfinedTo != uuid.Nil {
		err = fault.New(fault.Forbidden,
			"Your company's sign-in opens only its own workspaces. Sign in with a password or a passkey to do this.")
	}
	return p, err
}

// SignedIn returns the caller if it is a user, however they signed in.
func SignedIn(ctx context.Context) (Principal, error) {
	p, err := Caller(ctx)
	if err == nil && p.UserID == uuid.Nil {
		err = fault.New(fault.Forbidden, "Only a signed-in person can do this, not an API key.")
	}
	return p, err
}

// ErrNeedsTwoStep is what a person with NeedsTwoStep is told.
var ErrNeedsTwoStep = fault.New(fault.Forbidden,
	"This organisation requires two-step verification. Turn it on in your account, or sign in with a passkey.")

// ErrOnlyViewing refuses any change by someone who is Viewing.
var ErrOnlyViewing = fault.New(fault.Forbidden, "You are viewing this workspace for support, and can change nothing.")

// AsViewer returns the principal as it looks at a tenant: it reads all of it, and has no other power.
func (p Principal) AsViewer(tenant uuid.UUID) Principal {
	p.TenantID, p.Viewing = tenant, true
	p.Scopes = slices.DeleteFunc(slices.Clone(TenantScopes), func(scope Scope) bool { return !scope.readsOnly() })
	return p
}

// InWorkspace returns the caller if it acts in a tenant.
func InWorkspace(ctx context.Context) (Principal, error) {
	p, err := Caller(ctx)
	if err == nil && p.NeedsTwoStep {
		err = ErrNeedsTwoStep
	} else if err == nil && p.TenantID == uuid.Nil {
		err = fault.New(fault.Forbidden, "You are not a member of this workspace.")
	}
	return p, err
}

// Holds reports whether the principal has every one of the scopes.
func (p Principal) Holds(scopes ...Scope) bool {
	return !slices.ContainsFunc(scopes, func(scope Scope) bool { return !slices.Contains(p.Scopes, scope) })
}

// Entering returns the principal as it acts in its workspace's sandbox.
func (p Principal) Entering(sandbox uuid.UUID) Principal {
	p.TenantID, p.InSandbox, p.Scopes = sandbox, true, Within(p.Scopes, SandboxScopes)
	p.Withheld, p.Hidden = nil, nil
	return p
}

// Usable returns those of the principal's scopes that it can use in its tenant.
func (p Principal) Usable() []Scope {
	return slices.DeleteFunc(slices.Clone(p.Scopes), func(scope Scope) bool { return p.obstacleTo(scope) != "" })
}

// IsClient reports whether the principal is in an organisation's workspace, and may not see its money.
func (p Principal) IsClient() bool { return slices.Contains(p.Withheld, WalletRead) }

func (p Principal) obstacleTo(scope Scope) string {
	switch {
	case p.IsOrganisation && slices.Contains(workspaceScopes, scope):
		return "An organisation has no links of its own. Do this in one of its workspaces."
	case slices.Contains(p.Withheld, scope):
		return "This workspace's wallet is its organisation's, and this needs a role there that allows it."
	case len(p.Hidden) > 0 && (scope == WebhooksRead || scope == WebhooksWrite):
		return "Webhooks tell of every link, so this needs access to every folder."
	}
	return ""
}

// Within returns those of the scopes that are also in a limit.
func Within(scopes, limit []Scope) []Scope {
	return slices.DeleteFunc(slices.Clone(scopes), func(scope Scope) bool { return !slices.Contains(limit, scope) })
}

// Require returns the caller if it holds the scope.
func Require(ctx context.Context, scope Scope) (Principal, error) {
	p, err := Caller(ctx)
	switch {
	case err != nil:
		return p, err
	case p.NeedsTwoStep && !p.Holds(scope):
		return p, ErrNeedsTwoStep
	case p.InSandbox && !p.Holds(scope) && !slices.Contains(SandboxScopes, scope):
		return p, fault.New(fault.Forbidden, "This needs the %s permission, which nobody has in a sandbox.",
			scope.Name())
	case !p.Holds(scope):
		return p, fault.New(fault.Forbidden, "This needs the %s permission, which you do not have.", scope.Name())
	case p.obstacleTo(scope) != "":
		return p, fault.New(fault.Forbidden, "%s", p.obstacleTo(scope))
	case p.Suspended && !scope.readsOnly() && !slices.Contains(PlatformScopes, scope):
		return p, fault.New(fault.Forbidden, "This workspace is suspended. Contact the operator to appeal.")
	}
	return p, nil
}

// Actor returns the user or else the key that is calling. It is null for the platform's own jobs.
func Actor(ctx context.Context) uuid.NullUUID {
	p, _ := Caller(ctx)
	id := cmp.Or(p.UserID, p.KeyID)
	return uuid.NullUUID{UUID: id, Valid: id != uuid.Nil}
}

// NameSQL is SQL for today's name of the Actor whose ID is in a column.
func NameSQL(column string) string {
	return `coalesce((SELECT name FROM users WHERE id = ` + column +
		`), (SELECT name FROM api_keys WHERE id = ` + column + `))`
}
