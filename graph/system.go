package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/platform/nodes"
	"waypost/internal/system/queues"
)

func (r systemAPI) RedirectNodes(ctx context.Context) ([]nodes.Node, error) { return r.nodes.List(ctx) }

func (r systemAPI) RedirectRegions(ctx context.Context) ([]nodes.Region, error) {
	return r.nodes.Regions(ctx)
}

func (r systemAPI) UnbelievedProxies(ctx context.Context) ([]generated.UnbelievedProxy, error) {
	proxies, err := r.nodes.UnbelievedProxies(ctx, r.gate.TrustedProxies)
	return each(proxies, func(p nodes.UnbelievedProxy) generated.UnbelievedProxy {
		return generated.UnbelievedProxy{Address: p.Address.String(), Node: orNull(p.Node), SeenAt: p.SeenAt}
	}), err
}

func (r systemAPI) JobQueues(ctx context.Context) ([]queues.Queue, error) { return r.queues.List(ctx) }

func (r systemAPI) FailedJobs(ctx context.Context, first *int) ([]queues.Failure, error) {
	return r.queues.Failures(ctx, first)
}

func (r systemAPI) JobRetry(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.queues.Retry(ctx, id))
}
