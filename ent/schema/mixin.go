// Package schema describes the tables to ent. The tables themselves come from migrations/,
// and a test holds the two together.
package schema

import (
	"context"
	"fmt"

	"entgo.io/ent"
	"entgo.io/ent/dialect/sql"
	"entgo.io/ent/schema/field"
	"entgo.io/ent/schema/mixin"
	"github.com/google/uuid"

	"waypost/ent/intercept"
	"waypost/internal/core/access"
)

// Identified gives a row a time-ordered ID that says nothing of how many rows there are.
type Identified struct{ mixin.Schema }

func (Identified) Fields() []ent.Field {
	return []ent.Field{
		field.UUID("id", uuid.UUID{}).Immutable().Default(func() uuid.UUID { return uuid.Must(uuid.NewV7()) }),
	}
}

// TenantOwned gives new rows the context's tenant, and confines reads, updates and deletes
// to it. With no tenant in the context, every operation fails.
type TenantOwned struct{ mixin.Schema }

const tenantColumn = "tenant_id"

func (TenantOwned) Fields() []ent.Field {
	return []ent.Field{field.UUID(tenantColumn, uuid.UUID{}).Immutable()}
}

func (TenantOwned) Interceptors() []ent.Interceptor {
	return []ent.Interceptor{intercept.TraverseFunc(func(ctx context.Context, q intercept.Query) error {
		return confine(ctx, q)
	})}
}

func (TenantOwned) Hooks() []ent.Hook {
	return []ent.Hook{func(next ent.Mutator) ent.Mutator {
		return ent.MutateFunc(func(ctx context.Context, m ent.Mutation) (ent.Value, error) {
			if err := confineMutation(ctx, m); err != nil {
				return nil, fmt.Errorf("%s %s: %w", m.Op(), m.Type(), err)
			}
			return next.Mutate(ctx, m)
		})
	}}
}

func confineMutation(ctx context.Context, m ent.Mutation) error {
	if !m.Op().Is(ent.OpCreate) {
		return confine(ctx, m.(filterable))
	}
	tenant, all, err := access.Reach(ctx)
	if err != nil || all {
		return err
	}
	return m.SetField(tenantColumn, tenant)
}

type filterable interface{ WhereP(...func(*sql.Selector)) }

func confine(ctx context.Context, statement filterable) error {
	tenant, all, err := access.Reach(ctx)
	if err == nil && !all {
		statement.WhereP(sql.FieldEQ(tenantColumn, tenant))
	}
	return err
}
