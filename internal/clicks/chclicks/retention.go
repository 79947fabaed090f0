package chclicks

import (
	"context"
	"errors"
	"slices"
	"time"

	"waypost/internal/clicks"
	"waypost/internal/platform/store"
)

// Age implements clicks.Writer.
func (s *Store) Age(ctx context.Context) error {
	if err := s.Load(ctx); err != nil { // It also finds out whether the database is ours to change.
		return err
	}
	return errors.Join(s.eraseDeleted(ctx, true), s.rollOld(ctx), s.retain(ctx), s.archive(ctx))
}

// stillRaw is how long a late click stays raw, since a backup or a restore may need to tell its load.
const stillRaw = 2 * day

// rollOld replaces old raw clicks with a row for each link's period. No TTL can, since it cannot sum up by value.
func (s *Store) rollOld(ctx context.Context) error {
	st, err := s.state(ctx, s.db)
	if err != nil {
		return err
	}
	// Queries stop relying on a day one run before it goes, so none is cut short.
	_, err = s.db.Exec(ctx, `UPDATE installation SET raw_clicks_from = $1 WHERE raw_clicks_from < $1`,
		s.retention.At(s.now()).RawFrom)
	if err != nil {
		return err
	}
	// A load's number is the time of its arrival.
	p := with(onDay(st.rawFrom), params{"settled": min(st.loaded, s.now().Add(-stillRaw).UnixMilli())})
	days, err := s.partitions(ctx, "clicks", daySQL,
		daySQL+` < `+dayParam+` AND people + robots = 0 AND load <= {settled:UInt64}`, p)
	for i := 0; i < len(days) && err == nil; i++ {
		err = s.db.InTx(ctx, func(tx *store.Tx) error {
			if err := tx.Lock(ctx, erasureLock); err != nil {
				return err
			}
			return s.rollDay(ctx, days[i], with(p, onDay(days[i])))
		})
	}
	return err
}

// rollDay keeps loads waiting only for the exchange. If a late click has come meanwhile, the next run tries again.
func (s *Store) rollDay(ctx context.Context, utcDay time.Time, p params) error {
	const ofDay, settled = `@clicks WHERE ` + daySQL + ` = ` + dayParam, ` AND load <= {settled:UInt64}`
	size := func(table string) ([]int64, error) {
		return column(ctx, s.Database, `SELECT sum(`+peopleSQL+` + `+robotsSQL+`) FROM @`+table+` WHERE `+daySQL+` = `+
			dayParam, p, (*row).Int)
	}
	err := s.settled(ctx, func(*store.Tx, *state) error { return s.exec(ctx, nil, s.truncate("clicks_anew")) })
	if err != nil {
		return err
	}
	err = s.exec(ctx, p, `INSERT INTO clicks_anew `+rolledClicks(ofDay+settled),
		`INSERT INTO clicks_anew SELECT * FROM `+ofDay+` AND load > {settled:UInt64}`)
	if err != nil {
		return err
	}
	return s.settled(ctx, func(*store.Tx, *state) error {
		was, err := size("clicks")
		is, failure := size("clicks_anew")
		if err = errors.Join(err, failure); err == nil && slices.Equal(was, is) {
			return s.exchange(ctx, "clicks", utcDay)
		}
		return errors.Join(err, s.exec(ctx, nil, s.truncate("clicks_anew")))
	})
}

// retain gives the tallies the retention of the settings.
func (s *Store) retain(ctx context.Context) error {
	st, err := s.state(ctx, s.db)
	if err != nil || st.retention == s.retention {
		return err
	}
	for table, expiry := range expiries(s.retention) {
		if err := s.exec(ctx, nil, s.alter(table, "MODIFY TTL "+expiry)); err != nil {
			return err
		}
	}
	// Tallies that a shorter retention let go are made again from the links' rows.
	if s.retention.DailyMonths > st.retention.DailyMonths {
		err = s.refill(ctx, s.retention.At(s.now()).DailyFrom, st.dailyFrom)
	}
	if err == nil {
		_, err = s.db.Exec(ctx, `UPDATE click_store SET retention = $1`, s.retention)
	}
	return err
}

func (s *Store) refill(ctx context.Context, from, to time.Time) error {
	days, err := s.partitions(ctx, "clicks", daySQL, `period >= {from:UInt32} AND period <= {to:UInt32}`,
		params{"from": from.Unix(), "to": to.Unix()})
	for i := 0; i < len(days) && err == nil; i++ {
		err = s.settled(ctx, func(*store.Tx, *state) error { return s.rebuildDay(ctx, days[i]) })
	}
	return err
}

// archive deletes the links' oldest months. No TTL can, since the totals must first be told to keep them.
func (s *Store) archive(ctx context.Context) error {
	before := s.retention.At(s.now()).MonthlyFrom
	st, err := s.state(ctx, s.db)
	if err != nil || before.Unix() <= 0 {
		return err
	}
	if before.After(st.archivedBefore) {
		err = s.settled(ctx, func(tx *store.Tx, st *state) error {
			counts, err := s.LinkCounts(ctx, st.archivedBefore, before)
			if err != nil {
				return err
			}
			tx.Queue(ctx, `UPDATE click_store SET archived_before = greatest(archived_before, $1)`, before)
			tx.Queue(ctx, clicks.LockTotalsSQL, 0, clicks.Shards-1)
			return tx.Write(ctx, `
				UPDATE click_totals t
				SET archived_clicks = archived_clicks + people, archived_bot_clicks = archived_bot_clicks + bots
				FROM `+countsTable+` WHERE t.link_id = c.link_id`, countsArgs(counts)...)
		})
	}
	old := params{"before": before.Unix()}
	if err == nil {
		err = s.deleteAny(ctx, "clicks", `month < {before:UInt32}`, old)
	}
	if err != nil {
		return err
	}
	return s.deleteAny(ctx, "history", `starts_at < {before:UInt32}`, old)
}

// deleteAny looks first, since a mutation visits every part.
func (d *Database) deleteAny(ctx context.Context, table, condition string, p params) error {
	found, err := column(ctx, d, `SELECT 1 FROM @`+table+` WHERE `+condition+` LIMIT 1`, p, (*row).Byte)
	if err != nil || len(found) == 0 {
		return err
	}
	return d.exec(ctx, p, d.alter(table, `DELETE WHERE `+condition))
}
