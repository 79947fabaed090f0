package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"github.com/google/uuid"
)

// Click is one served redirect. Rows arrive by COPY and are never changed.
type Click struct{ ent.Schema }

func (Click) Mixin() []ent.Mixin { return []ent.Mixin{TenantOwned{}} }

func (Click) Fields() []ent.Field {
	return []ent.Field{
		field.Int64("id"),
		field.Int64("batch_id"),
		field.Time("at"),
		field.Int64("visitor").Comment("A keyed hash that differs per tenant."),
		field.UUID("link_id", uuid.UUID{}),
		field.Int16("class").Comment("An agents.Class; 0 is a person."),
		field.Int16("variant").Comment("The rule or variant taken; 0 is the link's own URL."),
		field.Bool("scanned"),
		field.String("country").Optional().Nillable(),
		field.String("region").Optional().Nillable(),
		field.String("city").Optional().Nillable(),
		field.String("referrer").Optional().Nillable().Comment("The host alone."),
		field.String("language").Optional().Nillable(),
		field.String("user_agent"),
	}
}
