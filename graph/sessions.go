package graph

import (
	"context"
	"errors"

	"waypost/graph/generated"
	"waypost/internal/identity/sessions"
)

func (r identityAPI) SignIn(ctx context.Context, in generated.SignInInput) (*generated.SessionPayload, error) {
	entry, err := r.accounts.SignIn(ctx, in.Email, in.Password)
	if entry.Challenge != "" {
		return &generated.SessionPayload{SecondFactorToken: &entry.Challenge}, err
	}
	return sessionPayload(ctx, entry.Grant, err)
}

func (r identityAPI) SignInSecondFactor(
	ctx context.Context, in generated.SecondFactorInput,
) (*generated.SessionPayload, error) {
	grant, err := r.accounts.SignInSecondFactor(ctx, in.Token, in.Code)
	return sessionPayload(ctx, grant, err)
}

func (r identityAPI) SessionRefresh(ctx context.Context) (*generated.SessionPayload, error) {
	x := exchangeOf(ctx)
	grant, err := r.sessions.Refresh(ctx, x.cookie.Get(x.r))
	if errors.Is(err, sessions.ErrEnded) {
		return &generated.SessionPayload{}, nil
	}
	return sessionPayload(ctx, grant, err)
}

func (r identityAPI) SignOut(ctx context.Context) (*generated.Outcome, error) {
	x := exchangeOf(ctx)
	return signedOut(ctx, r.sessions.SignOut(ctx, x.cookie.Get(x.r)))
}

func (r identityAPI) SignOutEverywhere(ctx context.Context) (*generated.Outcome, error) {
	return signedOut(ctx, r.sessions.SignOutEverywhere(ctx))
}

func sessionPayload(ctx context.Context, grant sessions.Grant, err error) (*generated.SessionPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.SessionPayload{UserErrors: problems}, err
	}
	x := exchangeOf(ctx)
	x.cookie.Set(x.w, grant.RefreshToken)
	return &generated.SessionPayload{
		AccessToken: &grant.AccessToken, ExpiresInSeconds: seconds(sessions.AccessLifetime),
	}, nil
}

func signedOut(ctx context.Context, err error) (*generated.Outcome, error) {
	if x := exchangeOf(ctx); err == nil {
		x.cookie.Set(x.w, "")
	}
	return outcome(ctx, err)
}
