package checker

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"waypost/e2e/harness"
)

// record is all that the clients were told.
type record struct {
	mu         sync.Mutex
	links      []*link
	visits     []visit
	credited   int64
	violations []Violation

	outages, stalls   []window
	kills, absences   []nodeWindow
	writes, redirects int
	internalErrors    []time.Time
	// load is from the start of the load to its end.
	load window
}

type window struct{ from, to time.Time }

func (w window) length() time.Duration { return w.to.Sub(w.from) }

func (w window) overlaps(other window) bool {
	return !w.from.After(other.to) && !other.from.After(w.to)
}

type nodeWindow struct {
	node string
	window
}

type link struct {
	id, code, shortURL string
	// history is oldest first, and begins with the creation.
	history []change
}

// change is a write, from its first attempt to its acknowledgement.
type change struct {
	state
	window
	bound time.Duration
}

type state struct {
	url                           string
	deactivated, blocked, deleted bool
}

var notFound = harness.Answer{Status: http.StatusNotFound, State: "unknown"}

func (s state) answer() harness.Answer {
	switch {
	case s.blocked:
		return harness.Answer{Status: http.StatusForbidden, State: "blocked"}
	case s.deleted:
		return notFound
	case s.deactivated:
		return harness.Answer{Status: http.StatusGone, State: "deactivated"}
	}
	return harness.Answer{Status: http.StatusFound, Location: s.url}
}

func (l *link) latest() state { return l.history[len(l.history)-1].state }

type visit struct {
	link *link
	node string
	window
	// answer is zero if none came.
	answer harness.Answer
	// unanswered counts the requests that were sent and got no answer. The node may have served them.
	unanswered int
}

func (r *record) update(change func(*record)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r)
}

func (r *record) violate(kind Kind, format string, args ...any) {
	r.update(func(r *record) { r.violations = append(r.violations, Violation{kind, fmt.Sprintf(format, args...)}) })
}

func (r *record) problems() (all []Violation) {
	r.update(func(r *record) { all = slices.Clone(r.violations) })
	return all
}

// pick chooses a link to visit. Mostly it is a new one, since those are the ones that writers change.
func (r *record) pick(random *rand.Rand) (picked *link) {
	r.update(func(r *record) {
		among := r.links
		if random.IntN(5) > 0 {
			among = among[max(0, len(among)-writers*linksInHand):]
		}
		picked = among[random.IntN(len(among))]
	})
	return picked
}
