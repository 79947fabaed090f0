package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"github.com/google/uuid"

	"waypost/internal/core/brand"
)

// Wallet is a tenant's money, in minor units, and the terms that it buys on. The balance always
// equals the tenant's wallet entries, and the debt its debt entries, negated.
type Wallet struct{ ent.Schema }

func (Wallet) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (Wallet) Fields() []ent.Field {
	return []ent.Field{
		field.String("currency").Immutable(),
		field.Int64("balance").Default(0),
		field.Int64("debt").Default(0),
		field.Int64("price_per_link").Optional().Nillable().Comment("Nil is the installation's price."),
		field.Int64("low_balance").Default(0).Comment("Falling below it sends a mail."),
		field.Int64("live_links").Default(0).Comment("Those not deleted."),
		field.Int64("link_quota").Optional().Nillable(),
		field.Int64("domain_quota").Optional().Nillable(),
		field.Int64("member_quota").Optional().Nillable(),
		field.Int64("monthly_limit").Optional().Nillable().Comment("On what it spends of its organisation's money."),
		field.Time("month").Optional().Nillable().Comment("The one that the counts by month are of."),
		field.Int64("month_spent").Default(0),
		field.Int64("month_links").Default(0),
		field.Int64("price_per_thousand").Optional().Nillable().Comment("In place of price_per_link."),
		field.Int64("prepaid").Default(0).Comment("Thousandths of a minor unit that the last charge paid ahead."),
		field.Int64("plan_links").Default(0).Comment("Those that its plan still includes."),
	}
}

// LedgerTransaction is one movement of money. Its entries sum to zero.
type LedgerTransaction struct{ ent.Schema }

func (LedgerTransaction) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (LedgerTransaction) Fields() []ent.Field {
	return []ent.Field{
		field.Enum("kind").NamedValues(
			"LinkCharge", "link_charge", "Credit", "credit", "SignUpCredit", "sign_up_credit", "TopUp", "top_up",
			"Refund", "refund", "Dispute", "dispute", "Reversal", "reversal", "Pooling", "pooling",
			"Plan", "plan", "PlanRefund", "plan_refund", "Promo", "promo", "Bonus", "bonus",
		).Immutable(),
		field.UUID("link_id", uuid.UUID{}).Optional().Nillable().Immutable(),
		field.UUID("spender_id", uuid.UUID{}).Optional().Nillable().Immutable(),
		field.UUID("top_up_id", uuid.UUID{}).Optional().Nillable().Immutable(),
		field.Int64("price").Optional().Nillable().Immutable().Comment("Stands for the two entries of a charge."),
		field.UUID("reverses_id", uuid.UUID{}).Optional().Nillable().Immutable(),
		field.String("idempotency_key").Optional().Nillable().Immutable(),
		field.String("note").Default("").Immutable(),
		field.Time("created_at").Immutable(),
	}
}

// LedgerEntry is one side of a transaction. The platform's own accounts store no balance.
type LedgerEntry struct{ ent.Schema }

func (LedgerEntry) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (LedgerEntry) Fields() []ent.Field {
	return []ent.Field{
		field.UUID("transaction_id", uuid.UUID{}).Immutable(),
		field.Enum("account").Values("wallet", "debt", "revenue", "grants", "provider", "pool").Immutable(),
		field.Int64("amount").Immutable(),
	}
}

// TopUp is a payment that a tenant has set out to make.
type TopUp struct{ ent.Schema }

func (TopUp) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}, TenantOwned{}} }

func (TopUp) Fields() []ent.Field {
	return []ent.Field{
		field.String("provider").Immutable(),
		field.Int64("amount").Immutable(),
		field.String("currency").Immutable(),
		field.String("email").
			Comment("Where the receipt goes. It is cleared once that is sent, or the top-up is given up."),
		field.String("checkout_id").Default(""),
		field.String("checkout_url").Default(""),
		field.String("payment_id").Optional().Nillable().Comment("What the provider's refunds and disputes name."),
		field.Enum("status").Values("pending", "paid", "failed"),
		field.Int64("taken_back").Default(0),
		field.Int64("bonus").Default(0).Immutable(),
		field.Bool("automatic").Default(false).Immutable(),
		field.String("card").Default("").Sensitive().Comment("What an automatic one charges, until it has an outcome."),
		field.Int64("receipt_number").Optional().Nillable(),
		field.String("payer").Default("").Comment("The tenant's name when it paid. It is erased with the tenant."),
		field.String("uncredited").Default("").Comment("What was paid, in words, if it could not be credited."),
		field.JSON("seller", brand.Seller{}).Optional(),
		field.Time("created_at").Immutable(),
		field.Time("paid_at").Optional().Nillable(),
	}
}
