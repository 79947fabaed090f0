package domains

import (
	"context"

	"waypost/ent"
	"waypost/internal/core/ids"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

func (s *Service) announce(ctx context.Context, tx *store.Tx, kind webhooks.Type, row *ent.Domain) error {
	data := map[string]string{"id": ids.Domain.Format(row.ID), "hostname": row.Hostname}
	return webhooks.Emit(ctx, tx, row.TenantID, s.Now(), webhooks.Event{Type: kind, Data: data})
}
