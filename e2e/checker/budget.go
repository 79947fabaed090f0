package checker

import (
	"net/http"
	"slices"
	"time"
)

// The budgets: how much a run may show of each failure that is not a wrong answer. Past one, the run fails.
const (
	// One visit in this many may get no answer from a node that is up.
	visitsPerUnanswered = 10_000
	// INTERNAL means a fault of the product's own. A store that is down must be UNAVAILABLE.
	mostInternalErrors = 0
	// Visitors may get 503 for this long from the start of an outage. The soak's longest fault lasts 25 s.
	longestRefusal = 45 * time.Second
	// A stall excuses late answers, so a run with more than this has proved too little.
	stallAllowance = time.Second
	stallShare     = 0.05
)

// judgeBudgets counts what went without an answer. allowed503s is Options.Unexplained503s.
func (r *record) judgeBudgets(report *Report, allowed503s int) {
	var unanswered, refused, refusedLate []time.Time
	for _, v := range r.visits {
		lately := window{v.from.Add(-recovery), v.to}
		away := slices.ContainsFunc(r.absences, func(a nodeWindow) bool {
			return a.node == v.node && a.overlaps(v.window)
		})
		switch {
		case v.answer.Status == 0 || v.unanswered > 0:
			// An outage is no excuse: a node that cannot know answers 503.
			if !away && !slices.ContainsFunc(r.stalls, v.overlaps) {
				unanswered = append(unanswered, v.from)
			}
		case v.answer.Status == http.StatusServiceUnavailable:
			report.Unavailable++
			outage := slices.IndexFunc(r.outages, lately.overlaps)
			if outage >= 0 && v.from.Sub(r.outages[outage].from) > longestRefusal {
				refusedLate = append(refusedLate, v.from)
			} else if !away && !r.disturbed(lately) {
				refused = append(refused, v.from)
			}
		}
	}
	report.Unexplained = len(refused)
	report.spend(NoAnswer, "visits got no answer from a node that was up", unanswered,
		len(r.visits)/visitsPerUnanswered)
	report.spend(Unavailable, "visits got 503 outside an outage", refused, allowed503s)
	report.spend(Unavailable, "visits got 503 over "+longestRefusal.String()+" into an outage", refusedLate, 0)
	report.spend(Internal, "writes were answered INTERNAL", r.internalErrors, mostInternalErrors)

	for _, stall := range r.stalls {
		report.Stalls, report.Stalled = report.Stalls+1, report.Stalled+stall.length()
	}
	if budget := stallAllowance + time.Duration(stallShare*float64(r.load.length())); report.Stalled > budget {
		report.violate(Stalled, "the checker was not run for %s, against a budget of %s: use a quieter machine",
			report.Stalled.Round(time.Millisecond), budget.Round(time.Millisecond))
	}
}

func (r *Report) spend(kind Kind, what string, times []time.Time, budget int) {
	if len(times) > budget {
		r.violate(kind, "%d %s, against a budget of %d; the first at %s and the last at %s",
			len(times), what, budget, times[0].Format(clock), times[len(times)-1].Format(clock))
	}
}
