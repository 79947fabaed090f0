package conversions

import (
	"cmp"
	"context"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/fair"
	"waypost/internal/platform/store"
)

// Customer is someone whom a tenant has reported, with all of their events, credited or not.
type Customer struct {
	ID         uuid.UUID
	CustomerID string
	CreatedAt  time.Time
	OtherNames []string
	Leads      int64
	Sales      int64
	Revenue    []wallet.Money
}

var customerColumns = []string{
	"id", "name", "created_at",
	"ARRAY(SELECT name FROM customers o WHERE o.same_as = customers.id ORDER BY 1 LIMIT 20)",
	"(SELECT count(*) FROM conversions WHERE customer_id = customers.id AND kind = 'lead')",
	"(SELECT count(*) FROM conversions WHERE customer_id = customers.id AND kind = 'sale')",
	`(SELECT jsonb_agg(sums ORDER BY currency) FROM (
		SELECT currency, sum(CASE kind WHEN 'refund' THEN -amount ELSE amount END) AS amount FROM conversions
		WHERE customer_id = customers.id AND kind <> 'lead' GROUP BY 1) sums)`,
}

// listings keeps one tenant's searches and exports from taking every connection.
var listings = &fair.Pool{Name: "lists of customers", Size: 4, Share: 2, Queue: 64}

var errNoCustomer = fault.At("id", fault.NotFound, "There is no such customer.")

// customerNamed returns whom a name stands for, making them if it is new.
func (s *Service) customerNamed(ctx context.Context, tx *store.Tx, tenant uuid.UUID, name string) (uuid.UUID, error) {
	id := customerKey(tenant, name)
	tx.Queue(ctx, `
		INSERT INTO customers (id, tenant_id, name, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		id, tenant, name, s.Now())
	err := tx.QueryRow(ctx, `SELECT coalesce(same_as, id) FROM customers WHERE id = $1`, id).Scan(&id)
	return id, err
}

// merge leaves one customer as no more than another name for a second.
func merge(ctx context.Context, tx *store.Tx, from, into uuid.UUID) {
	tx.Queue(ctx, `UPDATE customers SET same_as = $2 WHERE id = $1 OR same_as = $1`, from, into)
	tx.Queue(ctx, `UPDATE customer_clicks SET customer_id = $2 WHERE customer_id = $1`, from, into)
	tx.Queue(ctx, `UPDATE conversions SET customer_id = $2 WHERE customer_id = $1`, from, into)
}

// Customers returns a page of the caller's, newest first. search is a part of any of their names.
func (s *Service) Customers(
	ctx context.Context, search string, request paging.Request,
) (page paging.Page[Customer], err error) {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	if err != nil {
		return page, err
	}
	window, err := request.Window(false)
	if err = cmp.Or(err, fault.CheckText("search", search, maxNameChars)); err != nil {
		return page, err
	}
	conditions := []*sql.Predicate{sql.EQ("tenant_id", caller.TenantID), sql.IsNull("same_as")}
	if search = strings.TrimSpace(search); search != "" {
		conditions = append(conditions, sql.P(func(b *sql.Builder) {
			b.WriteString("id IN (SELECT coalesce(same_as, id) FROM customers WHERE strpos(lower(name), lower(").
				Arg(search).WriteString(")) > 0)")
		}))
	}
	query, args := window.Query("customers", customerColumns, conditions...)
	err = listings.Do(ctx, caller.TenantID.String(), func() error {
		found, err := store.Rows[Customer](ctx, s.Store, query, args...)
		page = paging.Cut(window, found)
		return err
	})
	return page, err
}

// Customer returns one of the caller's.
func (s *Service) Customer(ctx context.Context, id uuid.UUID) (Customer, error) {
	if _, err := access.Require(ctx, access.AnalyticsRead); err != nil {
		return Customer{}, err
	}
	found, err := store.Rows[Customer](ctx, s.Store, `
		SELECT `+strings.Join(customerColumns, ", ")+` FROM customers WHERE id = $1 AND same_as IS NULL`, id)
	if len(found) == 0 {
		return Customer{}, cmp.Or(err, error(errNoCustomer))
	}
	return found[0], nil
}

// EventsOf returns a page of the events of a customer whom the caller has read, newest first.
func (s *Service) EventsOf(
	ctx context.Context, customer uuid.UUID, request paging.Request,
) (page paging.Page[Conversion], err error) {
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	query, args := window.QueryBy("at", "conversions", conversionColumns, sql.EQ("customer_id", customer))
	found, err := store.Rows[Conversion](ctx, s.Store, query, args...)
	shown := make([]*Conversion, len(found))
	for i := range found {
		shown[i] = &found[i]
	}
	return paging.Cut(window, found), cmp.Or(err, s.nameLinks(ctx, shown...))
}

// EraseCustomer forgets who someone is. Their events stay in the figures, with nothing that names them.
func (s *Service) EraseCustomer(ctx context.Context, id uuid.UUID) error {
	caller, err := access.Require(ctx, access.ConversionsWrite)
	if err != nil {
		return err
	}
	ctx = access.Hiding(ctx, nil)
	return s.inTurn(ctx, caller.TenantID, func(tx *store.Tx) error {
		names, err := store.Column[string](ctx, tx, `
			DELETE FROM customers WHERE id = $1 AND same_as IS NULL OR same_as = $1 RETURNING name`, id)
		if len(names) == 0 {
			return cmp.Or(err, error(errNoCustomer))
		}
		tx.Queue(ctx, `DELETE FROM customer_clicks WHERE customer_id = $1`, id)
		tx.Queue(ctx, `UPDATE conversions SET customer_id = NULL, event_id = '' WHERE customer_id = $1`, id)
		tx.Queue(ctx, `
			DELETE FROM webhook_deliveries WHERE endpoint_id IN (SELECT id FROM webhook_endpoints)
				AND CASE WHEN type = ANY($1) THEN payload::jsonb #>> '{data,customerId}' = ANY($2) END`,
			[]string{string(announced[Lead]), string(announced[Sale]), string(announced[Refund])}, names)
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.CustomerErase})
	})
}
