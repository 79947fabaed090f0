package conversions

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// Window is how long after a click a lead or a sale can be credited to it.
const Window = 90 * 24 * time.Hour

// A click up to a minute after an event counts if no other does, since the two were timed by different clocks.
const creditClicksSQL = `
	WITH chosen AS (
		SELECT c.id, k.link_id, k.at, k.traits, k.link_id IS NOT NULL
			AND row_number() OVER (PARTITION BY c.customer_id, k.link_id, k.at ORDER BY c.at, c.id) = 1 AS converts
		FROM conversions c LEFT JOIN LATERAL (
			SELECT link_id, at, traits FROM customer_clicks k
			WHERE k.customer_id = c.customer_id AND k.at BETWEEN c.at - $2::interval AND c.at + interval '1 minute'
			ORDER BY k.at > c.at, CASE WHEN (SELECT first_click FROM conversion_settings) THEN k.at END, k.at DESC,
				link_id
			LIMIT 1
		) k ON true WHERE c.customer_id = ANY($1) AND c.kind <> 'refund'
	)
	UPDATE conversions c SET link_id = k.link_id, clicked_at = k.at, traits = k.traits, converts = k.converts
	FROM chosen k WHERE c.id = k.id AND c.customer_id = ANY($1)
		AND (c.link_id, c.clicked_at, c.traits, c.converts) IS DISTINCT FROM (k.link_id, k.at, k.traits, k.converts)`

// A click converts once, even where several customers name it.
const shareClicksSQL = `
	WITH chosen AS (
		SELECT c.id, row_number() OVER (PARTITION BY c.link_id, c.clicked_at ORDER BY c.at, c.id) = 1 AS converts
		FROM (SELECT DISTINCT link_id, at FROM customer_clicks WHERE customer_id = ANY($1)) k
		JOIN conversions c ON c.link_id = k.link_id AND c.clicked_at = k.at AND c.kind <> 'refund'
	)
	UPDATE conversions c SET converts = k.converts FROM chosen k WHERE c.id = k.id AND c.converts <> k.converts`

// followSalesSQL needs a condition on the sales, s, that refunds name.
const followSalesSQL = `
	UPDATE conversions r SET customer_id = s.customer_id, link_id = s.link_id, clicked_at = s.clicked_at,
		traits = s.traits
	FROM conversions s WHERE r.sale_id = s.id AND s.kind = 'sale'
		AND (r.customer_id, r.link_id, r.clicked_at, r.traits)
			IS DISTINCT FROM (s.customer_id, s.link_id, s.clicked_at, s.traits) AND `

// A refund that names no sale is of the nearest one before it, in its currency and large enough, if there is one.
const guessSalesSQL = `
	WITH chosen AS (
		SELECT r.id, s.link_id, s.clicked_at, s.traits FROM conversions r LEFT JOIN LATERAL (
			SELECT link_id, clicked_at, traits FROM conversions s
			WHERE s.customer_id = r.customer_id AND s.kind = 'sale' AND s.currency = r.currency
			ORDER BY s.at > r.at, s.amount < r.amount, abs(extract(epoch FROM s.at - r.at)), s.id LIMIT 1
		) s ON true WHERE r.customer_id = ANY($1) AND r.kind = 'refund' AND r.sale_id IS NULL
	)
	UPDATE conversions r SET link_id = s.link_id, clicked_at = s.clicked_at, traits = s.traits
	FROM chosen s WHERE r.id = s.id AND r.customer_id = ANY($1)
		AND (r.link_id, r.clicked_at, r.traits) IS DISTINCT FROM (s.link_id, s.clicked_at, s.traits)`

// credit works out afresh which click each of the customers' events goes to, so their order of arrival cannot matter.
func credit(ctx context.Context, tx *store.Tx, customers ...uuid.UUID) {
	tx.Queue(ctx, creditClicksSQL, customers, Window)
	tx.Queue(ctx, shareClicksSQL, customers)
	tx.Queue(ctx, followSalesSQL+`s.customer_id = ANY($1)`, customers)
	tx.Queue(ctx, guessSalesSQL, customers)
}

// RecreditJob brings past events in line with a new choice of first or last click.
type RecreditJob struct {
	TenantID uuid.UUID `json:"tenantId"`
}

// Kind implements river.JobArgs.
func (RecreditJob) Kind() string { return "recredit" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (RecreditJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: Queue} }

// Recredit is safe to repeat. New events go on being taken between its steps.
func (s *Service) Recredit(ctx context.Context, job RecreditJob) error {
	const chunk = 200
	ctx = access.InTenant(ctx, job.TenantID)
	customers, err := store.Column[uuid.UUID](ctx, s.Store, `
		SELECT customer_id FROM customer_clicks GROUP BY 1 HAVING count(*) > 1`)
	for ; len(customers) > 0 && err == nil; customers = customers[min(chunk, len(customers)):] {
		err = s.inTurn(ctx, job.TenantID, func(tx *store.Tx) error {
			credit(ctx, tx, customers[:min(chunk, len(customers))]...)
			return nil
		})
	}
	return err
}
