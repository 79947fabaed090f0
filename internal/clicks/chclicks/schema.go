package chclicks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"waypost/internal/clicks"
)

// textColumns are in the order of appendRow.
var textColumns = []string{"place", "client", "referrer", "user_agent", "utm"}

// clickColumns are what a load carries. period is clicks.PeriodOf, and month the start of the tenant's month.
var clickColumns = func() []string {
	columns := []string{
		"load UInt64", "tenant UUID", "link UUID", "at DateTime64(6, 'UTC')", "visitor UInt64", "domain UUID",
		"period DateTime('UTC')", "month DateTime('UTC')", "class UInt8", "tiebreak UInt32",
	}
	for _, name := range textColumns {
		columns = append(columns, name+" LowCardinality(String)")
	}
	return columns
}()

const (
	rolledColumns = `, people UInt64, robots UInt64, last_at DateTime64(6, 'UTC'), keys Array(String),
		counts Array(UInt64), visitors Array(UInt32)`
	// talliedBy are the columns of a tally beside its key.
	talliedBy    = `tenant, domain, month, period, `
	tallyColumns = `
		tenant UUID, domain UUID, month DateTime('UTC'), period DateTime('UTC'), key String,
		clicks SimpleAggregateFunction(sum, UInt64), bots SimpleAggregateFunction(sum, UInt64),
		first SimpleAggregateFunction(min, DateTime64(6, 'UTC')), last SimpleAggregateFunction(max, DateTime64(6,
			'UTC')),
		lowest SimpleAggregateFunction(min, UInt32), load SimpleAggregateFunction(max, UInt64)`
	tallyOrder = ` ORDER BY (tenant, key, month, period, domain)`
	byLoad     = `, INDEX by_load load TYPE minmax`

	// Merging raw clicks saves a reader little. Merging tallies adds them up, and so saves much: a day
	// or month that has gone quiet becomes one part.
	seldomMerged = `merge_selector_base = 10, `
	oftenMerged  = `index_granularity = 2048, merge_selector_base = 3, min_age_to_force_merge_seconds = 60,
		min_age_to_force_merge_on_partition_only = 1, `
	// A load is acknowledged only once it is on the disk.
	tableSettings = `fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1,
		non_replicated_deduplication_window = 100, materialize_ttl_recalculate_only = 1`
)

// table is a table on one server, or one on each shard with a Distributed table before them.
type table struct{ name, columns, engine, layout, shardBy string }

func tablesFor(r clicks.Retention) []table {
	ttl, loaded := expiries(r), strings.Join(clickColumns, ", ")
	tallies := func(name, partition, expiry string) table {
		return table{
			name, tallyColumns + byLoad, "AggregatingMergeTree()",
			"PARTITION BY " + partition + tallyOrder + expiry + " SETTINGS " + oftenMerged + tableSettings,
			"rand()",
		}
	}
	packed := strings.NewReplacer(
		"'UTC'), visitor UInt64", "'UTC') CODEC(Delta, LZ4), visitor UInt64",
		"load UInt64", "load UInt64 CODEC(Delta, LZ4)")
	rows := func(name string) table {
		return table{
			name, packed.Replace(loaded) + rolledColumns + byLoad + `, INDEX by_size people + robots TYPE minmax`,
			"MergeTree()", "PARTITION BY toDate(period) ORDER BY (tenant, link, period, at) SETTINGS " + seldomMerged +
				tableSettings,
			"cityHash64(link)",
		}
	}
	history := func(name string) table {
		return table{
			name, historyColumns, "MergeTree()",
			"PARTITION BY " + historyMonthSQL + " ORDER BY (tenant, kind, scope, starts_at) SETTINGS " + tableSettings,
			"cityHash64(scope)",
		}
	}
	return []table{
		{"intake", loaded, "Null", "", "cityHash64(link)"},
		{"tallied", tallyColumns, "Null", "", ""},
		rows("clicks"),
		rows("clicks_anew"),
		tallies("days", "toDate(period)", " TTL "+ttl["days"]),
		tallies("months", "toStartOfMonth(period)", " TTL "+ttl["months"]),
		tallies("days_anew", "toDate(period)", ""),
		tallies("months_anew", "toStartOfMonth(period)", ""),
		history("history"),
		history("history_anew"),
		{"exchanges", "target String, starts_at DateTime('UTC')", "MergeTree()", "ORDER BY target SETTINGS " +
			tableSettings, "0"},
		{
			"owners", "installation UUID, history UUID, load UInt64, number UInt64", "ReplacingMergeTree(number)",
			"ORDER BY (installation, history) SETTINGS " + tableSettings, "cityHash64(installation)",
		},
	}
}

