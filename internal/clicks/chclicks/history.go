package chclicks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks/rollup"
	"waypost/internal/platform/clickhouse"
	"waypost/internal/platform/store"
)

// History is the rollups that a move brought for the time before its raw clicks. They keep the form that they had in
// Postgres, and so give the same figures.
const historyColumns = `
	tenant UUID, kind UInt8, scope UUID, domain UUID, starts_at DateTime('UTC'), first DateTime64(6, 'UTC'),
	last DateTime64(6, 'UTC'), clicks UInt64, bots UInt64, slots String CODEC(ZSTD), visitors String CODEC(ZSTD),
	shares String CODEC(ZSTD)`

const historyMonthSQL = `toStartOfMonth(starts_at)`

// OldRollup is a row of click_rollups. Domain is set for a link's.
type OldRollup struct {
	Tenant, Scope, Domain uuid.UUID
	Kind                  int16
	StartsAt              time.Time
	rollup.Stored
}

// Size is how much a set of rollups holds.
type Size struct{ Rows, Clicks, BotClicks int64 }

// HistorySizes returns the size of each UTC month of history, by its Unix time.
func (d *Database) HistorySizes(ctx context.Context) (map[int64]Size, error) {
	sizes := map[int64]Size{}
	return sizes, d.query(ctx, statement{SQL: `
		SELECT toDateTime(toStartOfMonth(starts_at), 'UTC') AS start, count(), sum(clicks), sum(bots) FROM @history
		GROUP BY start`,
	}, func(r *row) {
		month := r.Seconds().Unix()
		sizes[month] = Size{r.Int(), r.Int(), r.Int()}
	})
}

// DropHistory deletes a UTC month of history.
func (d *Database) DropHistory(ctx context.Context, month time.Time) error {
	return d.exec(ctx, onDay(month), d.alter("history", `DROP PARTITION `+dayParam))
}

// AddHistory stores rollups.
func (d *Database) AddHistory(ctx context.Context, rollups []OldRollup) error {
	return d.addRollups(ctx, "history", rollups)
}

func (d *Database) addRollups(ctx context.Context, table string, rollups []OldRollup) error {
	var data []byte
	for _, r := range rollups {
		data = clickhouse.AppendUUID(append(clickhouse.AppendUUID(data, r.Tenant), byte(r.Kind)), r.Scope)
		data = clickhouse.AppendSeconds(clickhouse.AppendUUID(data, r.Domain), r.StartsAt)
		data = clickhouse.AppendMicros(clickhouse.AppendMicros(data, r.First), r.Last)
		data = clickhouse.AppendInt(clickhouse.AppendInt(data, r.Clicks), r.BotClicks)
		for _, part := range [][]byte{r.Slots, r.Visitors, r.Shares} {
			data = clickhouse.AppendString(data, part)
		}
	}
	return d.write(ctx, statement{SQL: `INSERT INTO ` + table + ` FORMAT RowBinary`, Data: bytes.NewReader(data)})
}

// Abandon ends a move: the clicks stay in Postgres, and ClickHouse is emptied.
func (s *Store) Abandon(ctx context.Context) error {
	err := s.db.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, store.LockSQL, loadLock)
		ended, err := tx.Exec(ctx, `UPDATE click_store SET place = 'postgres' WHERE place <> 'clickhouse'`)
		if err != nil || ended.RowsAffected() == 0 {
			return cmp.Or(err, errors.New("the clicks are in ClickHouse already"))
		}
		return forgetMove(ctx, tx)
	})
	if err != nil {
		return err
	}
	st, err := s.state(ctx, s.db)
	if err != nil {
		return err
	}
	owners, err := s.owners(ctx)
	if len(owners) > 0 && mayWrite(st, owners) == nil {
		err = s.empty(ctx)
	}
	if err != nil {
		return fmt.Errorf("the clicks stay in Postgres, but their copy is still in ClickHouse: %w", err)
	}
	return nil
}

func (a *question) ofHistory() string {
	kind := 2
	switch {
	case a.query.Among != nil:
		return `kind = 0 AND scope IN among`
	case a.query.Link != uuid.Nil:
		kind = 0
	case a.query.Hostname != "":
		kind = 1
	}
	return fmt.Sprintf(`kind = %d AND scope = {scope:UUID}`, kind)
}

// addHistory adds each period whose first click is in the range, and returns those. It leaves the links to
// historyOfLinks, since a wider rollup keeps only its largest.
func (a *question) addHistory(ctx context.Context, sum *rollup.Summary, shares bool) (periods []int64, err error) {
	breakdowns := `''`
	if shares {
		breakdowns = `shares`
	}
	var unreadable error
	err = a.each(ctx, `
		SELECT starts_at, first, last, clicks, bots, slots, visitors, `+breakdowns+` FROM @history
		WHERE `+a.ofHistory()+` AND starts_at GLOBAL IN (
			SELECT starts_at FROM @history WHERE `+a.ofHistory()+` GROUP BY starts_at
			HAVING min(first) >= fromUnixTimestamp64Micro({from:Int64})
				AND min(first) < fromUnixTimestamp64Micro({to:Int64}))`,
		func(r *row) {
			periods = append(periods, r.Seconds().Unix())
			unreadable = cmp.Or(unreadable, sum.AddStored(&rollup.Stored{
				First: r.Micros(), Last: r.Micros(), Clicks: r.Int(), BotClicks: r.Int(), Slots: r.Bytes(),
				Visitors: r.Bytes(), Shares: r.Bytes(),
			}))
		})
	sum.Shares[rollup.Link] = rollup.Tally{}
	return periods, cmp.Or(err, unreadable)
}

func (a *question) historyOfLinks() string {
	return `(SELECT scope AS link, clicks FROM @history
		WHERE kind = 0 AND ` + a.scope + ` AND starts_at IN {history:Array(UInt32)})`
}

// addOldSlots is Slots for history.
func (a *question) addOldSlots(ctx context.Context, add func(link uuid.UUID, slot, n int64)) error {
	var unreadable error
	err := a.each(ctx, `
		SELECT scope, first, slots FROM @history
		WHERE kind = 0 AND scope IN among AND last >= fromUnixTimestamp64Micro({from:Int64})`, func(r *row) {
		var sum rollup.Summary
		link := r.UUID()
		unreadable = cmp.Or(unreadable, sum.AddStored(&rollup.Stored{First: r.Micros(), Slots: r.Bytes()}))
		for slot, n := range sum.Slots {
			add(link, slot, n)
		}
	})
	return cmp.Or(err, unreadable)
}
