package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
)

// Probe is one timing of a published bound.
type Probe struct{ ent.Schema }

func (Probe) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}} }

func (Probe) Fields() []ent.Field {
	return []ent.Field{
		field.String("address"),
		field.Enum("step").Values("create", "edit", "expiry", "stop"),
		field.Float("seconds"),
		field.Float("bound"),
		field.String("problem").Optional().Nillable().Comment("Why the change was never seen."),
		field.Time("created_at"),
	}
}
