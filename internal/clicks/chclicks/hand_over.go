package chclicks

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/platform/store"
)

const (
	ofBoth = `tenant IN ({giver:UUID}, {receiver:UUID})`
	// handedOver selects a table's rows with their new tenant and domain. Its argument is the column of the link.
	handedOver = `SELECT * EXCEPT (moves) REPLACE (if(moves, {receiver:UUID}, tenant) AS tenant, if(moves,
		{domain:UUID}, domain) AS domain)
		FROM (SELECT *, tenant = {giver:UUID} AND %s IN handed AS moves FROM %s)`
)

// HandOver implements clicks.Writer. The tenant is part of each table's order, so it exchanges whole partitions, and
// loads wait for one at a time.
func (s *Store) HandOver(ctx context.Context, h clicks.Handover) error {
	w := handover{s, map[string][]uuid.UUID{"handed": h.Links},
		params{"giver": h.From, "receiver": h.To, "domain": clicks.DomainID(h.To, h.Hostname)}}
	// The receiver's count here too, so that tallies are made again if this was interrupted before them.
	const touched = `clicks WHERE ` + ofBoth + ` AND link IN handed`
	tallies := func(partition string) string {
		return asDays(anyTallies(allKeys, talliedBy, ofBoth+` AND `+partition+` = `+dayParam))
	}
	others := func(table, partition string) string {
		return `SELECT * FROM @` + table + ` WHERE NOT (` + ofBoth + `) AND ` + partition + ` = ` + dayParam
	}
	return s.db.InTx(ctx, func(tx *store.Tx) error {
		err := tx.Lock(ctx, erasureLock)
		for _, step := range []struct {
			table, partition, where string
			rows                    []string
		}{
			{"clicks", daySQL, touched + ` AND tenant = {giver:UUID}`,
				[]string{fmt.Sprintf(handedOver, "link", `@clicks WHERE `+daySQL+` = `+dayParam)}},
			{"days", daySQL, touched, []string{others("days", daySQL), tallies(daySQL)}},
			{"months", monthSQL, touched, []string{others("months", monthSQL),
				asMonths(`(` + tallies(monthSQL) + `)`)}},
			{"history", historyMonthSQL, `history WHERE tenant = {giver:UUID} AND kind = 0 AND scope IN handed`,
				[]string{fmt.Sprintf(handedOver, "scope",
					`@history WHERE (kind = 0 OR NOT (`+ofBoth+`)) AND `+historyMonthSQL+` = `+dayParam)}},
		} {
			var starts []time.Time
			if err == nil {
				err = s.query(ctx, statement{
					SQL:    `SELECT DISTINCT toDateTime(` + step.partition + `, 'UTC') FROM @` + step.where,
					Params: w.params, Sets: w.sets,
				}, func(r *row) { starts = append(starts, r.Seconds()) })
			}
			for i := 0; i < len(starts) && err == nil; i++ {
				err = s.settled(ctx, func(*store.Tx, *state) error {
					return w.replace(ctx, step.table, starts[i],
						step.rows)
				})
			}
		}
		return err
	})
}

type handover struct {
	*Store
	sets   map[string][]uuid.UUID
	params params
}

func (h handover) replace(ctx context.Context, table string, partition time.Time, queries []string) error {
	err := h.exec(ctx, nil, h.truncate(table+"_anew"))
	for i := 0; i < len(queries) && err == nil; i++ {
		err = h.write(ctx, statement{
			SQL: `INSERT INTO ` + table + `_anew ` + queries[i], Params: with(h.params, onDay(partition)), Sets: h.sets,
		})
	}
	if err == nil && table == "history" {
		err = h.widenHistory(ctx)
	}
	if err != nil {
		return err
	}
	return h.exchange(ctx, table, partition)
}

// widenHistory gives the month that waits in history_anew both tenants' wider rollups.
func (h handover) widenHistory(ctx context.Context) error {
	var unreadable error
	wider := clicks.Wider{}
	err := h.query(ctx, statement{Params: h.params, SQL: `
		SELECT scope, tenant, domain, starts_at, first, last, clicks, bots, slots, visitors, shares FROM @history_anew
		WHERE ` + ofBoth,
	}, func(r *row) {
		unreadable = cmp.Or(unreadable, wider.Add(r.UUID(),
			clicks.WiderPeriod{Tenant: r.UUID(), Scope: r.UUID(), StartsAt: r.Seconds().Unix()}, &rollup.Stored{
				First: r.Micros(), Last: r.Micros(), Clicks: r.Int(), BotClicks: r.Int(), Slots: r.Bytes(),
				Visitors: r.Bytes(), Shares: r.Bytes(),
			}))
	})
	var made []OldRollup
	for p, summary := range wider {
		made = append(made, OldRollup{
			Tenant: p.Tenant, Scope: p.Scope, Kind: p.Kind, StartsAt: time.Unix(p.StartsAt, 0), Stored: summary.Store(),
		})
	}
	if err := cmp.Or(err, unreadable); err != nil {
		return err
	}
	return h.addRollups(ctx, "history_anew", made)
}
