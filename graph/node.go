package graph

import (
	"context"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
)

func (r root) Node(ctx context.Context, id string) (generated.Node, error) {
	caller, err := access.InWorkspace(ctx)
	switch {
	case err != nil:
		return nil, err
	case ids.Tenant.Parse(id) == caller.TenantID:
		return asNode(r.Tenant(ctx))
	case ids.Link.Parse(id) != uuid.Nil:
		return asNode(r.Link(ctx, id))
	case ids.Domain.Parse(id) != uuid.Nil:
		return asNode(r.Domain(ctx, id))
	case ids.TopUp.Parse(id) != uuid.Nil:
		return asNode(r.TopUp(ctx, id))
	}
	return nil, nil
}

// asNode keeps a nil pointer from becoming an interface that is not nil.
func asNode[T generated.Node](found *T, err error) (generated.Node, error) {
	if found == nil {
		return nil, err
	}
	return *found, err
}
