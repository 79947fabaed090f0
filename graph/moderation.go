package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/edge/projection"
	"waypost/internal/moderation/abuse"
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
	ruled, err := r.abuse.Block(ctx, in.ShortURL, blockReasons[in.Reason], value(in.Note))
	return moderationPayload(ctx, ruled, err)
}

func (r moderationAPI) LinkReinstate(
	ctx context.Context, in generated.LinkReinstateInput,
) (*generated.ModerationPayload, error) {
	ruled, err := r.abuse.Reinstate(ctx, in.ShortURL, value(in.Note))
	return moderationPayload(ctx, ruled, err)
}

func (r moderationAPI) TenantSuspend(
	ctx context.Context, in generated.TenantModerationInput,
) (*generated.ModerationPayload, error) {
	ruled, err := r.abuse.SetSuspended(ctx, ids.Tenant.Parse(in.TenantID), true, value(in.Note))
	return moderationPayload(ctx, ruled, err)
}

func (r moderationAPI) TenantReinstate(
	ctx context.Context, in generated.TenantModerationInput,
) (*generated.ModerationPayload, error) {
	ruled, err := r.abuse.SetSuspended(ctx, ids.Tenant.Parse(in.TenantID), false, value(in.Note))
	return moderationPayload(ctx, ruled, err)
}

func moderationPayload(ctx context.Context, ruled abuse.Ruled, err error) (*generated.ModerationPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.ModerationPayload{UserErrors: problems}, err
	}
	return &generated.ModerationPayload{ResolvableWithinSeconds: seconds(ruled.Within), Summary: &ruled.Summary}, nil
}
