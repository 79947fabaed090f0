package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"github.com/google/uuid"

	"waypost/internal/core/access"
)

// Tenant is a customer's workspace.
type Tenant struct{ ent.Schema }

func (Tenant) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}} }

func (Tenant) Fields() []ent.Field {
	return []ent.Field{
		field.String("name"),
		field.String("time_zone").Default("UTC"),
		field.Time("suspended_at").Optional().Nillable(),
		field.String("suspend_note").Default(""),
		field.Time("deleted_at").Optional().Nillable(),
		field.UUID("sandbox_of", uuid.UUID{}).Optional().Nillable().Immutable(),
		field.Bool("is_organisation").Default(false).Immutable(),
		field.UUID("organisation_id", uuid.UUID{}).Optional().Nillable(),
		field.Bool("requires_two_step").Default(false),
		field.Int("version").Default(1),
		field.Time("created_at").Immutable(),
	}
}

// APIKey is a credential for a program. Only its hash is kept.
type APIKey struct{ ent.Schema }

func (APIKey) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (APIKey) Fields() []ent.Field {
	return []ent.Field{
		field.String("name"),
		field.String("hint").Immutable().Comment("The key's first characters, to tell keys apart."),
		field.Bytes("secret_hash").Immutable().Sensitive(),
		field.JSON("scopes", []access.Scope{}).Immutable(),
		field.Time("expires_at").Optional().Nillable(),
		field.Bool("test").Default(false).Immutable().Comment("It acts in its tenant's sandbox."),
		field.UUID("app_id", uuid.UUID{}).Optional().Nillable().Immutable().Comment("Set for a grant to an OAuth app."),
		field.Int("generation").Default(0).Comment("How often a grant's tokens have been issued."),
		field.Time("last_used_at").Optional().Nillable(),
		field.Time("revoked_at").Optional().Nillable(),
		field.UUID("maker_id", uuid.UUID{}).Optional().Nillable().Comment("The user whose membership it rests on."),
		field.Time("created_at").Immutable(),
	}
}
