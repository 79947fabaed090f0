package graph

import (
	"context"
	"time"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/edge/projection"
)

var blockReasons = map[generated.BlockReason]projection.Reason{
	generated.BlockReasonPhishing: projection.Phishing,
	generated.BlockReasonMalware:  projection.Malware,
	generated.BlockReasonSpam:     projection.Spam,
	generated.BlockReasonLegal:    projection.Legal,
	generated.BlockReasonOther:    projection.Other,
}

func (r moderationAPI) LinkBlock(
	ctx context.Context, in generated.LinkBlockInput,
) (*generated.ModerationPayload, error) {
	within, err := r.abuse.Block(ctx, in.ShortURL, blockReasons[in.Reason], value(in.Note))
	return moderationPayload(ctx, within, err)
}

func (r moderationAPI) LinkReinstate(
	ctx context.Context, in generated.LinkReinstateInput,
) (*generated.ModerationPayload, error) {
	within, err := r.abuse.Reinstate(ctx, in.ShortURL, value(in.Note))
	return moderationPayload(ctx, within, err)
}

func (r moderationAPI) TenantSuspend(
	ctx context.Context, in generated.TenantModerationInput,
) (*generated.ModerationPayload, error) {
	within, err := r.abuse.SetSuspended(ctx, ids.Tenant.Parse(in.TenantID), true, value(in.Note))
	return moderationPayload(ctx, within, err)
}

func (r moderationAPI) TenantReinstate(
	ctx context.Context, in generated.TenantModerationInput,
) (*generated.ModerationPayload, error) {
	within, err := r.abuse.SetSuspended(ctx, ids.Tenant.Parse(in.TenantID), false, value(in.Note))
	return moderationPayload(ctx, within, err)
}

func moderationPayload(ctx context.Context, within time.Duration, err error) (*generated.ModerationPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.ModerationPayload{UserErrors: problems}, err
	}
	return &generated.ModerationPayload{ResolvableWithinSeconds: seconds(within)}, nil
}
