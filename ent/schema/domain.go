package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"

	"waypost/internal/core/dnscheck"
	"waypost/internal/edge/projection"
)

// Domain is one tenant's claim to a hostname. The hosts table says whose claim holds.
type Domain struct{ ent.Schema }

func (Domain) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (Domain) Fields() []ent.Field {
	return []ent.Field{
		field.String("hostname").Immutable(),
		field.String("origin").Comment("What a short URL begins with: scheme, hostname and any port."),
		field.Bool("shared").Default(false).Immutable(),
		field.String("proof").Default("").
			Comment("The TXT record's value. It is empty for a domain that the settings name."),
		field.Time("claimed_at").Optional().Nillable(),
		field.Time("verified_at").Optional().Nillable(),
		field.Time("proof_lost_at").Optional().Nillable(),
		field.Time("removed_at").Optional().Nillable(),
		field.Time("checked_at").Optional().Nillable(),
		field.JSON("findings", dnscheck.Report{}).Optional(),
		field.Bool("is_default").Default(false),
		field.Int("code_length"),
		field.Bool("easy_codes").Default(false),
		field.String("root_url").Default(""),
		field.String("fallback_url").Default(""),
		field.String("backup_url").Optional(),
		field.Strings("app_schemes").Optional(),
		field.JSON("pages", projection.Pages{}).Optional(),
		field.String("apple_association").Default(""),
		field.String("asset_links").Default(""),
		field.Time("created_at").Immutable(),
	}
}
