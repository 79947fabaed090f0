package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"github.com/google/uuid"

	"waypost/internal/core/access"
)

// Membership is a user's place in a tenant.
type Membership struct{ ent.Schema }

func (Membership) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (Membership) Fields() []ent.Field {
	return []ent.Field{
		field.UUID("user_id", uuid.UUID{}).Immutable(),
		field.String("role").GoType(access.Role("")),
		field.Time("created_at").Immutable(),
	}
}

// Invitation offers a membership to whoever reads an address.
type Invitation struct{ ent.Schema }

func (Invitation) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (Invitation) Fields() []ent.Field {
	return []ent.Field{
		field.String("email").Immutable(),
		field.String("role").GoType(access.Role("")).Immutable(),
		field.Bytes("secret_hash").Immutable().Sensitive(),
		field.Bool("closed").Default(false).
			Comment("Accepted, revoked or replaced. The row stays a while for the audit log."),
		field.Time("expires_at").Immutable(),
		field.UUID("maker_id", uuid.UUID{}).Optional().Nillable().Comment("The user whose membership it rests on."),
	}
}
