package shipper

import (
	"context"
	"time"

	"waypost/internal/edge/clicklog"
	"waypost/internal/platform/nodes"
)

const presenceTimeout = 2 * time.Second

// tellPresence tells the API of this node, when that is due. No click depends on it, so a failure waits for the next
// turn.
func (s *shipper) tellPresence(ctx context.Context, of Settings, stopping bool) {
	if !stopping && s.now().Sub(s.toldAt) < nodes.ReportEvery {
		return
	}
	s.toldAt = s.now()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), presenceTimeout)
	defer cancel()
	report := nodes.Report{Name: of.nodeName(), Region: of.Region, BacklogBytes: s.backlog.Load(), Stopping: stopping}
	if s.dir != "" {
		status := clicklog.LeftStatus(s.dir)
		report.Unbelieved = status.Unbelieved
		if s.now().Sub(status.At) < nodes.ReportEvery { // Else the node has ended.
			report.Lag = status.Lag
		}
	}
	if err := s.api.sendJSON(ctx, nodes.ReportPath, report); err != nil {
		s.log.DebugContext(ctx, "the API was not told of this node", "error", err)
	}
}
