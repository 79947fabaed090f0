package graph

import (
	"context"
	"encoding/hex"
	"strings"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/access"
)

// kind begins an ID, and says which table it is of.
type kind string

const (
	linkKind   kind = "link_"
	tenantKind kind = "tenant_"
)

func (k kind) format(id uuid.UUID) string { return string(k) + hex.EncodeToString(id[:]) }

// parse gives uuid.Nil, which no row has, for anything that is not an ID of this kind.
func (k kind) parse(id string) uuid.UUID {
	digits, ok := strings.CutPrefix(id, string(k))
	raw, err := hex.DecodeString(digits)
	if !ok || err != nil || len(raw) != len(uuid.Nil) {
		return uuid.Nil
	}
	return uuid.UUID(raw)
}

func (q query) Node(ctx context.Context, id string) (generated.Node, error) {
	caller, err := access.Caller(ctx)
	switch {
	case err != nil:
		return nil, err
	case tenantKind.parse(id) == caller.TenantID:
		return asNode(q.Tenant(ctx))
	case linkKind.parse(id) != uuid.Nil:
		return asNode(q.Link(ctx, id))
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
