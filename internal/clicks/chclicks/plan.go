package chclicks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"
)

// plan says where each of a range's clicks is read, as Unix times.
type plan struct {
	// whole are all the periods that count whole. Each is read by itself in days, or else with its month.
	whole, days, months []int64
	// Breakdowns read the reduced months whole too, and take away the periods that are less: it is fewer rows.
	reduced, less []int64
	// cut are the periods of which a part counts, from the raw clicks.
	cut []int64
	// history are the periods that count from before a move.
	history []int64
}

type stretch struct {
	start       int64
	first, last time.Time
}

func (a *question) plan(ctx context.Context, p *plan) error {
	sql := fmt.Sprintf(`min(first), max(last) FROM @months WHERE key >= char(%d) AND key < char(%d)`, slotKey,
		slotKey+1)
	if a.query.OfLinks() { // A link's clicks lie together, so it has no tallies while they are raw.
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
		return
	}
	if p.days = append(p.days, whole...); 2*len(whole) > len(periods) {
		p.reduced = append(p.reduced, month)
		for _, period := range periods {
			if !slices.Contains(whole, period.start) {
				p.less = append(p.less, period.start)
			}
		}
	}
}
