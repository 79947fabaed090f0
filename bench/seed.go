package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/edge/codes"
	"waypost/internal/edge/projection"
	"waypost/internal/moderation/rescreening"
	"waypost/internal/platform/publisher"
	"waypost/internal/safety/screening"
)

// This file writes straight to Postgres what would take too long through the API.

const (
	seededTenant = "Benchmark"
	// hostname is the shared domain of `waypost up`.
	hostname         = "localhost"
	destinationBytes = 100
)

// scramble maps 0 to 2^24-1 onto itself. load.lua has the same function.
func scramble(n int) int { return n * 3635633 % (1 << 24) }

// code is the seven-character code of the nth seeded link, counting from 1.
func code(n int) string { return fmt.Sprintf("K%06x", scramble(n)) }

func destination(n int) string {
	url := fmt.Sprintf("https://shop.example.com/products/%d?utm_source=poster&utm_campaign=", n)
	return url + strings.Repeat("x", destinationBytes-len(url))
}

// seed brings the seeded links up to a count, in Postgres and in Redis.
func (in *installation) seed(ctx context.Context, links int) error {
	if err := in.copyLinks(ctx, links); err != nil {
		return fmt.Errorf("seed: %w", err)
	}
	_, err := in.refill(ctx)
	return err
}

func (in *installation) copyLinks(ctx context.Context, links int) error {
	var tenantID, domainID [16]byte
	err := in.db.QueryRow(ctx, `SELECT t.id, d.id FROM tenants t, domains d WHERE t.name = $1 AND d.hostname = $2`,
		seededTenant, hostname).Scan(&tenantID, &domainID)
	if err != nil {
		return err
	}
	first, now := in.seeded+1, time.Now()
	ids := make([][16]byte, links-in.seeded)
	for i := range ids {
		ids[i] = uuid.Must(uuid.NewV7())
	}
	_, err = in.db.CopyFrom(ctx, pgx.Identifier{"reservations"},
		[]string{"id", "hostname", "folded", "variant", "code", "any_case"},
		pgx.CopyFromSlice(len(ids), func(i int) ([]any, error) {
			return []any{ids[i], hostname, codes.Fold(code(first + i)), "", code(first + i), false}, nil
		}))
	if err != nil {
		return err
	}
	// Building the search index afterwards is many times quicker than keeping it up.
	var searchIndex string
	if err := in.db.QueryRow(ctx, `
		SELECT coalesce(pg_get_indexdef(to_regclass('links_search')), '')`).Scan(&searchIndex); err != nil {
		return err
	}
	if _, err := in.db.Exec(ctx, `DROP INDEX IF EXISTS links_search`); err != nil {
		return err
	}
	_, err = in.db.CopyFrom(ctx, pgx.Identifier{"links"},
		[]string{
			"id", "tenant_id", "domain_id", "hostname", "code", "any_case", "url", "url_digest", "created_at",
			"updated_at",
		},
		pgx.CopyFromSlice(len(ids), func(i int) ([]any, error) {
			url := destination(first + i)
			return []any{
				ids[i], tenantID, domainID, hostname, code(first + i), false, url, int64(xxhash.Sum64String(url)), now,
				now,
			}, nil
		}))
	if err != nil {
		return err
	}
	if in.searchable {
		if _, err := in.db.Exec(ctx, searchIndex); err != nil {
			return err
		}
	}
	in.seeded = links
	return in.settle(ctx, "links, reservations")
}

// settle does now what Postgres would otherwise do in the middle of a measurement.
func (in *installation) settle(ctx context.Context, tables string) error {
	// Journalling and replaying the seed would take minutes. What is measured afterwards gets both.
	if _, err := in.db.Exec(ctx, "TRUNCATE journal_queue, projection_changes"); err != nil {
		return err
	}
	if _, err := in.db.Exec(ctx, "VACUUM ANALYZE "+tables); err != nil {
		return err
	}
	_, err := in.db.Exec(ctx, "CHECKPOINT")
	return err
}

