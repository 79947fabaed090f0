package links

import (
	"context"
	"errors"
	"sync"

	"github.com/google/uuid"

	"waypost/internal/platform/store"
)

// A wallet is locked until its debit is on disk, so one tenant's commits run in sequence. Creations that arrive
// meanwhile therefore share the next transaction.

// creation is a link that waits to be written, with the statements that go before and after it.
type creation struct {
	newLink
	first, also func(*store.Tx) error
	done        chan error
}

// line is one tenant's creations.
type line struct {
	// turn is held by whoever is writing.
	turn    chan struct{}
	waiting []*creation
	callers int
}

type lines struct {
	sync.Mutex
	of map[uuid.UUID]*line
}

func (l *lines) join(c *creation) *line {
	l.Lock()
	defer l.Unlock()
	joined := l.of[c.TenantID]
	if joined == nil {
		joined = &line{turn: make(chan struct{}, 1)}
		l.of[c.TenantID] = joined
	}
	joined.waiting, joined.callers = append(joined.waiting, c), joined.callers+1
	return joined
}

func (l *lines) leave(tenant uuid.UUID) {
	l.Lock()
	defer l.Unlock()
	if l.of[tenant].callers--; l.of[tenant].callers == 0 {
		delete(l.of, tenant)
	}
}

func (l *lines) takeWaiting(from *line) (group []*creation) {
	l.Lock()
	defer l.Unlock()
	group, from.waiting = from.waiting, nil
	return group
}

var (
	errGroupRefused = errors.New("a creation in the group was refused")
	errGroupLost    = errors.New("the group's writer did not finish")
)

// addInGroup has the outcome that the creation would have by itself.
func (s *Service) addInGroup(ctx context.Context, c *creation) (err error) {
	c.done = make(chan error, 1)
	joined := s.lines.join(c)
	defer s.lines.leave(c.TenantID)
	select {
	case err = <-c.done:
	case joined.turn <- struct{}{}:
		s.writeWaiting(ctx, joined, c)
		err = <-c.done
	}
	if errors.Is(err, errGroupRefused) {
		return s.addAll(ctx, c)
	}
	return err
}

func (s *Service) writeWaiting(ctx context.Context, from *line, own *creation) {
	defer func() { <-from.turn }()
	if len(own.done) > 0 { // The last writer took it.
		return
	}
	group, err := s.lines.takeWaiting(from), errGroupLost
	defer func() {
		for _, c := range group {
			c.done <- err
		}
	}()
	// When Postgres is lost the group may have been written, so it must not be tried again.
	if err = s.addAll(ctx, group...); err != nil && len(group) > 1 && !store.Unreachable(err) {
		err = errGroupRefused
	}
}

func (s *Service) addAll(ctx context.Context, group ...*creation) error {
	fresh := make([]newLink, len(group))
	for i, c := range group {
		fresh[i] = c.newLink
	}
	forEach := func(step func(*creation, *store.Tx) error) func(*store.Tx) error {
		return func(tx *store.Tx) (err error) {
			for i := 0; i < len(group) && err == nil; i++ {
				err = step(group[i], tx)
			}
			return err
		}
	}
	return s.add(ctx, fresh, 0,
		forEach(func(c *creation, tx *store.Tx) error { return c.first(tx) }),
		forEach(func(c *creation, tx *store.Tx) error { return c.also(tx) }))
}
