package graph

import (
	"context"

	"waypost/ent"
	"waypost/graph/generated"
	"waypost/internal/system/probes"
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

func (r systemAPI) CdnFaults(ctx context.Context) ([]generated.CdnFault, error) {
	faults, err := r.probes.CDNFaults(ctx)
	return each(faults, func(f probes.Fault) generated.CdnFault {
		return generated.CdnFault{
			Kind: string(f.Kind), Problem: f.Problem, Remedy: probes.Remedies[f.Kind], StopsSharing: f.Harmful,
		}
	}), err
}
