package graph

import (
	"context"

	"waypost/ent"
	"waypost/graph/generated"
)

func (r systemAPI) Probes(ctx context.Context, first *int) ([]generated.Probe, error) {
	rows, err := r.probes.Recent(ctx, first)
	return each(rows, func(row *ent.Probe) generated.Probe {
		return generated.Probe{
			At: row.CreatedAt, Address: row.Address, Step: toEnum[generated.ProbeStep](row.Step),
			Seconds: row.Seconds, BoundSeconds: row.Bound, Ok: row.Problem == nil && row.Seconds <= row.Bound,
			Problem: row.Problem,
		}
	}), err
}
