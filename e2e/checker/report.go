package checker

import (
	"fmt"
	"strings"
	"time"
)

// Kind is the way in which a promise was broken.
type Kind string

// The kinds, each with the promise that it breaks.
const (
	LostLink    Kind = "P2 lost link"
	Reissued    Kind = "P3 code with two owners"
	WrongAnswer Kind = "P3 answer that was never the link's"
	Stale       Kind = "P4 out-of-date answer"
	ServedStop  Kind = "P4 stopped link served"
	Clicks      Kind = "P5 clicks"
	Money       Kind = "P6 money"
	Refused     Kind = "valid write refused"
	Unsettled   Kind = "did not settle"

	// These are past a budget.
	NoAnswer    Kind = "P2 visits with no answer"
	Unavailable Kind = "P2 visits refused"
	Internal    Kind = "internal errors"
	Stalled     Kind = "stalls"
)

// Violation is one broken promise.
type Violation struct {
	Kind   Kind
	Detail string
}

func (v Violation) String() string { return string(v.Kind) + ": " + v.Detail }

// Report is what Check found.
type Report struct {
	Violations []Violation

	Links, Writes, Visits, Redirects int
	// Clicks is what the product counted. It may be below Redirects by up to MayBeLost, which killed
	// nodes served last, and above by up to Unanswered, the visits whose outcome is unknown.
	Clicks, MayBeLost, Unanswered int
	// Excused counts the out-of-date answers that an outage or a stall accounts for.
	Excused int
	// Unavailable counts the 503s, and Unexplained those of them that no outage or stall accounts for.
	Unavailable, Unexplained int
	// Stalls counts the times that the checker itself was not run for 100 ms, and Stalled sums them.
	Stalls  int
	Stalled time.Duration
}

// String gives the figures, and the first few violations of each kind.
func (r Report) String() string {
	const shown = 5
	var text strings.Builder
	fmt.Fprintf(&text, "%d writes, %d links, %d visits\n", r.Writes, r.Links, r.Visits)
	fmt.Fprintf(&text,
		"%d redirects and %d clicks; %d were in a killed node's last moment, and %d visits got no answer\n",
		r.Redirects, r.Clicks, r.MayBeLost, r.Unanswered)
	fmt.Fprintf(&text, "%d out-of-date answers in outages or stalls; %d 503s, %d of them outside\n", r.Excused,
		r.Unavailable, r.Unexplained)
	fmt.Fprintf(&text, "%d stalls of the checker itself, %s in all\n", r.Stalls, r.Stalled.Round(time.Millisecond))
	fmt.Fprintf(&text, "%d violations\n", len(r.Violations))
	seen := map[Kind]int{}
	for _, v := range r.Violations {
		if seen[v.Kind]++; seen[v.Kind] <= shown {
			fmt.Fprintf(&text, "  %s\n", v)
		}
	}
	return text.String()
}

func (r *Report) violate(kind Kind, format string, args ...any) {
	r.Violations = append(r.Violations, Violation{kind, fmt.Sprintf(format, args...)})
}
