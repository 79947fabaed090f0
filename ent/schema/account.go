package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema/field"
	"github.com/google/uuid"

	"waypost/internal/core/access"
)

// User is a person. The row exists only once the address has been verified.
type User struct{ ent.Schema }

func (User) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}} }

func (User) Fields() []ent.Field {
	return []ent.Field{
		field.String("email").Immutable(),
		field.String("name"),
		field.String("password_hash").Optional().Nillable().Sensitive(),
		field.String("sso_subject").Optional().Nillable().Comment("The issuer and the subject, with a space between."),
		field.String("platform_role").GoType(access.PlatformRole("")).Optional().Nillable(),
		field.Bytes("totp_secret").Optional().Sensitive().Comment("Sealed by the keyring."),
		field.Bool("totp_enabled").Default(false),
		field.Int64("totp_last_step").Default(0).Comment("A code from this time step or before is a replay."),
		field.Strings("recovery_codes").Optional().Sensitive().Comment("Hashes of the unused ones."),
		field.Time("terms_accepted_at").Optional().Nillable().Immutable(),
		field.Time("created_at").Immutable(),
	}
}

// Session is one browser's sign-in.
type Session struct{ ent.Schema }

func (Session) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}} }

func (Session) Fields() []ent.Field {
	return []ent.Field{
		field.UUID("user_id", uuid.UUID{}).Immutable(),
		field.Int64("generation").Default(0).Comment("Of the one refresh token that is current."),
		field.UUID("organisation_id",
			uuid.UUID{}).Optional().Nillable().Immutable().Comment("Whose provider began it."),
		field.Bool("by_passkey").Default(false).Immutable(),
		field.Time("rotated_at").Optional().Nillable(),
		field.Time("expires_at"),
	}
}

// MailToken proves that its holder reads an address.
type MailToken struct{ ent.Schema }

func (MailToken) Mixin() []ent.Mixin { return []ent.Mixin{Identified{}} }

func (MailToken) Fields() []ent.Field {
	return []ent.Field{
		field.Enum("purpose").NamedValues("SignUp", "sign_up", "Reset", "reset").Immutable(),
		field.String("email").Immutable(),
		field.Bytes("secret_hash").Immutable().Sensitive(),
		field.Time("expires_at").Immutable(),
	}
}
