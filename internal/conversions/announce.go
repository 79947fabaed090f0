package conversions

import (
	"context"

	"github.com/google/uuid"

	"waypost/internal/platform/eventlog"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

var announced = map[Kind]webhooks.Type{
	Lead: webhooks.LeadCreated, Sale: webhooks.SaleCreated, Refund: webhooks.RefundCreated,
}

// announce logs only the ID and the type, so that erasing a customer leaves nothing of them among the events.
func (s *Service) announce(ctx context.Context, tx *store.Tx, tenant uuid.UUID, c Conversion) error {
	eventlog.Append(ctx, tx, tenant, s.Now(), eventlog.Conversion, append(c.ID[:], announced[c.Kind]...))
	return webhooks.Queue(ctx, tx, tenant, s.Now(), webhooks.Event{
		Type: announced[c.Kind], ID: c.ID, Key: c.ID.String(), Data: c.Public(),
	})
}

// Events returns the logged conversions of the tenant in the context, as they now stand.
func (s *Service) Events(ctx context.Context, logged []uuid.UUID) (map[uuid.UUID]eventlog.Event[any], error) {
	found, err := findConversions(ctx, s.Store, `id = ANY($1)`, logged)
	events := map[uuid.UUID]eventlog.Event[any]{}
	for _, c := range found {
		p := c.Public()
		events[c.ID] = eventlog.Event[any]{ID: p.ID, Type: string(announced[c.Kind]), Timestamp: p.OccurredAt, Data: p}
	}
	return events, err
}
