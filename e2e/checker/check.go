package checker

import (
	"context"
	"slices"
	"time"

	"waypost/e2e/harness"
)

// countedWithin is the published time in which a click shows.
const countedWithin = 3 * time.Second

// Check stops the load, waits for the installation to settle, and holds it against the record. Every
// API, node and shipper must be running again. The error is for a check that could not be made.
func (c *Checker) Check(ctx context.Context) (Report, error) {
	c.Stop()
	r := &c.record
	report := Report{Violations: r.problems()}
	c.awaitAnswers(ctx, &report)
	r.judgeVisits(&report)
	r.judgeBudgets(&report, c.options.Unexplained503s)
	r.judgeCodes(&report)
	if err := c.awaitBooks(ctx, &report); err != nil {
		return report, err
	}
	if _, err := harness.Run(ctx, c.options.Settings, "wallet", "verify"); err != nil {
		report.violate(Money, "%v", err)
	}
	report.Links, report.Writes, report.Visits, report.Redirects = len(r.links), r.writes, len(r.visits), r.redirects
	return report, ctx.Err()
}

// awaitAnswers visits every link at every node, until it gets the link's last state.
func (c *Checker) awaitAnswers(ctx context.Context, report *Report) {
	deadline := time.Now().Add(c.options.Patience)
	for _, node := range c.options.Nodes {
		waiting := slices.Clone(c.record.links)
		for {
			waiting = slices.DeleteFunc(waiting, func(l *link) bool {
				return c.visit(ctx, node, l) == l.latest().answer()
			})
			if len(waiting) == 0 || !pause(ctx, deadline) {
				break
			}
		}
		for _, l := range waiting {
			report.violate(Unsettled, "%s does not answer %+v for %s", node, l.latest().answer(), l.code)
		}
	}
}

func (r *record) judgeCodes(report *Report) {
	issued := map[string]bool{}
	for _, l := range r.links {
		if issued[l.code] {
			report.violate(Reissued, "%s was given to two creations", l.code)
		}
		issued[l.code] = true
	}
}

// awaitBooks reads the books until they agree with the record and have stood still for as long as a click
// takes to show, so that one which is counted twice is not missed for being late.
func (c *Checker) awaitBooks(ctx context.Context, report *Report) error {
	deadline := time.Now().Add(c.options.Patience)
	clicks, since := -1, time.Now()
	for {
		var found Report
		b, err := c.readBooks(ctx)
		if err == nil {
			c.record.judgeBooks(&found, b, c.price)
		}
		if err != nil || b.clicks != clicks {
			clicks, since = b.clicks, time.Now()
		}
		if (len(found.Violations) == 0 && time.Since(since) >= countedWithin) || !pause(ctx, deadline) {
			report.Violations = append(report.Violations, found.Violations...)
			report.Clicks, report.MayBeLost, report.Unanswered = found.Clicks, found.MayBeLost, found.Unanswered
			return err
		}
	}
}

// pause waits a little, and reports whether there is time for another try.
func pause(ctx context.Context, deadline time.Time) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(500 * time.Millisecond):
		return time.Now().Before(deadline)
	}
}
