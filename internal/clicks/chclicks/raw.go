package chclicks

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/edge/agents"
	"waypost/internal/platform/store"
)

const (
	// glanceTimeout is for figures that a screen can do without.
	glanceTimeout = 3 * time.Second
	pageClicks    = 50_000
)

// Slots implements clicks.Reader.
func (s *Store) Slots(
	ctx context.Context, links []uuid.UUID, since time.Time,
) (map[uuid.UUID]map[int64]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	a, err := s.ask(ctx, clicks.Query{From: since}.Closed())
	if err != nil {
		return nil, err
	}
	a.among(links)
	a.params["firstPeriod"] = since.Truncate(day).Unix()
	slots := map[uuid.UUID]map[int64]int64{}
	add := func(link uuid.UUID, slot, n int64) {
		if slots[link] == nil {
			slots[link] = map[int64]int64{}
		}
		slots[link][slot] += n
	}
	keys, recent := []key{slotKeys}, a.scope+` AND period >= {firstPeriod:UInt32}`
	tallies := rawTallies(keys, "link, ", `@clicks WHERE `+recent)
	if since.Before(a.rawFrom) {
		if tallies, err = anyTallies(keys, "link, ", recent), a.addOldSlots(ctx, add); err != nil {
			return nil, err
		}
	}
	return slots, a.each(ctx, `SELECT link, toInt64(substring(key, 2)), clicks FROM (`+tallies+`) WHERE clicks > 0`,
		func(r *row) { add(r.UUID(), r.Int(), r.Int()) })
}

var metricSQL = map[clicks.Metric]string{
	clicks.Visitors: `uniqCombined64If(visitor, class = 0)`, // exact up to thousands, and then within 1%
	clicks.Scans:    `countIf(class = 0 AND ` + filterSQL(rollup.Entry) + ` != '')`,
	clicks.Bots:     `countIf(class != 0)`,
	clicks.People:   `countIf(class = 0)`,
	clicks.Everyone: `count()`,
}

// Measure implements clicks.Reader.
func (s *Store) Measure(
	ctx context.Context, q clicks.Query, metric clicks.Metric, starts []time.Time,
) ([]int64, time.Time, error) {
	a, err := s.ask(ctx, q)
	if err != nil {
		return nil, time.Time{}, err
	}
	values, micros, steps := make([]int64, len(starts)), make([]int64, len(starts)), map[int64]int{}
	for i, start := range starts {
		micros[i], steps[start.UnixMicro()] = start.UnixMicro(), i
	}
	a.params["starts"] = micros
	return values, a.rawFrom, a.each(ctx, `
		SELECT roundDown(toUnixTimestamp64Micro(at), {starts:Array(Int64)}) AS step, `+metricSQL[metric]+`
		FROM @clicks WHERE `+a.raw()+` GROUP BY step`, func(r *row) {
		step := steps[r.Int()]
		values[step] = r.Int()
	})
}

// Requests implements clicks.Reader.
func (s *Store) Requests(ctx context.Context, links []uuid.UUID, after time.Time) (map[uuid.UUID]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	a, err := s.ask(ctx, clicks.Query{From: after.Add(time.Microsecond)}.Closed())
	if err != nil {
		return nil, err
	}
	a.among(links)
	// The clicks are in the order of their tenants.
	a.sets["tenants"],
		err = store.Column[uuid.UUID](ctx, s.db, `SELECT DISTINCT tenant_id FROM links WHERE id = ANY($1)`,
		links)
	if err != nil {
		return nil, err
	}
	counts := map[uuid.UUID]int64{}
	return counts, a.each(ctx,
		`SELECT link, count() FROM @clicks WHERE tenant IN tenants AND `+a.raw()+` GROUP BY link`,
		func(r *row) {
			link := r.UUID()
			counts[link] = r.Int()
		})
}

// List implements clicks.Reader. The clicks are not stored by time, so it sorts as few days as it can.
func (s *Store) List(ctx context.Context, q clicks.Query, part clicks.Listing) (found []clicks.Row, err error) {
	a, err := s.ask(ctx, q)
	if err != nil {
		return nil, err
	}
	if part.PeopleOnly {
		a.filter += ` AND class = 0`
	}
	list := func(rest string) error {
		return a.each(ctx,
			`SELECT tenant, link, at, visitor, class, tiebreak, `+strings.Join(textColumns, ", ")+
				` FROM @clicks WHERE `+a.raw()+rest, func(r *row) { found = append(found, readRow(r)) })
	}
	if part.Order == clicks.InPages {
		a.params["from"] = max(a.query.From.UnixMicro(), part.After+1)
		return found, a.nextDay(ctx, func() error {
			return list(fmt.Sprintf(` ORDER BY at LIMIT %d WITH TIES`, pageClicks))
		})
	}
	newest := fmt.Sprintf(` ORDER BY at DESC, link, visitor LIMIT %d OFFSET %d`, part.Limit, part.Offset)
	a.params["lately"] = time.Unix(min(a.query.To.Unix(), s.now().Unix()), 0).Add(-day / 2).Truncate(day).Unix()
	if err = list(` AND period >= {lately:Int64}` + newest); err != nil || len(found) == part.Limit {
		return found, err
	}
	found = nil
	return found, list(newest)
}

// nextDay narrows the question to the first UTC day on which it selects a click, if there is one.
func (a *question) nextDay(ctx context.Context, then func() error) error {
	from := time.UnixMicro(a.params["from"].(int64)).Truncate(day).Unix()
	a.params["firstPeriod"] = max(from, a.rawFrom.Unix())
	var first []time.Time
	err := a.each(ctx, `SELECT period FROM @clicks WHERE `+a.raw()+` ORDER BY period LIMIT 1`,
		func(r *row) { first = append(first, r.Seconds()) })
	if err != nil || len(first) == 0 {
		return err
	}
	a.params["lastPeriod"] = first[0].Truncate(day).Add(day).Unix() - 1
	return then()
}

func readRow(r *row) clicks.Row {
	click := clicks.Row{
		Tenant: r.UUID(), Link: r.UUID(), At: r.Micros(), Visitor: uint64(r.Int()),
		Agent: agents.Agent{Class: agents.Class(r.Byte())}, Tiebreak: r.Uint32(),
	}
	var variant, entry string
	readFields(r, &click.Country, &click.Region, &click.City)
	readFields(r, &click.Device, &click.Browser, &click.OS, &click.Language, &variant, &entry)
	number, _ := strconv.ParseUint(variant, 10, 8) // It is empty for 0.
	click.Variant, click.Scanned, click.Referrer, click.UserAgent = uint8(number), entry != "", r.Text(), r.Text()
	click.UTM, click.Cursor = r.Text(), click.At.UnixMicro()
	return click
}
