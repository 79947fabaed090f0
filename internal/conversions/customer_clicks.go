package conversions

import (
	"context"
	"encoding/binary"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/clickid"
	"waypost/internal/edge/routing"
	"waypost/internal/platform/store"
)

const (
	// Queue is for the jobs of this package.
	Queue = "conversions"
	// maxClicksNamed are the first and the latest, which the script keeps.
	maxClicksNamed = 2
	// maxScriptLeads bounds what a stranger can make up with one click.
	maxScriptLeads = 10
	// lookFor is as long as a node keeps a click that it cannot ship.
	lookFor = 7 * 24 * time.Hour
)

// traitsOf returns a click's values after its link, as they are stored.
func traitsOf(click *clicks.Row) string {
	values := click.Values()
	return strings.Join(values[rollup.Link+1:], "\t")
}

func utmIn(traits string) routing.UTM {
	values := strings.SplitN(traits, "\t", int(rollup.UTMSource))
	return clicks.SplitUTM(values[len(values)-1])
}

// openClicks returns those of the IDs that are the tenant's own.
func openClicks(ctx context.Context, db store.DB, tenant uuid.UUID, ids string) (opened []clickid.Click, err error) {
	if ids == "" || len(ids)%clickid.Length != 0 || len(ids) > maxClicksNamed*clickid.Length {
		return nil, nil
	}
	var key []byte // The view projected_links gives nodes the same.
	err = db.QueryRow(ctx, `SELECT sha256(click_secret || uuid_send($1)) FROM installation`, tenant).Scan(&key)
	for ; ids != "" && err == nil; ids = ids[clickid.Length:] {
		if click, ok := clickid.Open(key, ids[:clickid.Length]); ok {
			opened = append(opened, click)
		}
	}
	return opened, err
}

// meet returns a report's customer, if it names one, with its clicks tied to them. others become that customer too.
func (s *Service) meet(
	ctx context.Context, tx *store.Tx, tenant uuid.UUID, r Report, others []uuid.UUID,
) (customer *uuid.UUID, err error) {
	if r.CustomerID == "" {
		return customer, nil
	}
	opened, err := openClicks(ctx, tx, tenant, r.ClickID)
	if err == nil && r.Source == FromScript {
		err = admitStranger(ctx, tx, opened)
	}
	if err != nil {
		return nil, err
	}
	id, err := s.customerNamed(ctx, tx, tenant, r.CustomerID)
	for i := 0; i < len(r.OtherNames) && err == nil; i++ {
		var other uuid.UUID
		other, err = s.customerNamed(ctx, tx, tenant, r.OtherNames[i])
		// A name that is someone else's already stays theirs.
		if other == customerKey(tenant, r.OtherNames[i]) {
			others = append(others, other)
		}
	}
	for _, other := range others {
		if other != id {
			merge(ctx, tx, other, id)
		}
	}
	for i := 0; i < len(opened) && err == nil; i++ {
		err = s.tie(ctx, tx, tenant, id, opened[i])
	}
	return &id, err
}

func admitStranger(ctx context.Context, tx *store.Tx, opened []clickid.Click) error {
	if len(opened) == 0 {
		return fault.At("clickId", fault.InvalidInput,
			"A lead from a browser needs the ID of one of this workspace's clicks.")
	}
	for _, click := range opened {
		var tied int
		err := tx.QueryRow(ctx, `
			SELECT count(*) FROM customer_clicks k LEFT JOIN conversions c
				ON c.customer_id = k.customer_id AND c.source = $3 AND c.at >= k.at - interval '1 minute'
			WHERE k.link_id = $1 AND k.at = $2`, click.Link, click.At, FromScript).Scan(&tied)
		if err != nil {
			return err
		} else if tied >= maxScriptLeads {
			return fault.At("clickId", fault.QuotaExceeded, "A browser can report %d leads for one click.",
				maxScriptLeads)
		}
	}
	return nil
}

// tie keeps what the ID and the link's history say of a click. A job adds the rest, once the click has been shipped.
func (s *Service) tie(ctx context.Context, tx *store.Tx, tenant, customer uuid.UUID, click clickid.Click) error {
	sent, err := clicks.SentOn(ctx, tx, clicks.PastVisit{Link: click.Link, At: click.At, Variant: click.Variant})
	if err != nil {
		return err
	}
	known := &clicks.Row{
		Variant: click.Variant, Scanned: click.Scanned, Country: strings.TrimRight(string(click.Country[:]), "\x00"),
		UTM: clicks.JoinUTM(sent[0]),
	}
	id := uuid.NewSHA1(customer, binary.AppendVarint(click.Link[:], click.At.UnixMicro()))
	added, err := tx.Exec(ctx, `
		INSERT INTO customer_clicks (id, tenant_id, customer_id, link_id, at, traits) SELECT $1, $2, $3, $4, $5, $6
		WHERE NOT EXISTS (SELECT FROM customer_clicks WHERE customer_id = $3 AND link_id = $4 AND at = $5)
		ON CONFLICT DO NOTHING`, id, tenant, customer, click.Link, click.At, traitsOf(known))
	if err != nil || added.RowsAffected() == 0 || s.BehindCDN {
		return err
	}
	return tx.Enqueue(ctx, DescribeJob{TenantID: tenant, LinkID: click.Link, At: click.At})
}

// DescribeJob copies a click's place, device and referrer, which are too long for its ID.
type DescribeJob struct {
	TenantID uuid.UUID `json:"tenantId"`
	LinkID   uuid.UUID `json:"linkId"`
	At       time.Time `json:"at"`
}

// Kind implements river.JobArgs.
func (DescribeJob) Kind() string { return "describe_click" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (DescribeJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: Queue} }

// Describe returns how soon to look again, if the click may yet arrive.
func (s *Service) Describe(ctx context.Context, job DescribeJob) (again time.Duration, err error) {
	ctx = access.InTenant(ctx, job.TenantID)
	found, err := s.Clicks.List(ctx, clicks.Query{
		Scope: clicks.Scope{Tenant: job.TenantID, Link: job.LinkID}, From: job.At, To: job.At.Add(time.Microsecond),
	}, clicks.Listing{Order: clicks.NewestFirst, Limit: 1, PeopleOnly: true})
	if age := s.Now().Sub(job.At); err == nil && len(found) == 0 && age < lookFor {
		return min(max(age/2, time.Second), time.Hour), nil
	} else if len(found) == 0 {
		return 0, err
	}
	return 0, s.inTurn(ctx, job.TenantID, func(tx *store.Tx) error {
		customers, err := store.Column[uuid.UUID](ctx, tx, `
			UPDATE customer_clicks SET traits = $3 WHERE link_id = $1 AND at = $2 RETURNING customer_id`,
			job.LinkID, job.At, traitsOf(&found[0]))
		credit(ctx, tx, customers...)
		return err
	})
}
