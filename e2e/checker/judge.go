package checker

import (
	"net/http"
	"slices"
	"time"
)

const (
	// lastMoment is the stated loss of a killed node.
	lastMoment = 100 * time.Millisecond
	// recovery is how long after an outage a node may go on answering 503.
	recovery = 2 * time.Second
	clock    = "15:04:05.000"
)

// judgeVisits holds each answer against its link's history.
func (r *record) judgeVisits(report *Report) {
	for _, v := range r.visits {
		refused := v.answer.Status == http.StatusServiceUnavailable && v.answer.RetryAfter != ""
		if v.answer.Status != 0 && !refused {
			r.judgeAnswer(report, v)
		}
	}
}

func (r *record) judgeAnswer(report *Report, v visit) {
	history := v.link.history
	// shown is the latest state that gives this answer, of those whose writes had begun.
	shown := -1
	for i, c := range history {
		if !c.from.After(v.to) && c.answer() == v.answer {
			shown = i
		}
	}
	if shown < 0 && v.answer != notFound {
		report.violate(WrongAnswer, "%s answered %+v for %s at %s", v.node, v.answer, v.link.code, v.from.Format(clock))
		return
	}
	excused := false
	for _, missed := range history[shown+1:] {
		switch {
		case !v.from.After(missed.to.Add(missed.bound)):
			continue
		case shown >= 0 && r.disturbed(window{v.from.Add(-missed.bound), v.to}):
			excused = true
			continue
		}
		kind := Stale
		if shown < 0 {
			kind = LostLink
		} else if v.answer.Status == http.StatusFound && missed.answer().Status != http.StatusFound {
			kind = ServedStop
		}
		report.violate(kind, "%s answered %+v for %s at %s, %s after it became %+v with a bound of %s",
			v.node, v.answer, v.link.code, v.from.Format(clock), v.from.Sub(missed.to).Round(time.Millisecond),
			missed.state, missed.bound)
		return
	}
	if excused {
		report.Excused++
	}
}

func (r *record) disturbed(during window) bool {
	return slices.ContainsFunc(r.outages, during.overlaps) || slices.ContainsFunc(r.stalls, during.overlaps)
}

// tally is what the clients know of some clicks.
type tally struct{ served, mayBeLost, unanswered int }

func (t tally) allows(clicks int) bool {
	return clicks >= t.served-t.mayBeLost && clicks <= t.served+t.unanswered
}

func (r *record) tallies() (byLink map[*link]tally, all tally) {
	byLink = map[*link]tally{}
	for _, v := range r.visits {
		add := func(t tally) tally {
			if t.unanswered += v.unanswered; v.answer.Status == http.StatusFound {
				if t.served++; r.inLastMoment(v) {
					t.mayBeLost++
				}
			}
			return t
		}
		byLink[v.link], all = add(byLink[v.link]), add(all)
	}
	return byLink, all
}

func (r *record) inLastMoment(v visit) bool {
	return slices.ContainsFunc(r.kills, func(k nodeWindow) bool {
		moment := window{k.from.Add(-lastMoment), k.to}
		if k.node != v.node {
			return false
		}
		// Time in which the machine ran nothing does not count.
		for _, stall := range slices.Backward(r.stalls) {
			if stall.overlaps(moment) {
				moment.from = moment.from.Add(-stall.length())
			}
		}
		return v.overlaps(moment)
	})
}