// expiries are the tallies' TTLs. Each is later than the last query that relies on the rows.
func expiries(r clicks.Retention) map[string]string {
	return map[string]string{
		"days":   fmt.Sprintf(`toStartOfMonth(period) + INTERVAL %d MONTH`, min(r.DailyMonths, maxMonths)+3),
		"months": fmt.Sprintf(`toStartOfMonth(period) + INTERVAL %d MONTH`, min(12*r.MonthlyYears, maxMonths)+3),
	}
}

// maxMonths keeps an expiry within the years that ClickHouse can hold.
const maxMonths = 600

// asDays selects rows of `days` from tallies. What only some keys need is zero for the others, and takes no space.
func asDays(tallies string) string {
	return fmt.Sprintf(`
		SELECT tenant, domain, month, period, key, clicks, bots, if(ascii(key) = %[1]d, t.first, %[2]s) AS first,
			if(ascii(key) = %[1]d, t.last, %[2]s) AS last, if(ascii(key) = %[3]d, t.lowest, 0) AS lowest, newest AS load
		FROM (%[4]s) t WHERE clicks > 0 OR ascii(key) = %[1]d`, slotKey, `toDateTime64(0, 6, 'UTC')`, registerKey,
		tallies)
}

// asMonths selects rows of `months` from those of `days`. Slots keep their period, so that a plan needs no other table.
func asMonths(from string) string {
	return fmt.Sprintf(`
		SELECT tenant, domain, month, if(ascii(key) = %d, d.period, toDateTime(toStartOfMonth(d.period),
			'UTC')) AS period,
			key, clicks, bots, first, last, lowest, load
		FROM (SELECT * FROM %s) d`, slotKey, from)
}

// unseen selects the rows of a load whose partitions in a table do not have it yet. A load reaches each partition as
// one part, which is whole or absent, and loads come in order. So however late an attempt is, it adds what is missing
// and no more.
func (d *Database) unseen(source, target, partition string) string {
	return fmt.Sprintf(`%[1]s WHERE %[3]s(period) NOT IN (
		SELECT %[3]s(period) FROM %[2]s
		WHERE %[3]s(period) IN (SELECT %[3]s(period) FROM %[1]s) AND load >= (SELECT min(load) FROM %[1]s))`,
		d.local(source), d.local(target), partition)
}

// Schema returns the statements that make the database. Each can be repeated.
func (d *Database) Schema(r clicks.Retention) []string {
	name := d.client.Database
	all := []string{"CREATE DATABASE IF NOT EXISTS " + name + d.onCluster()}
	for _, t := range tablesFor(r) {
		if d.cluster != "" && t.engine != "Null" {
			t.engine = "Replicated" + t.engine
		}
		all = append(all, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s%s (%s) ENGINE = %s %s", d.local(t.name),
			d.onCluster(), t.columns, t.engine, t.layout))
		if d.cluster != "" && t.shardBy != "" {
			all = append(all, fmt.Sprintf(`CREATE TABLE IF NOT EXISTS %[1]s.%[2]s%[3]s AS %[4]s
				ENGINE = Distributed(%[5]s, %[1]s, %[2]s_local, %[6]s)`,
				name, t.name, d.onCluster(), d.local(t.name), d.cluster, t.shardBy))
		}
	}
	view := func(target, query string) string {
		return fmt.Sprintf("CREATE MATERIALIZED VIEW IF NOT EXISTS %s.to_%s%s TO %s AS %s", name, target, d.onCluster(),
			d.local(target), query)
	}
	return append(all,
		view("clicks", "SELECT * FROM "+d.unseen("intake", "clicks", "toDate")),
		view("tallied", asDays(rawTallies(allKeys, talliedBy, d.local("intake")))),
		view("days", "SELECT * FROM "+d.unseen("tallied", "days", "toDate")),
		view("months", asMonths(d.unseen("tallied", "months", "toStartOfMonth"))))
}

func (d *Database) create(ctx context.Context, r clicks.Retention) error {
	for i, sql := range d.Schema(r) {
		if err := d.write(ctx, statement{SQL: sql, NoDatabase: i == 0}); err != nil {
			return err
		}
	}
	return nil
}

// tenantsTables hold rows of tenants.
var tenantsTables = []string{"clicks", "days", "months", "history"}

// empty deletes all that the tables hold. The owner goes last.
func (d *Database) empty(ctx context.Context) error {
	var statements []string
	for _, name := range slices.Concat(tenantsTables, []string{"exchanges", "owners"}) {
		statements = append(statements, d.truncate(name))
	}
	return d.exec(ctx, nil, statements...)
}

func (d *Database) truncate(table string) string {
	return "TRUNCATE TABLE " + d.local(table) + d.onCluster()
}