// refill empties Redis, and returns how long the workers then took to notice and fill it again.
func (in *installation) refill(ctx context.Context) (time.Duration, error) {
	if err := in.redis.FlushAll(ctx).Err(); err != nil {
		return 0, err
	}
	emptied := time.Now()
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for writer := projection.NewWriter(in.redis); ; time.Sleep(50 * time.Millisecond) {
		if incomplete, err := writer.Incomplete(ctx); err != nil || len(incomplete) == 0 {
			return time.Since(emptied), err
		}
	}
}

// queueRoutineJobs queues real work: each job publishes one of the seeded links again.
func (in *installation) queueRoutineJobs(ctx context.Context, count int) error {
	rows, err := in.db.Query(ctx, `SELECT id FROM links LIMIT $1`, count)
	if err != nil {
		return err
	}
	ids, err := pgx.CollectRows(rows, pgx.RowTo[uuid.UUID])
	if err != nil {
		return err
	}
	_, err = in.db.CopyFrom(ctx, pgx.Identifier{"river_job"}, []string{"kind", "queue", "args", "max_attempts"},
		pgx.CopyFromSlice(count, func(i int) ([]any, error) {
			change := publisher.Change{Subject: publisher.Link, ID: ids[i%len(ids)]}
			return []any{change.Kind(), publisher.RoutineQueue, change, 25}, nil
		}))
	if err != nil {
		return err
	}
	return in.settle(ctx, "river_job")
}

func (in *installation) waitingRoutineJobs(ctx context.Context) (count int, err error) {
	err = in.db.QueryRow(ctx, `
		SELECT count(*) FROM river_job WHERE queue = $1 AND state = 'available'`, publisher.RoutineQueue).Scan(&count)
	return count, err
}

// seedDomains gives each of many tenants a domain with a root, a fallback and a certificate, and
// deals a copy of the seeded links out among them by code.
func (in *installation) seedDomains(ctx context.Context) error {
	_, err := in.db.Exec(ctx, `
		CREATE TEMP TABLE branded AS SELECT n, gen_random_uuid() AS id, 'go' || n || '.example' AS hostname
		FROM generate_series(0, $1::int - 1) n;
		CREATE TEMP TABLE dealt AS
		SELECT gen_random_uuid() AS id, b.id AS owner, b.hostname, l.code, l.url, l.url_digest
			FROM links l JOIN branded b ON b.n = ('x' || substr(l.code, 2))::bit(24)::int % $1::int
			WHERE l.code ~ '^K[0-9a-f]{6}$';
		INSERT INTO tenants (id, name, created_at) SELECT id, hostname, now() FROM branded;
		INSERT INTO domains (id, tenant_id, hostname, origin, code_length, root_url, fallback_url, created_at,
			verified_at, checked_at)
			SELECT id, id, hostname, 'https://' || hostname, 7, 'https://shop.example.com/',
				'https://old.example.com/{code}', now(), now(), now() FROM branded;
		INSERT INTO hosts (id, hostname, domain_id) SELECT id, hostname, id FROM branded;
		INSERT INTO reservations (id, hostname, folded, variant, code, any_case)
		SELECT id, hostname, lower(code), '', code, false FROM dealt;
		INSERT INTO links (id, tenant_id, domain_id, hostname, code, any_case, url, url_digest, created_at, updated_at)
			SELECT id, owner, owner, hostname, code, false, url, url_digest, now(), now() FROM dealt`,
		pgx.QueryExecModeSimpleProtocol, manyDomains)
	if err != nil {
		return err
	}
	ca, err := newAuthority()
	certificates := map[string]issued{}
	for n := 0; n < manyDomains && err == nil; n++ {
		certificates[brandedHost(n)], err = ca.issue(brandedHost(n))
	}
	if err != nil {
		return err
	}
	return in.installCertificates(ctx, certificates)
}

