package webhooks

import (
	"context"
	"sync"

	"waypost/internal/core/access"
)

// RequestsAtOnce bounds the requests to one endpoint.
const RequestsAtOnce = requestsAtOnce

// SendDue is one pass of Dispatch, which it sees to the end.
func (s *Service) SendDue(ctx context.Context) error {
	var turns sync.WaitGroup
	defer turns.Wait()
	return s.startTurns(access.AcrossTenants(ctx), &turns)
}

// SetBounds lowers the bounds on each endpoint's backlog and log.
func (s *Service) SetBounds(waiting, logged int) { s.maxWaiting, s.maxLogged = waiting, logged }
