package projection

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"waypost/internal/edge/codes"
)

// Source turns Postgres rows into records. The workers and a node's replica tier both use it,
// so the two can never disagree about what a row means.
type Source struct {
	DB interface {
		Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	}
}

// Row is an entry and the ID of the row that it came from.
type Row struct {
	Entry
	ID uuid.UUID
}

// Entries drops the IDs.
func Entries(rows []Row) []Entry {
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = row.Entry
	}
	return entries
}

// Subject is the kind of row that a record comes from.
type Subject string

// The values are stored.
const (
	OfLink   Subject = "link"
	OfTenant Subject = "tenant"
	OfHost   Subject = "host"
)

// Rows returns the records of the rows with these IDs.
func (s Source) Rows(ctx context.Context, subject Subject, ids ...uuid.UUID) ([]Row, error) {
	switch subject {
	case OfTenant:
		return s.Tenants(ctx, ids...)
	case OfHost:
		return s.Hosts(ctx, ids...)
	default:
		return s.Links(ctx, ids...)
	}
}

// Links returns the links with these IDs.
func (s Source) Links(ctx context.Context, ids ...uuid.UUID) ([]Row, error) {
	if len(ids) == 1 { // a single ID gets a plan that Postgres keeps
		return s.links(ctx, `WHERE id = $1`, ids[0])
	}
	return s.links(ctx, `WHERE id = ANY($1)`, ids)
}

// LinksAfter returns a page of all links, in ID order.
func (s Source) LinksAfter(ctx context.Context, after uuid.UUID, limit int) ([]Row, error) {
	return s.links(ctx, `WHERE id > $1 ORDER BY id LIMIT $2`, after, limit)
}

// StoppedLinksAfter is LinksAfter for the links that have ever been stopped.
func (s Source) StoppedLinksAfter(ctx context.Context, after uuid.UUID, limit int) ([]Row, error) {
	return s.links(ctx, `WHERE ever_stopped AND id > $1 ORDER BY id LIMIT $2`, after, limit)
}

// Tenants returns the tenants with these IDs.
func (s Source) Tenants(ctx context.Context, ids ...uuid.UUID) ([]Row, error) {
	return s.tenants(ctx, `WHERE id = ANY($1)`, ids)
}

// StoppedTenantsAfter returns a page of the tenants that have ever been suspended, or are deleted.
func (s Source) StoppedTenantsAfter(ctx context.Context, after uuid.UUID, limit int) ([]Row, error) {
	return s.tenants(ctx, `WHERE version > 1 AND id > $1 ORDER BY id LIMIT $2`, after, limit)
}

// TenantsAfter returns a page of all tenants, in ID order.
func (s Source) TenantsAfter(ctx context.Context, after uuid.UUID, limit int) ([]Row, error) {
	return s.tenants(ctx, `WHERE id > $1 ORDER BY id LIMIT $2`, after, limit)
}

// Find returns the rows that hold these keys, and the others of their families.
func (s Source) Find(ctx context.Context, keys ...Key) ([]Row, error) {
	var hostnames, folded, hosts []string
	var tenants []uuid.UUID
	for _, key := range keys {
		if hostname, code, ok := key.Link(); ok {
			hostnames, folded = append(hostnames, hostname), append(folded, code)
		} else if id, ok := key.Tenant(); ok {
			tenants = append(tenants, id)
		} else if hostname, ok := key.Host(); ok {
			hosts = append(hosts, hostname)
		}
	}
	var found, more []Row
	var err error
	if len(hostnames) > 0 {
		found, err = s.links(ctx, `WHERE id = ANY(ARRAY(
			SELECT c.id FROM unnest($1::text[], $2::text[]) k (hostname, folded)
			JOIN projected_codes c ON c.hostname = k.hostname AND c.folded = k.folded))`, hostnames, folded)
	}
	if err == nil && len(tenants) > 0 {
		more, err = s.Tenants(ctx, tenants...)
		found = append(found, more...)
	}
	if err == nil && len(hosts) > 0 {
		more, err = s.hosts(ctx, `WHERE hostname = ANY($1)`, hosts)
		found = append(found, more...)
	}
	return found, err
}

func (s Source) links(ctx context.Context, filter string, args ...any) ([]Row, error) {
	rows, err := s.DB.Query(ctx, `SELECT id, tenant_id, hostname, code, any_case, url, redirect_status, expires_at,
		deactivated, block_reason, block_credit, deleted, epoch, version, plan, starts_at, cap_reached, private,
		CASE WHEN cap_reached THEN 0 ELSE coalesce(click_cap, 0) END, click_key
		FROM projected_links `+filter, args...)
	if err != nil {
		return nil, err
	}
	var (
		id, tenant                     pgtype.UUID
		hostname, code, url            string
		anyCase, deactivated, deleted  bool
		capReached, private            bool
		status, epoch, counter         int
		clickCap                       int64
		expiresAt, startsAt            *time.Time
		blockReason                    *string
		blockCredit, options, clickKey []byte
		found                          []Row
	)
	targets := []any{&id, &tenant, &hostname, &code, &anyCase, &url, &status, &expiresAt,
		&deactivated, &blockReason, &blockCredit, &deleted, &epoch, &counter, &options, &startsAt,
		&capReached, &private, &clickCap, &clickKey}
	_, err = pgx.ForEachRow(rows, targets, func() error {
		record := Record{Version: NewVersion(epoch, counter)}
		switch {
		case blockReason != nil:
			record.State, record.Reason, record.Credit = Blocked, reasonNamed(*blockReason), blockCredit
		case deleted:
			record.State = Deleted
		case deactivated:
			record.State = Deactivated
		default:
			record.Status, record.Location, record.Uncounted = status, []byte(url), codes.IsProbe(code)
			record.ExpiresAt, record.StartsAt = microseconds(expiresAt), microseconds(startsAt)
			record.ClickCap, record.CapReached, record.Private = clickCap, capReached, private
			record.ClickKey = clickKey
		}
		if record.takeRouting(options); record.State == Live && codes.IsTest(code, tenant.Bytes) {
			record.becomeTestPage()
		}
		record.LinkID, record.TenantID = id.Bytes, tenant.Bytes
		found = append(found, Row{Entry{LinkKey(hostname, code, anyCase), record.Encode()}, id.Bytes})
		return nil
	})
	return found, err
}

func microseconds(at *time.Time) int64 {
	if at == nil {
		return 0
	}
	return at.UnixMicro()
}

func (s Source) tenants(ctx context.Context, filter string, args ...any) ([]Row, error) {
	rows, err := s.DB.Query(ctx, `
		SELECT id, suspended, deleted, epoch, version FROM projected_tenants `+filter, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (Row, error) {
		var id uuid.UUID
		var suspended, deleted bool
		var epoch, counter int
		err := row.Scan(&id, &suspended, &deleted, &epoch, &counter)
		record := Record{Version: NewVersion(epoch, counter)}
		if suspended {
			record.State, record.Reason = Blocked, Suspended
		} else if deleted {
			record.State = Deleted
		}
		return Row{Entry{TenantKey(id), record.Encode()}, id}, err
	})
}
