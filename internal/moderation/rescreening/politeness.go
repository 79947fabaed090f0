package rescreening

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"waypost/internal/edge/destination"
)

const (
	// visitsAtOnce is how many routine fetches one host gets from a process.
	visitsAtOnce = 4
	// A check waits only so long for its turn, so that one crowded host cannot hold up the others.
	longestWait = 2 * time.Second
	backWithin  = 10 * time.Minute
)

// visits holds a queue for each host that is being fetched.
type visits struct {
	mu    sync.Mutex
	hosts map[string]*hostVisits
}

type hostVisits struct {
	turns chan struct{}
	users int
}

// join counts a user of a host's queue in, or with -1 out.
func (v *visits) join(host string, users int) *hostVisits {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.hosts == nil {
		v.hosts = map[string]*hostVisits{}
	}
	at := v.hosts[host]
	if at == nil {
		at = &hostVisits{turns: make(chan struct{}, visitsAtOnce)}
		v.hosts[host] = at
	}
	if at.users += users; at.users == 0 {
		delete(v.hosts, host)
	}
	return at
}

// takeTurn never holds up an urgent check, which may be about to find phishing.
func (s *Service) takeTurn(ctx context.Context, d due) (leave func(), admitted bool) {
	if d.Urgent || !s.Outbound.Fetches() {
		return func() {}, true
	}
	start, _ := destination.Parse(d.Location) // The check itself says if it cannot be read.
	at := s.visits.join(start.Host, 1)
	select {
	case at.turns <- struct{}{}:
		return func() {
			<-at.turns
			s.visits.join(start.Host, -1)
		}, true
	case <-time.After(longestWait):
	case <-ctx.Done():
	}
	s.visits.join(start.Host, -1)
	return nil, false
}

func (s *Service) comeBackLater(ctx context.Context, d due) error {
	_, err := s.Store.Exec(ctx, `
		UPDATE destinations SET due_at = $3 WHERE subject_id = $1 AND hop_of = 0 AND location = $2 AND NOT urgent`,
		d.Subject, d.Location, s.Now().Add(time.Minute+rand.N(backWithin))) //nolint:gosec // It only spreads them out.
	return err
}
