package access

import "strings"

// Scope is one permission. The values are stored with API keys.
type Scope string

// Permissions within a tenant.
const (
	LinksRead        Scope = "links:read"
	LinksWrite       Scope = "links:write"
	DomainsWrite     Scope = "domains:write"
	AnalyticsRead    Scope = "analytics:read"
	ConversionsWrite Scope = "conversions:write"
	WalletRead       Scope = "wallet:read"
	WalletWrite      Scope = "wallet:write"
	MembersRead      Scope = "members:read"
	MembersWrite     Scope = "members:write"
	KeysRead         Scope = "keys:read"
	KeysWrite        Scope = "keys:write"
	WebhooksRead     Scope = "webhooks:read"
	WebhooksWrite    Scope = "webhooks:write"
	AuditRead        Scope = "audit:read"
	SettingsWrite    Scope = "settings:write"
	OwnershipWrite   Scope = "ownership:write"
)

// Permissions over the whole platform.
const (
	Moderate Scope = "platform:moderate"
	Operate  Scope = "platform:operate"
)

// EveryTenantScope is stored in place of a list, so that a key also gains scopes added later.
const EveryTenantScope Scope = "tenant:*"

// TenantScopes and PlatformScopes list every permission of each kind.
var (
	TenantScopes   = Owner.Scopes()
	PlatformScopes = []Scope{Moderate, Operate}
)

// Expand replaces EveryTenantScope with the scopes that it stands for.
func Expand(stored []Scope) []Scope {
	var scopes []Scope
	for _, scope := range stored {
		if scope == EveryTenantScope {
			scopes = append(scopes, TenantScopes...)
		} else {
			scopes = append(scopes, scope)
		}
	}
	return scopes
}

// Name is the scope as the API, its messages and the docs spell it.
func (s Scope) Name() string { return strings.ToUpper(strings.ReplaceAll(string(s), ":", "_")) }

func (s Scope) readsOnly() bool { return strings.HasSuffix(string(s), ":read") }