// installCertificates reaches Redis with the next refill.
func (in *installation) installCertificates(ctx context.Context, byHostname map[string]issued) error {
	var batch pgx.Batch
	for name, c := range byHostname {
		batch.Queue(`UPDATE hosts SET chain = $2, sealed_key = $3, version = version + 1 WHERE hostname = $1`, name,
			string(c.chain), c.sealedKey)
	}
	return in.db.SendBatch(ctx, &batch).Close()
}

// indexDestinations does for the seeded links what creating them would have.
func (in *installation) indexDestinations(ctx context.Context) error {
	rows, err := in.db.Query(ctx, `SELECT id, url, hashtextextended(url, 0) FROM links WHERE code ~ '^K[0-9a-f]{6}$'`)
	if err != nil {
		return err
	}
	now := time.Now()
	indexed, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) {
		var id [16]byte
		var url string
		var digest int64
		err := row.Scan(&id, &url, &digest)
		return []any{id, 0, digest, url, screening.PlaceKey(url), now, now.Add(screening.LongestRest)}, err
	})
	if err == nil {
		_, err = in.db.CopyFrom(ctx, pgx.Identifier{"destinations"},
			[]string{"subject_id", "hop_of", "digest", "location", "place", "added_at", "due_at"},
			pgx.CopyFromRows(indexed))
	}
	if err != nil {
		return err
	}
	return in.settle(ctx, "destinations")
}

// sweepState returns how many entries the blocklist has, whether any waits for the sweep (1 or 0), and how many links
// are blocked.
func (in *installation) sweepState(ctx context.Context) (entries, unswept, blocked int, err error) {
	err = in.db.QueryRow(ctx, `
		SELECT (SELECT coalesce(max(entries), 0) FROM list_syncs),
			(SELECT count(*) FROM (SELECT FROM unswept_entries LIMIT 1) e),
			(SELECT count(*) FROM links WHERE ever_stopped AND block_reason IS NOT NULL)`).
		Scan(&entries, &unswept, &blocked)
	return entries, unswept, blocked, err
}

// makeDue seeds links to pages of a site, all due for a check, and calls a worker as the next minute would.
func (in *installation) makeDue(ctx context.Context, sites []string) error {
	if err := in.copyLinks(ctx, usualLinks/5); err != nil {
		return err
	}
	if _, err := in.db.Exec(ctx, `
		UPDATE links SET url = ($1::text[])[1 + abs(hashtext(code) % cardinality($1))] || '/' || code`,
		sites); err != nil {
		return err
	}
	if err := in.indexDestinations(ctx); err != nil {
		return err
	}
	_, err := in.db.Exec(ctx, `
		WITH due AS (UPDATE destinations SET due_at = added_at)
		INSERT INTO river_job (kind, queue, args, max_attempts) VALUES ($1, $2, '{}', 1)`,
		rescreening.Job{}.Kind(), rescreening.Queue)
	return err
}

// giveTotals gives the seeded links clicks that fall off as Zipf's law has it, down to one each.
func (in *installation) giveTotals(ctx context.Context) error {
	_, err := in.db.Exec(ctx, `
		INSERT INTO click_totals (link_id, tenant_id, clicks, bot_clicks)
		SELECT id, tenant_id, greatest(1, $1 / row_number() OVER (ORDER BY code)), 0 FROM links`, in.seeded)
	if err != nil {
		return err
	}
	return in.settle(ctx, "click_totals")
}

// databaseBytes returns what each table takes with its indexes, leaving out those that only hold work in hand.
func (in *installation) databaseBytes(ctx context.Context) (byTable map[string]float64, err error) {
	return byTable, in.db.QueryRow(ctx, `
		SELECT jsonb_object_agg(relname, pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relname IN
			('links', 'reservations', 'destinations', 'ledger_transactions', 'ledger_entries')`).Scan(&byTable)
}
