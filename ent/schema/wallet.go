package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"github.com/google/uuid"
)

// Wallet is a tenant's balance, in minor units. It always equals the tenant's wallet entries.
type Wallet struct{ ent.Schema }

func (Wallet) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (Wallet) Fields() []ent.Field {
	return []ent.Field{
		field.String("currency").Immutable(),
		field.Int64("balance").Default(0),
	}
}

// LedgerTransaction is one movement of money. Its entries sum to zero.
type LedgerTransaction struct{ ent.Schema }

func (LedgerTransaction) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (LedgerTransaction) Fields() []ent.Field {
	return []ent.Field{
		field.Enum("kind").NamedValues("LinkCharge", "link_charge", "Credit", "credit").Immutable(),
		field.UUID("link_id", uuid.UUID{}).Optional().Nillable().Immutable(),
		field.String("idempotency_key").Optional().Nillable().Immutable(),
		field.String("note").Default("").Immutable(),
		field.Time("created_at").Immutable(),
	}
}

// LedgerEntry is one side of a transaction. Only the wallet account stores a balance.
type LedgerEntry struct{ ent.Schema }

func (LedgerEntry) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (LedgerEntry) Fields() []ent.Field {
	return []ent.Field{
		field.UUID("transaction_id", uuid.UUID{}).Immutable(),
		field.Enum("account").Values("wallet", "revenue", "grants").Immutable(),
		field.Int64("amount").Immutable(),
	}
}
