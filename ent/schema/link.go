package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"github.com/google/uuid"

	"waypost/internal/core/metadata"
	"waypost/internal/edge/routing"
)

// Link is a code and where it leads.
type Link struct{ ent.Schema }

func (Link) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (Link) Fields() []ent.Field {
	return []ent.Field{
		field.UUID("domain_id", uuid.UUID{}).Immutable(),
		field.String("hostname").Immutable(),
		field.String("code").Immutable(),
		field.Bool("any_case").Immutable().Comment("True for an alias, which matches in any letter case."),
		field.String("url"),
		field.Int64("url_digest").Comment("Stands in for the URL, which is too long to index."),
		field.String("title").Optional().Nillable(),
		field.Int("redirect_status").Default(302),
		field.Time("expires_at").Optional().Nillable(),
		field.Time("starts_at").Optional().Nillable(),
		field.Int64("click_cap").Optional().Nillable(),
		field.Bool("cap_reached").Default(false),
		field.JSON("routing", &routing.Options{}).Optional().StorageKey("plan").StructTag(`json:"plan,omitempty"`).
			Comment("Nil for a plain link."),
		field.Strings("tags").Optional(),
		field.String("notes").Optional().Nillable(),
		field.String("external_id").Optional().Nillable().Comment("The tenant's own name for it. It is set once."),
		field.JSON("metadata", metadata.Object{}).Optional(),
		field.String("origin").Default("key").Immutable(),
		field.UUID("folder_id", uuid.UUID{}).Optional().Nillable(),
		field.Bool("archived").Default(false),
		field.Int("revision").Default(1).Comment("Counts its owner's edits, where version counts what visitors see."),
		field.UUID("created_by", uuid.UUID{}).Optional().Nillable().Immutable(),
		field.Bool("deactivated").Default(false),
		field.String("block_reason").Optional().Nillable(),
		field.String("block_credit").Optional().Nillable().Comment("The feed that the blocked page credits."),
		field.Bool("private").Default(false).Comment("Its destination is never fetched."),
		field.String("moderation_note").Default(""),
		field.Time("deleted_at").Optional().Nillable(),
		field.Bool("ever_stopped").Default(false).Comment("A rebuild writes these links first."),
		field.Int("version").Default(1),
		field.Time("created_at").Immutable(),
		field.Time("updated_at"),
	}
}

// Reservation holds a code on a hostname for ever. It outlives its tenant, so it has none.
type Reservation struct{ ent.Schema }

func (Reservation) Fields() []ent.Field {
	return []ent.Field{
		field.UUID("id", uuid.UUID{}).Immutable().Comment("The link's ID."),
		field.String("hostname").Immutable(),
		field.String("folded").Immutable(),
		field.String("variant").Immutable(),
		field.String("code").Immutable(),
		field.Bool("any_case").Immutable(),
	}
}

// IdempotencyKey remembers which link a creation request gave.
type IdempotencyKey struct{ ent.Schema }

func (IdempotencyKey) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (IdempotencyKey) Fields() []ent.Field {
	return []ent.Field{
		field.String("key").Immutable(),
		field.Bytes("input_hash").Immutable(),
		field.String("password_hash").Optional().Nillable().Immutable().Sensitive(),
		field.UUID("link_id", uuid.UUID{}).Immutable(),
		field.Time("created_at").Immutable(),
	}
}

// UTMTemplate is a saved set of UTM parameters. Its name is its ID within its tenant.
type UTMTemplate struct{ ent.Schema }

func (UTMTemplate) Mixin() []ent.Mixin { return []ent.Mixin{TenantOwned{}} }

func (UTMTemplate) Fields() []ent.Field {
	return []ent.Field{
		field.String("id").StorageKey("name"),
		field.String("source"), field.String("medium"), field.String("campaign"), field.String("term"),
		field.String("content"),
	}
}
