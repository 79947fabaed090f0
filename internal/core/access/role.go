package access

// Role is what a member may do in a tenant. The values are stored.
type Role string

// Each role has the scopes of those below it.
const (
	Owner  Role = "owner"
	Admin  Role = "admin"
	Member Role = "member"
	Viewer Role = "viewer"
)

// Scopes returns the role's permissions.
func (r Role) Scopes() []Scope {
	switch r {
	case Owner:
		return append(Admin.Scopes(), OwnershipWrite)
	case Admin:
		return append(Member.Scopes(), DomainsWrite, WalletWrite, MembersWrite, KeysRead, KeysWrite, WebhooksRead,
			WebhooksWrite, AuditRead, SettingsWrite)
	case Member:
		return append(Viewer.Scopes(), LinksWrite, ConversionsWrite)
	case Viewer:
		return []Scope{LinksRead, AnalyticsRead, WalletRead, MembersRead}
	default:
		return nil
	}
}

// PlatformRole is what a person may do across all tenants. The values are stored.
type PlatformRole string

// The two platform roles.
const (
	Analyst  PlatformRole = "analyst"
	Operator PlatformRole = "operator"
)

// Scopes returns the role's permissions.
func (r PlatformRole) Scopes() []Scope {
	switch r {
	case Operator:
		return []Scope{Moderate, Operate}
	case Analyst:
		return []Scope{Moderate}
	default:
		return nil
	}
}
