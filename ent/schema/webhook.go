package schema

import (
	"time"

	"entgo.io/ent"
	"entgo.io/ent/dialect"
	"entgo.io/ent/schema/field"
	"github.com/lib/pq"
)

// WebhookEndpoint is a tenant's URL, and how sending to it has gone.
type WebhookEndpoint struct{ ent.Schema }

func (WebhookEndpoint) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (WebhookEndpoint) Fields() []ent.Field {
	return []ent.Field{
		field.String("url"),
		field.String("description"),
		field.Other("events", pq.StringArray{}).SchemaType(map[string]string{dialect.Postgres: "text[]"}),
		field.Bytes("secret").Sensitive(),
		field.Bytes("previous_secret").StorageKey("old_secret").Optional().Sensitive(),
		field.Time("old_secret_until").Optional().Nillable(),
		field.String("disabled_for").Optional().Nillable(),
		field.Time("failing_since").Optional().Nillable(),
		field.Time("paused_until").Optional().Nillable(),
		field.Time("leased_until").Default(func() time.Time { return time.Unix(0, 0) }),
		field.Time("skip_until").Optional().Nillable(),
		field.Int64("dropped").Default(0),
		field.Time("created_at").Immutable(),
		field.Time("deleted_at").Optional().Nillable(),
	}
}
