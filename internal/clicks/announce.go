package clicks

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/core/ids"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

// linksPerEvent bounds a payload.
const linksPerEvent = 100

// announced is what one flush added to a link.
type announced struct {
	ID         string  `json:"id"`
	ExternalID *string `json:"externalId"`
	ShortKey   string  `json:"shortKey"`
	ShortURL   string  `json:"shortUrl"`
	Clicks     int64   `json:"clicks"`
	BotClicks  int64   `json:"botClicks"`
}

// announce runs in the transaction that adds the batches to the totals, so a link's events sum to what was added.
func announce(ctx context.Context, tx *store.Tx, tenants []uuid.UUID, batches []int64, now time.Time) error {
	rows, _ := tx.Query(ctx, webhooks.SubscribersSQL, tenants, webhooks.ClicksCounted)
	subscribers, err := pgx.CollectRows(rows, pgx.RowTo[uuid.UUID])
	for i := 0; i < len(subscribers) && err == nil; i++ {
		err = announceTo(ctx, tx, subscribers[i], batches, now)
	}
	return err
}

// announceTo leaves out the clicks that are sent again after a restore, of which the tenant has heard already.
func announceTo(ctx context.Context, tx *store.Tx, tenant uuid.UUID, batches []int64, now time.Time) error {
	rows, _ := tx.Query(ctx, `
		SELECT l.id, l.external_id, l.code, d.origin, c.people, c.bots FROM (
			SELECT link_id, sum(people), sum(bots) FROM `+uncountedSQL(`id = ANY($2)`)+`
			WHERE tenant_id = $1 AND at > (SELECT clicks_announced_until FROM installation)
			GROUP BY link_id
		) c (link_id, people, bots) JOIN links l ON l.id = c.link_id JOIN domains d ON d.id = l.domain_id
		WHERE l.tenant_id = $1 ORDER BY l.id`, tenant, batches)
	links, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (link announced, err error) {
		var id uuid.UUID
		var origin string
		err = row.Scan(&id, &link.ExternalID, &link.ShortKey, &origin, &link.Clicks, &link.BotClicks)
		link.ID, link.ShortURL = ids.Link.Format(id), origin+codes.Path(link.ShortKey)
		return link, err
	})
	if err != nil {
		return err
	}
	var events []webhooks.Event
	for some := range slices.Chunk(links, linksPerEvent) {
		events = append(events, webhooks.Event{Type: webhooks.ClicksCounted, Data: map[string]any{"links": some}})
	}
	return webhooks.Queue(ctx, tx, tenant, now, events...)
}
