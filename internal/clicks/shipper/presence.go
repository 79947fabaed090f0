package shipper

import (
	"context"
	"time"

	"waypost/internal/edge/clientaddr"
	"waypost/internal/platform/nodes"
)

const presenceTimeout = 2 * time.Second

// tellPresence tells the API of this node, when that is due. No click depends on it, so a failure waits for the next
// turn.
func (s *shipper) tellPresence(ctx context.Context, name string, stopping bool) {
	if !stopping && s.now().Sub(s.toldAt) < nodes.ReportEvery {
		return
	}
	s.toldAt = s.now()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), presenceTimeout)
	defer cancel()
	report := nodes.Report{Name: name, BacklogBytes: s.backlog.Load(), Stopping: stopping}
	if s.dir != "" {
		report.Unbelieved = clientaddr.LeftSighting(s.dir)
	}
	if err := s.api.sendJSON(ctx, nodes.ReportPath, report); err != nil {
		s.log.DebugContext(ctx, "the API was not told of this node", "error", err)
	}
}
