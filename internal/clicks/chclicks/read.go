package chclicks

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
)

// maxValues is how many of a dimension's values a reading has: those with the most clicks.
const maxValues = 4 * rollup.MaxValues

// plan says where each of a range's clicks is read, as Unix times.
type plan struct {
	// whole are all the periods that count whole. Each is read by itself in days, or else with its month.
	whole, days, months []int64
	// cut are the periods of which a part counts, from the raw clicks.
	cut []int64
	// history are the periods that count from before a move.
	history []int64
}

// Read implements clicks.Reader.
func (s *Store) Read(ctx context.Context, q clicks.Query, shares bool) (*clicks.Reading, error) {
	a, err := s.ask(ctx, q)
	if err != nil {
		return nil, err
	}
	reading, p := &clicks.Reading{}, &plan{}
	if !q.Filtered() {
		if err = a.plan(ctx, p); err == nil && a.query.From.Before(a.rawFrom) {
			p.history, err = a.addHistory(ctx, &reading.Summary, shares)
		}
	}
	if err != nil {
		return nil, err
	}
	a.params = with(a.params, params{
		"whole": p.whole, "days": p.days, "months": p.months, "cut": p.cut, "history": p.history,
	})
	if err := a.addTallies(ctx, p, &reading.Summary, shares); err != nil {
		return nil, err
	}
	reading.TopLinks, _ = reading.Shares[rollup.Link].Top(clicks.MaxTopLinks)
	return reading, nil
}

type stretch struct {
	start       int64
	first, last time.Time
}

func (a *question) plan(ctx context.Context, p *plan) error {
	sql := fmt.Sprintf(`min(first), max(last) FROM @months WHERE key >= char(%d) AND key < char(%d)`, slotKey,
		slotKey+1)
	if a.query.Link != uuid.Nil { // A link's clicks lie together, so it has no tallies while they are raw.
		if !a.query.From.Before(a.rawFrom) {
			return nil
		}
		sql = `min(at), max(` + lastSQL + `) FROM @clicks WHERE period < {rawFrom:UInt32}`
	}
	const around = 32 * day // A month is planned whole.
	a.params["earliest"] = max(a.query.From.Add(-around).Unix(), 0)
	a.params["latest"], a.params["archived"] = a.query.To.Add(around).Unix(), a.archivedBefore.Unix()
	// After a change of zone, one period can be in two months.
	months, periods := map[int64][]*stretch{}, map[int64]*stretch{}
	err := a.each(ctx, `SELECT month, period, `+sql+` AND `+a.scope+` AND month >= {archived:UInt32}
		AND period >= {earliest:UInt32} AND period < {latest:UInt32} GROUP BY month, period ORDER BY 2, 3`,
		func(r *row) {
			month, found := r.Seconds().Unix(), &stretch{r.Seconds().Unix(), r.Micros(), r.Micros()}
			period := cmp.Or(periods[found.start], found)
			if found.last.After(period.last) {
				period.last = found.last
			}
			periods[found.start], months[month] = period, append(months[month], period)
		})
	for month, periods := range months {
		a.planMonth(p, month, periods)
	}
	return err
}

func (a *question) planMonth(p *plan, month int64, periods []*stretch) {
	holds := func(t time.Time) bool { return !t.Before(a.query.From) && t.Before(a.query.To) }
	var whole []int64
	for _, period := range periods {
		switch {
		case month < a.dailyFrom.Unix(): // With no finer figures left, a stretch goes where its first click does.
			if holds(periods[0].first) {
				whole = append(whole, period.start)
			}
		case holds(period.first) && (holds(period.last) || period.start < a.rawFrom.Unix()):
			whole = append(whole, period.start)
		case period.start >= a.rawFrom.Unix() && !period.last.Before(a.query.From) && period.first.Before(a.query.To):
			p.cut = append(p.cut, period.start)
		}
	}
	if p.whole = append(p.whole, whole...); len(whole) == len(periods) {
		p.months = append(p.months, month)
	} else {
		p.days = append(p.days, whole...)
	}
}

// rawPart is the condition for the raw clicks that no tally stands for, or nothing.
func (a *question) rawPart(p *plan) string {
	switch {
	case a.query.Filtered() || a.query.Link != uuid.Nil:
		return a.raw()
	case len(p.cut) > 0:
		return a.raw() + ` AND period IN {cut:Array(UInt32)}`
	}
	return ""
}

const inWhole = ` AND period IN {whole:Array(UInt32)}`

