package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/platform/audit"
)

func (r identityOfTenant) AuditLog(
	ctx context.Context, _ *generated.Tenant, first *int, after *string,
) (*generated.AuditConnection, error) {
	page, err := r.audit.List(ctx, paging.Request{First: first, After: after})
	connection := &generated.AuditConnection{
		PageInfo: pageInfo(page, func(e audit.Entry) string { return paging.Cursor(e.At, e.ID) }),
	}
	for _, entry := range page.Items {
		connection.Nodes = append(connection.Nodes, generated.AuditEvent{
			ID: ids.AuditEvent.Format(entry.ID), At: entry.At, ActorKind: toEnum[generated.ActorKind](entry.ActorKind),
			Actor:  entry.Actor,
			Action: string(entry.Action), Summary: entry.Action.Summary(), Subject: entry.Subject, Detail: entry.Detail,
			Changes: each(entry.Changes, presentChange),
		})
	}
	return connection, err
}
