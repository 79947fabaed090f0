package access

import (
	"slices"
	"strings"
)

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

// SandboxScopes are the most that anyone has in a sandbox. Its people and keys are its workspace's.
var SandboxScopes = []Scope{
	LinksRead, LinksWrite, AnalyticsRead, ConversionsWrite, WalletRead, WebhooksRead, WebhooksWrite,
}

// workspaceScopes have no use in an organisation itself.
var workspaceScopes = []Scope{LinksRead, LinksWrite, DomainsWrite, AnalyticsRead, ConversionsWrite}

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

// Complete returns the tenant scopes among those asked for, with the ones that they reveal anyway.
func Complete(asked []Scope) []Scope {
	if slices.Contains(asked, LinksWrite) { // A change answers with the link.
		asked = append(slices.Clone(asked), LinksRead)
	}
	if slices.Contains(asked, WebhooksRead) || slices.Contains(asked, WebhooksWrite) { // Payloads hold all of these.
		asked = append(slices.Clone(asked), WebhooksRead, LinksRead, AnalyticsRead, WalletRead)
	}
	return Within(TenantScopes, asked)
}

// ScopeNamed undoes Name. What it returns may be no scope.
func ScopeNamed(name string) Scope { return Scope(strings.Replace(strings.ToLower(name), "_", ":", 1)) }

// Name is the scope as the API, its messages and the docs spell it.
func (s Scope) Name() string { return strings.ToUpper(strings.ReplaceAll(string(s), ":", "_")) }

func (s Scope) readsOnly() bool { return strings.HasSuffix(string(s), ":read") }
