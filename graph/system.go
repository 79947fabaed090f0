package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/system/nodes"
	"waypost/internal/system/queues"
)

func (q query) RedirectNodes(ctx context.Context) ([]nodes.Node, error) { return q.Nodes.List(ctx) }

func (q query) UnbelievedProxies(ctx context.Context) ([]generated.UnbelievedProxy, error) {
	proxies, err := q.Nodes.UnbelievedProxies(ctx, q.Gate.TrustedProxies)
	return each(proxies, func(p nodes.UnbelievedProxy) generated.UnbelievedProxy {
		return generated.UnbelievedProxy{Address: p.Address.String(), Node: orNull(p.Node), SeenAt: p.SeenAt}
	}), err
}

func (q query) JobQueues(ctx context.Context) ([]queues.Queue, error) { return q.Queues.List(ctx) }

func (q query) FailedJobs(ctx context.Context, first *int) ([]queues.Failure, error) {
	return q.Queues.Failures(ctx, first)
}

func (m mutation) JobRetry(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, m.Queues.Retry(ctx, id))
}
