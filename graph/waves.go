package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/moderation/abuse"
)

func waveFilter(in generated.WaveFilter) abuse.WaveFilter {
	return abuse.WaveFilter{
		Destination: value(in.Destination), Alias: value(in.Alias), CreatedAfter: in.CreatedAfter,
		CreatedBefore: in.CreatedBefore,
	}
}

func presentWave(w abuse.Wave) generated.Wave {
	return generated.Wave{
		ID: ids.Wave.Format(w.ID), At: w.At, Description: w.Description,
		Reason: toEnum[generated.BlockReason](w.Reason),
		Count:  w.Count, Reviewer: w.Reviewer, UndoneAt: w.UndoneAt,
		State: toEnum[generated.WaveState](w.State), Total: w.Total, Remaining: w.Remaining,
		Reinstated: w.Reinstated, LeftBlocked: w.LeftBlocked,
	}
}

func (r moderationAPI) WaveSearch(ctx context.Context, filter generated.WaveFilter) (*generated.WaveMatches, error) {
	found, err := r.abuse.SearchWave(ctx, waveFilter(filter))
	return &generated.WaveMatches{
		Count: found.Count, Tenants: found.Tenants, TrustedTenants: found.TrustedTenants,
		Sample: each(found.Sample, presentReviewed),
	}, err
}

func (r moderationAPI) Waves(ctx context.Context) ([]generated.Wave, error) {
	waves, err := r.abuse.Waves(ctx)
	return each(waves, presentWave), err
}

func (r moderationAPI) UntrustedPaused(ctx context.Context) (bool, error) { return r.trust.Paused(ctx) }

func (r moderationAPI) WaveBlock(
	ctx context.Context, in generated.WaveBlockInput, wait bool,
) (*generated.WavePayload, error) {
	wave, err := r.abuse.BlockWave(ctx, waveFilter(value(in.Filter)), in.ExpectedCount, blockReasons[in.Reason],
		value(in.Note))
	return r.wavePayload(ctx, wave, wait, err)
}

func (r moderationAPI) WaveUndo(ctx context.Context, id string, wait bool) (*generated.WavePayload, error) {
	wave, err := r.abuse.UndoWave(ctx, ids.Wave.Parse(id))
	return r.wavePayload(ctx, wave, wait, err)
}

func (r moderationAPI) UntrustedPause(ctx context.Context, paused bool) (*generated.Outcome, error) {
	return outcome(ctx, r.trust.Pause(ctx, paused))
}

func (r moderationAPI) wavePayload(
	ctx context.Context, wave abuse.Wave, wait bool, err error,
) (*generated.WavePayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.WavePayload{UserErrors: problems}, err
	}
	if wait {
		wave = r.abuse.AwaitWave(ctx, wave)
	}
	return &generated.WavePayload{Wave: new(presentWave(wave))}, nil
}
