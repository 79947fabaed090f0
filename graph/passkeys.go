package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/identity/accounts"
)

func (r identityOfViewer) Passkeys(ctx context.Context, _ *generated.Viewer) ([]generated.Passkey, error) {
	found, err := r.accounts.Passkeys(ctx)
	return each(found, func(p accounts.Passkey) generated.Passkey {
		return generated.Passkey{ID: ids.Passkey.Format(p.ID), Name: p.Name, CreatedAt: p.CreatedAt,
			LastUsedAt: p.LastUsedAt}
	}), err
}

func ceremonyPayload(ctx context.Context, c accounts.Ceremony, err error) (*generated.CeremonyPayload, error) {
	problems, err := userErrors(ctx, err)
	return &generated.CeremonyPayload{Options: orNull(c.Options), Token: orNull(c.Token), UserErrors: problems}, err
}

func (r identityAPI) PasskeyBegin(ctx context.Context, in generated.PasswordInput) (*generated.CeremonyPayload, error) {
	ceremony, err := r.accounts.BeginPasskey(ctx, value(in.Password))
	return ceremonyPayload(ctx, ceremony, err)
}

func (r identityAPI) PasskeyAdd(
	ctx context.Context, in generated.PasskeyAnswer, name string,
) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.AddPasskey(ctx, in.Token, in.Credential, name))
}

func (r identityAPI) PasskeyRemove(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.RemovePasskey(ctx, ids.Passkey.Parse(id)))
}

func (r identityAPI) SignInPasskeyBegin(ctx context.Context) (*generated.CeremonyPayload, error) {
	ceremony, err := r.accounts.BeginPasskeySignIn()
	return ceremonyPayload(ctx, ceremony, err)
}

func (r identityAPI) SignInPasskey(ctx context.Context, in generated.PasskeyAnswer) (*generated.SessionPayload, error) {
	grant, err := r.accounts.SignInWithPasskey(ctx, in.Token, in.Credential)
	return sessionPayload(ctx, grant, err)
}
