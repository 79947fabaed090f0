package graph

import (
	"context"

	"waypost/ent"
	"waypost/graph/generated"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
)

func (r identityAPI) AppRequest(ctx context.Context, request string) (shown *generated.AppRequest, err error) {
	asked, err := r.apps.Request(ctx, request)
	if fault.CodeOf(err) == fault.InvalidToken {
		return shown, nil
	}
	return &generated.AppRequest{
		AppName: asked.AppName, ReturnsTo: asked.ReturnsTo, Scopes: presentScopes(asked.Scopes),
	}, err
}

func (r identityAPI) AppAnswer(
	ctx context.Context, request string, approved bool,
) (*generated.AppAnswerPayload, error) {
	next, err := r.apps.Answer(ctx, request, approved)
	problems, err := userErrors(ctx, err)
	return &generated.AppAnswerPayload{RedirectURL: orNull(next), UserErrors: problems}, err
}

func (r identityAPI) AppDisconnect(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.apps.Disconnect(ctx, ids.APIKey.Parse(id)))
}

func (r identityOfTenant) ConnectedApps(ctx context.Context, _ *generated.Tenant) ([]generated.ConnectedApp, error) {
	found, err := r.apps.Connected(ctx)
	if err != nil {
		return nil, err
	}
	makers, err := r.keys.Makers(ctx)
	return each(found, func(row *ent.APIKey) generated.ConnectedApp {
		return generated.ConnectedApp{
			ID: ids.APIKey.Format(row.ID), Name: row.Name, ReturnsTo: row.Hint, Scopes: presentScopes(row.Scopes),
			Giver: makers[value(row.MakerID)].Name, CreatedAt: row.CreatedAt, LastUsedAt: row.LastUsedAt,
		}
	}), err
}
