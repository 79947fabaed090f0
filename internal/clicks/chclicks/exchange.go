package chclicks

import (
	"context"
	"time"
)

// replace gives a partition the rows of a query. Loads must be waiting.
func (d *Database) replace(ctx context.Context, table string, partition time.Time, query string) error {
	anew := table + "_anew"
	if err := d.exec(ctx, onDay(partition), d.truncate(anew), `INSERT INTO `+anew+` `+query); err != nil {
		return err
	}
	return d.exchange(ctx, table, partition)
}

// exchange gives a partition the rows that wait in the table's twin. REPLACE PARTITION would do it in one step, but
// the old parts can come back after a crash. So the intent is noted, and whoever writes next finishes it.
func (d *Database) exchange(ctx context.Context, table string, partition time.Time) error {
	err := d.exec(ctx, with(onDay(partition), params{"table": table}),
		`INSERT INTO exchanges SELECT {table:String}, toDateTime(`+dayParam+`, 'UTC')`)
	if err != nil {
		return err
	}
	return d.finishExchange(ctx)
}

type pendingExchange struct {
	table     string
	partition time.Time
}

func (d *Database) exchanges(ctx context.Context) ([]pendingExchange, error) {
	return column(ctx, d, `SELECT target, starts_at FROM exchanges`, nil,
		func(r *row) pendingExchange { return pendingExchange{r.Text(), r.Seconds()} })
}

func (d *Database) finishExchange(ctx context.Context) error {
	pending, err := d.exchanges(ctx)
	if err != nil || len(pending) == 0 {
		return err
	}
	table, anew := pending[0].table, pending[0].table+"_anew"
	return d.exec(ctx, onDay(pending[0].partition), d.alter(table, `DROP PARTITION `+dayParam),
		d.alter(table, `ATTACH PARTITION `+dayParam+` FROM `+d.local(anew)), d.truncate("exchanges"), d.truncate(anew))
}
