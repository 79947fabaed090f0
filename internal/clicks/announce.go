package clicks

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/ids"
	"waypost/internal/webhooks"
)

// linksPerEvent bounds a payload.
const linksPerEvent = 100

// announced is what one flush added to a link.
type announced struct {
	ID        string `json:"id"`
	ShortKey  string `json:"shortKey"`
	ShortURL  string `json:"shortUrl"`
	Clicks    int64  `json:"clicks"`
	BotClicks int64  `json:"botClicks"`
}

// announce runs in the transaction that adds to the totals, so a link's events sum to what was added.
func announce(ctx context.Context, tx pgx.Tx, added *roller, now time.Time) error {
	owned := map[uuid.UUID]map[uuid.UUID]Counts{}
	for i, link := range added.links {
		tenant := added.homes[link].tenant
		if owned[tenant] == nil {
			owned[tenant] = map[uuid.UUID]Counts{}
		}
		owned[tenant][link] = Counts{Clicks: added.clicks[i], BotClicks: added.botClicks[i]}
	}
	rows, _ := tx.Query(ctx, webhooks.SubscribersSQL, slices.Collect(maps.Keys(owned)), webhooks.ClicksCounted)
	subscribers, err := pgx.CollectRows(rows, pgx.RowTo[uuid.UUID])
	for i := 0; i < len(subscribers) && err == nil; i++ {
		err = announceTo(ctx, tx, subscribers[i], owned[subscribers[i]], now)
	}
	return err
}

func announceTo(ctx context.Context, tx pgx.Tx, tenant uuid.UUID, counts map[uuid.UUID]Counts, now time.Time) error {
	rows, _ := tx.Query(ctx, `
		SELECT l.id, l.code, d.origin FROM links l JOIN domains d ON d.id = l.domain_id WHERE l.id = ANY($1) AND l.tenant_id = $2 ORDER BY l.id`,
		slices.Collect(maps.Keys(counts)), tenant)
	links, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (announced, error) {
		var id uuid.UUID
		var code, origin string
		err := row.Scan(&id, &code, &origin)
		return announced{ids.Link.Format(id), code, origin + "/" + url.PathEscape(code), counts[id].Clicks, counts[id].BotClicks}, err
	})
	if err != nil {
		return err
	}
	var events []webhooks.Event
	for some := range slices.Chunk(links, linksPerEvent) {
		events = append(events, webhooks.Event{Type: webhooks.ClicksCounted, Data: map[string]any{"links": some}})
	}
	return webhooks.Emit(ctx, writer{tx}, tenant, now, events...)
}

// writer makes a store.Writer of this package's kind of transaction.
type writer struct{ tx pgx.Tx }

func (w writer) Write(ctx context.Context, statement string, args ...any) error {
	_, err := w.tx.Exec(ctx, statement, args...)
	return err
}