// tallies selects some columns of all the tallies that a plan reads, with keys of some kinds.
func (a *question) tallies(p *plan, keys []key, kinds, columns string) string {
	var parts []string
	add := func(needed bool, from string) {
		if needed {
			parts = append(parts, `SELECT `+columns+` FROM `+from)
		}
	}
	ofLink, raw := a.query.Link != uuid.Nil, a.rawPart(p)
	add(raw != "", `(`+rawTallies(keys, "", `@clicks WHERE `+raw)+`)`)
	add(ofLink && len(p.whole) > 0, `(`+anyTallies(keys, "", a.scope+inWhole)+`)`)
	stored := ` WHERE ` + kinds + ` AND ` + a.scope
	add(!ofLink && len(p.days) > 0, `@days`+stored+`
		AND period IN {days:Array(UInt32)} AND month NOT IN {months:Array(UInt32)}`)
	// A month of the tenant's reaches into the UTC month on either side.
	add(!ofLink && len(p.months) > 0, `@months`+stored+` AND month IN {months:Array(UInt32)}
		AND period >= {earliest:UInt32} AND period < {latest:UInt32}`)
	return strings.Join(parts, ` UNION ALL `)
}

func (a *question) talliesSQL(p *plan, shares bool) string {
	var parts []string
	const ofTotals = `key, clicks, bots, first, last, lowest`
	if totals := a.tallies(p, totalKeys, fmt.Sprintf(`key >= char(%d)`, slotKey), ofTotals); totals != "" {
		parts = append(parts, `
			SELECT key, sum(clicks), sum(bots), min(first), max(last), min(lowest) FROM (`+totals+`) GROUP BY key`)
	}
	breakdowns := a.tallies(p, breakdownKeys, fmt.Sprintf(`key < char(%d)`, slotKey), `key, clicks`)
	if len(p.history) > 0 && a.query.Link == uuid.Nil {
		breakdowns = strings.TrimPrefix(breakdowns+` UNION ALL `+a.historyOfLinks(), ` UNION ALL `)
	}
	if shares && breakdowns != "" {
		parts = append(parts, fmt.Sprintf(`
			SELECT key, sum(clicks) AS n, toUInt64(0), toDateTime64(0, 6, 'UTC'), toDateTime64(0, 6, 'UTC'), toUInt32(0)
			FROM (%s) GROUP BY key HAVING n > 0 ORDER BY n DESC, key LIMIT %d BY ascii(key)`, breakdowns, maxValues))
	}
	return strings.Join(parts, ` UNION ALL `)
}

// addTallies asks one query, so that the series and the breakdowns are of the same clicks.
func (a *question) addTallies(ctx context.Context, p *plan, sum *rollup.Summary, shares bool) error {
	sql := a.talliesSQL(p, shares)
	if sql == "" {
		return nil
	}
	var people int64
	var listed [rollup.Dimensions]int64
	var visitors []uint32
	err := a.each(ctx, sql, func(r *row) {
		key, n, bots, first, last, lowest := r.Bytes(), r.Int(), r.Int(), r.Micros(), r.Micros(), r.Uint32()
		switch {
		case len(key) == 0:
		case key[0] == slotKey:
			slot, _ := strconv.ParseInt(string(key[1:]), 10, 64)
			sum.AddSlot(slot, n, bots, first, last)
			people += n
		case key[0] == registerKey && n > 0:
			visitors = append(visitors, lowest)
		case key[0] < byte(rollup.Dimensions):
			sum.Shares[key[0]].Add(key[1:], n)
			listed[key[0]] += n
		}
	})
	for d := rollup.Link + 1; d < rollup.Dimensions && shares; d++ {
		sum.Shares[d].Folded += max(people-listed[d], 0)
	}
	if err == nil && sum.Clicks < rollup.DenseFrom && people > int64(len(visitors)) {
		err = a.each(ctx, `SELECT DISTINCT arrayJoin(`+visitorsSQL+`) FROM @clicks WHERE `+a.scope+inWhole+
			` OR `+cmp.Or(a.rawPart(p), "0"), func(r *row) { visitors = append(visitors, r.Uint32()) })
	}
	for _, visitor := range visitors {
		sum.AddVisitor(uint64(visitor)<<32 | 1<<31) // The half that is not kept must not pass for zeros.
	}
	return err
}

// CutAt implements clicks.Reader.
func (s *Store) CutAt(ctx context.Context, q clicks.Query) (at *time.Time, err error) {
	q.Tag = ""
	a, err := s.ask(ctx, q)
	if err != nil || !a.query.From.Before(a.rawFrom) {
		return nil, err
	}
	const overlaps = ` >= fromUnixTimestamp64Micro({from:Int64}) AND %s < fromUnixTimestamp64Micro({to:Int64}) LIMIT 1`
	a.params["archived"] = a.archivedBefore.Unix()
	return at, a.each(ctx, fmt.Sprintf(`
		SELECT 1 FROM @clicks WHERE %s AND period < {rawFrom:UInt32} AND month >= {archived:UInt32} AND %s`+overlaps+`
		UNION ALL SELECT 1 FROM @history WHERE %s AND last`+overlaps, a.scope, lastSQL, "at", a.ofHistory(), "first"),
		func(r *row) {
			r.Byte()
			at = &a.rawFrom
		})
}
