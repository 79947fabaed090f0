package chclicks

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"regexp"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/clickhouse"
)

// Database is Waypost's tables in ClickHouse.
type Database struct {
	client *clickhouse.Client
	// cluster is empty for one server.
	cluster string
}

type (
	statement = clickhouse.Statement
	params    = clickhouse.Params
	row       = clickhouse.Row
)

// errDown is what callers are shown. Its cause is for the log.
var errDown = fault.New(fault.Unavailable,
	"Statistics are unavailable, because ClickHouse cannot be reached. Links go on working, and no click is lost.")

var (
	// A statement reads a tenant's table as FROM @table.
	scopedTable = regexp.MustCompile(`@(\w+)`)
	bareTable   = regexp.MustCompile(`(?i)\b(FROM|JOIN)\s+(clicks|days|months|history)`)
)

// confine is what keeps tenants apart: every statement passes through it, and each table that one reads is cut down to
// the tenant in the context. Work that spans tenants says so with access.AcrossTenants.
func confine(ctx context.Context, s statement) (statement, error) {
	tenant, all, err := access.Reach(ctx)
	switch {
	case err != nil:
		return s, err
	case all:
		s.SQL = scopedTable.ReplaceAllString(s.SQL, `$1`)
		return s, nil
	case bareTable.MatchString(s.SQL) || s.Data != nil:
		return s, fmt.Errorf("a tenant's statement may only read FROM @table: %s", s.SQL)
	}
	s.SQL = scopedTable.ReplaceAllString(s.SQL, `$1 PREWHERE tenant = {tenant:UUID}`)
	s.Params = with(s.Params, params{"tenant": tenant})
	return s, nil
}

func with[M ~map[string]V, V any](base, more M) M {
	both := make(M, len(base)+len(more))
	maps.Copy(both, base)
	maps.Copy(both, more)
	return both
}

func (d *Database) run(ctx context.Context, s statement, out io.Writer) error {
	s, err := confine(ctx, s)
	if err != nil {
		return err
	}
	// That cache takes rows which one statement's PREWHERE or set has dropped for rows that the next cannot match.
	s.Settings = with(s.Settings, map[string]string{"use_query_condition_cache": "0"})
	if err = d.client.Run(ctx, s, out); clickhouse.Unavailable(err) {
		return fmt.Errorf("%w (%w)", errDown, err)
	}
	return err
}

// query calls read for each row.
func (d *Database) query(ctx context.Context, s statement, read func(*row)) error {
	var result bytes.Buffer
	if err := d.run(ctx, s, &result); err != nil {
		return err
	}
	return clickhouse.EachRow(result.Bytes(), read)
}

// column runs a query of one column.
func column[T any](ctx context.Context, d *Database, sql string, p params, read func(*row) T) (all []T, err error) {
	return all, d.query(ctx, statement{SQL: sql, Params: p}, func(r *row) { all = append(all, read(r)) })
}

// write returns once the change is whole, on every shard and a majority of replicas.
func (d *Database) write(ctx context.Context, s statement) error {
	settings := map[string]string{
		"async_insert": "0", "mutations_sync": "2", "alter_sync": "2",
		"insert_deduplication_token": rand.Text(), // Else equal rows would pass for a repeat.
	}
	if d.cluster != "" {
		settings = with(settings, map[string]string{
			"distributed_foreground_insert": "1", "insert_quorum": "auto", "insert_quorum_parallel": "0",
			"select_sequential_consistency": "1",
		})
	}
	s.Settings = with(settings, s.Settings)
	return d.run(ctx, s, io.Discard)
}

// exec runs statements in order, with the same parameters.
func (d *Database) exec(ctx context.Context, p params, statements ...string) error {
	for _, sql := range statements {
		if err := d.write(ctx, statement{SQL: sql, Params: p}); err != nil {
			return err
		}
	}
	return nil
}

// local names the table that holds a shard's rows. On a cluster, the plain name is a Distributed table over those.
func (d *Database) local(table string) string {
	if d.cluster != "" {
		table += "_local"
	}
	return d.client.Database + "." + table
}

func (d *Database) onCluster() string {
	if d.cluster == "" {
		return ""
	}
	return " ON CLUSTER " + d.cluster
}

func (d *Database) alter(table, change string) string {
	return "ALTER TABLE " + d.local(table) + d.onCluster() + " " + change
}
