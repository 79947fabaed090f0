package chclicks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
)

// Snapshot is what a backup of Postgres says of ClickHouse.
type Snapshot struct {
	Installation uuid.UUID        `json:"installation"`
	Loaded       int64            `json:"loaded"`
	Retention    clicks.Retention `json:"retention"`
}

// SnapshotSQL selects a Snapshot as JSON, or null if ClickHouse holds no clicks.
const SnapshotSQL = `
	SELECT CASE WHEN place = 'clickhouse' AND retention IS NOT NULL THEN to_jsonb(click_store) END FROM click_store`

// backedUp are the tables from which the others can be made, and their partitions.
var backedUp = map[string]string{"clicks": daySQL, "history": historyMonthSQL}

// Dump writes the loads that a snapshot has, one partition to each piece. Loading goes on meanwhile.
// The caller holds KeepClicksSQL.
func (d *Database) Dump(ctx context.Context, snapshot Snapshot, piece func(name string) (io.Writer, error)) error {
	ctx = access.AcrossTenants(ctx)
	owners, err := d.owners(ctx)
	switch {
	case err != nil:
		return err
	case len(owners) == 0:
		return errEmptied
	case owners[0].installation != snapshot.Installation:
		return errForeign
	case owners[0].load < snapshot.Loaded:
		return errFarBehind
	}
	if pending, err := d.exchanges(ctx); err != nil || len(pending) > 0 && backedUp[pending[0].table] != "" {
		return cmp.Or(err,
			errors.New("a day of clicks is half replaced, which `serve` finishes: start it, and try again"))
	}
	for table, partition := range backedUp {
		starts, err := d.partitions(ctx, table, partition, "1", nil)
		for i := 0; i < len(starts) && err == nil; i++ {
			var out io.Writer
			if out, err = piece(table + " " + starts[i].UTC().Format(time.DateOnly)); err == nil {
				err = d.dump(ctx, table, with(onDay(starts[i]), params{"load": snapshot.Loaded}), out)
			}
		}
		if err != nil {
			return fmt.Errorf("back up clicks: %w", err)
		}
	}
	return nil
}

func (d *Database) dump(ctx context.Context, table string, p params, out io.Writer) error {
	condition := backedUp[table] + ` = ` + dayParam
	if table == "clicks" {
		condition += ` AND load <= {load:UInt64}`
	}
	packed, _ := zstd.NewWriter(out) // Only options fail.
	err := d.run(ctx, statement{SQL: `SELECT * FROM @` + table + ` WHERE ` + condition + ` FORMAT Native`, Params: p},
		packed)
	return errors.Join(err, packed.Close())
}

// Restore fills an empty database with what Dump wrote. next returns io.EOF after the last piece. A database that has
// the installation's clicks still is left as it is: the restored Postgres takes it over once it is live.
func (d *Database) Restore(
	ctx context.Context, snapshot Snapshot, now time.Time, next func() (name string, piece io.Reader, err error),
) error {
	ctx = access.AcrossTenants(ctx)
	switch owners, err := d.owners(ctx); {
	case err != nil:
		return err
	case len(owners) > 0 && owners[0].installation != snapshot.Installation:
		return errForeign
	case len(owners) > 0 && owners[0].history != uuid.Nil && owners[0].load < snapshot.Loaded:
		return errors.New("the ClickHouse database lacks clicks that the backup has: restore into an empty one")
	case len(owners) > 0 && owners[0].history != uuid.Nil:
		return d.mayGoBack(ctx, snapshot.Loaded, now)
	}
	// Nobody uses it, though an earlier restore may have filled it.
	if err := errors.Join(d.create(ctx, snapshot.Retention), d.empty(ctx)); err != nil {
		return err
	}
	for {
		name, piece, err := next()
		if errors.Is(err, io.EOF) {
			return d.sign(ctx, owner{installation: snapshot.Installation, load: snapshot.Loaded, number: 1})
		} else if err == nil {
			err = d.restore(ctx, name, piece)
		}
		if err != nil {
			return fmt.Errorf("restore clicks: %w", err)
		}
	}
}

func (d *Database) restore(ctx context.Context, name string, piece io.Reader) error {
	table, start, _ := strings.Cut(name, " ")
	if backedUp[table] == "" {
		return fmt.Errorf("the backup has an unknown piece, %q", name)
	}
	rows, _ := zstd.NewReader(piece) // Only options fail.
	defer rows.Close()
	err := d.write(ctx, statement{SQL: `INSERT INTO ` + table + ` FORMAT Native`, Data: rows})
	if err != nil || table != "clicks" {
		return err
	}
	return d.exec(ctx, params{"day": start}, `INSERT INTO days `+daysOfClicks,
		`INSERT INTO months `+asMonths(`(`+daysOfClicks+`)`))
}
