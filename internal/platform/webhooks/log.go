package webhooks

import (
	"context"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

var sendsByHand = ratelimit.Rule{Name: "webhook tests and resends", Count: 60, Burst: 30, Period: time.Minute}

// Status is how far a delivery has come.
type Status string

// Every status.
const (
	Pending   Status = "pending"
	Delivered Status = "delivered"
	Failed    Status = "failed"
)

var statusConditions = map[Status]string{
	Pending: `due_at IS NOT NULL`, Delivered: `due_at IS NULL AND succeeded`,
	Failed: `due_at IS NULL AND NOT succeeded`,
}

// Delivery is one event for one endpoint, and its last attempt.
type Delivery struct {
	ID                         uuid.UUID
	Type                       Type
	Payload                    string
	Status                     Status
	CreatedAt                  time.Time
	DueAt, AttemptedAt         *time.Time
	Attempts                   int
	DurationMS, ResponseStatus *int
	ResponseBody, Problem      *string
}

const deliveryColumns = `id, type, payload,
	CASE WHEN due_at IS NOT NULL THEN 'pending' WHEN succeeded THEN 'delivered' ELSE 'failed' END,
	created_at, due_at, attempted_at, attempts, duration_ms, response_status, response_body, problem`

var errNoDelivery = fault.At("id", fault.NotFound, "There is no such delivery.")

// Deliveries returns a page of an endpoint's log, newest first. An empty status means any.
func (s *Service) Deliveries(
	ctx context.Context, endpoint uuid.UUID, status Status, request paging.Request,
) (page paging.Page[Delivery], err error) {
	if _, err := s.Get(ctx, endpoint); err != nil {
		return page, err
	}
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	conditions := []*sql.Predicate{sql.EQ("endpoint_id", endpoint)}
	if condition, narrowed := statusConditions[status]; narrowed {
		conditions = append(conditions, sql.ExprP(condition))
	}
	query, args := window.Query("webhook_deliveries", []string{deliveryColumns}, conditions...)
	found, err := store.Rows[Delivery](ctx, s.Store, query, args...)
	return paging.Cut(window, found), err
}

// SendTest sends a test event at once, also to an endpoint that is disabled. It is logged, and never retried.
func (s *Service) SendTest(ctx context.Context, endpoint uuid.UUID) (Delivery, error) {
	to, err := s.targetByHand(ctx, `id = $3`, endpoint)
	if store.NoRows(err) {
		return Delivery{}, errNoEndpoint
	} else if err != nil {
		return Delivery{}, err
	}
	id, now := uuid.New(), s.Now()
	payload, err := Event{Type: Test, Data: map[string]string{"webhookId": ids.Webhook.Format(endpoint)}}.payload(now)
	if err == nil {
		_, err = s.Store.Exec(ctx, `
			INSERT INTO webhook_deliveries (id, endpoint_id, type, payload, created_at) VALUES ($1, $2, $3, $4, $5)`,
			id, endpoint, Test, payload, now)
	}
	if err != nil {
		return Delivery{}, err
	}
	return s.sendByHand(ctx, to, id, payload)
}

// Resend sends a delivery again at once, under the same ID. A failure leaves its status and retries as they were.
func (s *Service) Resend(ctx context.Context, delivery uuid.UUID) (Delivery, error) {
	to, err := s.targetByHand(ctx, `id = (SELECT endpoint_id FROM webhook_deliveries WHERE id = $3)`, delivery)
	var payload string
	if err == nil {
		err = s.Store.QueryRow(ctx, `SELECT payload FROM webhook_deliveries WHERE id = $1`, delivery).
			Scan(&payload)
	}
	if store.NoRows(err) {
		return Delivery{}, errNoDelivery
	} else if err != nil {
		return Delivery{}, err
	}
	return s.sendByHand(ctx, to, delivery, payload)
}

func (s *Service) targetByHand(ctx context.Context, condition string, id uuid.UUID) (target, error) {
	caller, err := access.Require(ctx, access.WebhooksWrite)
	if err == nil {
		err = s.Limits.Take(ctx, sendsByHand, caller.TenantID.String())
	}
	if err != nil {
		return target{}, err
	}
	to, err := s.findTarget(ctx, `tenant_id = $2 AND `+condition, caller.TenantID, id)
	switch {
	case err != nil:
	case !to.live:
		err = fault.New(fault.Unavailable,
			"This service was restored from a backup, and sends nothing until its operator declares it the live one.")
	case to.held:
		err = fault.New(fault.Unavailable,
			"This webhook came back from a backup, and gets nothing until it is confirmed that it is still wanted.")
	}
	return to, err
}

// sendByHand never counts against the endpoint, but its success shows that the endpoint is alive.
func (s *Service) sendByHand(ctx context.Context, to target, delivery uuid.UUID, payload string) (Delivery, error) {
	ctx = context.WithoutCancel(ctx) // The log must not depend on whether the caller waits.
	made := s.send(ctx, to, delivery, payload)
	rows, _ := s.Store.Query(ctx, `
		WITH alive AS (UPDATE webhook_endpoints SET failing_since = NULL WHERE id = $8 AND $2)
		UPDATE webhook_deliveries SET `+attemptColumns+
		`, due_at = CASE WHEN NOT $2 THEN due_at END WHERE id = $1 RETURNING `+deliveryColumns,
		append(made.columns(delivery), to.id)...)
	after, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Delivery])
	if store.NoRows(err) {
		return after, errNoDelivery
	}
	return after, err
}
