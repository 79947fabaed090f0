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

// Read implements clicks.Reader.
func (s *Store) Read(ctx context.Context, q clicks.Query, shares bool) (*clicks.Reading, error) {
	reading := &clicks.Reading{}
	a, p, err := s.planned(ctx, q, &reading.Summary, shares)
	if err == nil {
		err = a.addTallies(ctx, p, &reading.Summary, shares)
	}
	if err != nil {
		return nil, err
	}
	reading.TopLinks, _ = reading.Shares[rollup.Link].Top(clicks.MaxTopLinks)
	return reading, nil
}

// PerLink implements clicks.Reader.
func (s *Store) PerLink(ctx context.Context, q clicks.Query) (map[uuid.UUID]int64, error) {
	a, p, err := s.planned(ctx, q, &rollup.Summary{}, false)
	if err != nil {
		return nil, err
	}
	counts, parts := map[uuid.UUID]int64{}, a.breakdowns(p, []key{linkKey}, linkKey.kind+1)
	if len(*parts) == 0 {
		return counts, nil
	}
	return counts, a.each(ctx, `SELECT key, sum(added) FROM (`+parts.String()+`) GROUP BY key HAVING sum(added) > 0`,
		func(r *row) {
			if key, n := r.Bytes(), r.Int(); len(key) > len(uuid.Nil) {
				counts[uuid.UUID(key[1:])] = n
			}
		})
}

// planned works out where a query's clicks are, and adds those from before a move to the summary.
func (s *Store) planned(
	ctx context.Context, q clicks.Query, sum *rollup.Summary, shares bool,
) (a *question, p *plan, err error) {
	if a, err = s.ask(ctx, q); err != nil {
		return nil, nil, err
	}
	if p = (&plan{}); !q.Filtered() {
		if err = a.plan(ctx, p); err == nil && a.query.From.Before(a.rawFrom) {
			p.history, err = a.addHistory(ctx, sum, shares)
		}
	}
	a.params = with(a.params, params{
		"whole": p.whole, "days": p.days, "months": p.months, "cut": p.cut, "history": p.history,
		"reduced": p.reduced, "less": p.less,
	})
	return a, p, err
}

// rawPart is the condition for the raw clicks that no tally stands for, or nothing.
func (a *question) rawPart(p *plan) string {
	switch {
	case a.query.Filtered() || a.query.OfLinks():
		return a.raw()
	case len(p.cut) > 0:
		return a.raw() + ` AND period IN {cut:Array(UInt32)}`
	}
	return ""
}

const inWhole = ` AND period IN {whole:Array(UInt32)}`

// union gathers queries that select the same columns.
type union []string

func (u *union) add(needed bool, columns, from string) {
	if needed {
		*u = append(*u, `SELECT `+columns+` FROM `+from)
	}
}

func (u *union) String() string { return strings.Join(*u, ` UNION ALL `) }

// breakdowns selects what each of a plan's tallies adds to these keys, which are all those below a kind.
func (a *question) breakdowns(p *plan, keys []key, below int) *union {
	parts := a.tallies(p, keys, fmt.Sprintf(`< char(%d)`, below), false)
	parts.add(len(p.history) > 0, linkKey.sql()+` AS key, toInt64(clicks) AS added`,
		a.historyOfLinks())
	return parts
}

// tallies selects some columns of all the tallies that a plan reads: for the totals, or else for the breakdowns.
func (a *question) tallies(p *plan, keys []key, kinds string, ofTotals bool) *union {
	columns := `key, clicks, bots, first, last, lowest`
	months, reduces := `{months:Array(UInt32)}`, !ofTotals && len(p.reduced) > 0
	if !ofTotals {
		columns, months = `key, toInt64(clicks) AS added`, `arrayConcat(`+months+`, {reduced:Array(UInt32)})`
	}
	parts, raw := &union{}, a.rawPart(p)
	parts.add(raw != "", columns, `(`+rawTallies(keys, "", `@clicks WHERE `+raw)+`)`)
	if a.query.OfLinks() {
		parts.add(len(p.whole) > 0, columns, `(`+anyTallies(keys, "", a.scope+inWhole)+`)`)
		return parts
	}
	stored := ` WHERE key ` + kinds + ` AND ` + a.scope + ` AND `
	parts.add(len(p.days) > 0, columns, `@days`+stored+`period IN {days:Array(UInt32)} AND month NOT IN `+months)
	// A month of the tenant's reaches into the UTC month on either side.
	parts.add(len(p.months) > 0 || reduces, columns, `@months`+stored+`month IN `+months+`
		AND period >= {earliest:UInt32} AND period < {latest:UInt32}`)
	parts.add(reduces, `key, -toInt64(clicks)`,
		`@days`+stored+`period IN {less:Array(UInt32)} AND month IN {reduced:Array(UInt32)}`)
	return parts
}

func (a *question) talliesSQL(p *plan, shares bool) string {
	totals := a.tallies(p, totalKeys, fmt.Sprintf(`>= char(%d)`, slotKey), true)
	breakdowns, both := a.breakdowns(p, breakdownKeys, slotKey), &union{}
	both.add(len(*totals) > 0, `key, sum(clicks), sum(bots), min(first), max(last), min(lowest)`,
		`(`+totals.String()+`) GROUP BY key`)
	both.add(shares && len(*breakdowns) > 0,
		`key, toUInt64(sum(added)) AS n, toUInt64(0), toDateTime64(0, 6, 'UTC'), toDateTime64(0, 6, 'UTC'),
			toUInt32(0)`,
		fmt.Sprintf(`(%s) GROUP BY key HAVING sum(added) > 0 ORDER BY n DESC, key LIMIT %d BY ascii(key)`, breakdowns,
			maxValues))
	return both.String()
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
	q.Among = nil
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
