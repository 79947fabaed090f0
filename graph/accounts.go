package graph

import (
	"context"
	"encoding/base64"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/identity/accounts"
)

func (r identityAPI) Viewer(ctx context.Context) (*generated.Viewer, error) {
	caller, err := access.Caller(ctx)
	if err != nil || caller.UserID == uuid.Nil {
		return nil, err
	}
	person, err := r.accounts.Viewer(ctx)
	if err != nil {
		return nil, err
	}
	viewer := &generated.Viewer{
		ID: ids.User.Format(person.ID), Email: person.Email, Name: person.Name, HasPassword: person.PasswordHash != nil,
		TotpEnabled: person.TotpEnabled, RecoveryCodesLeft: len(person.RecoveryCodes),
		ThroughCompany: caller.ConfinedTo != uuid.Nil,
	}
	if person.PlatformRole != nil && !viewer.ThroughCompany {
		viewer.PlatformRole = new(toEnum[generated.PlatformRole](*person.PlatformRole))
	}
	return viewer, nil
}

func (r identityAPI) SignUpToken(ctx context.Context, token string) (*generated.SignUpToken, error) {
	offer, err := r.accounts.Offer(ctx, token)
	if fault.CodeOf(err) == fault.InvalidToken {
		return nil, nil
	}
	shown := &generated.SignUpToken{Email: offer.Email, HasAccount: offer.HasAccount}
	if offer.Workspace != nil {
		shown.WorkspaceName, shown.Role = &offer.Workspace.Name, new(toEnum[generated.Role](offer.Invitation.Role))
	}
	return shown, err
}

func (r identityAPI) SignUp(ctx context.Context, in generated.EmailInput) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.SignUp(ctx, in.Email))
}

func (r identityAPI) SignUpComplete(
	ctx context.Context, in generated.SignUpCompleteInput,
) (*generated.SessionPayload, error) {
	grant, err := r.accounts.CompleteSignUp(ctx, accounts.Newcomer{
		Token: in.Token, Name: in.Name, Password: in.Password, WorkspaceName: value(in.WorkspaceName),
		AcceptsTerms: value(in.AcceptTerms),
	})
	return sessionPayload(ctx, grant, err)
}

func (r identityAPI) PasswordResetRequest(ctx context.Context, in generated.EmailInput) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.RequestReset(ctx, in.Email))
}

func (r identityAPI) PasswordResetOpen(ctx context.Context, token string) (bool, error) {
	return r.accounts.CanReset(ctx, token)
}

func (r identityAPI) PasswordReset(ctx context.Context, in generated.PasswordResetInput) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.ResetPassword(ctx, in.Token, in.NewPassword))
}

func (r identityAPI) PasswordChange(ctx context.Context, in generated.PasswordChangeInput) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.ChangePassword(ctx, value(in.Password), in.NewPassword))
}

func (r identityAPI) AccountUpdate(ctx context.Context, in generated.AccountUpdateInput) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.Rename(ctx, in.Name))
}

func (r identityAPI) AccountDelete(ctx context.Context, in generated.PasswordInput) (*generated.Outcome, error) {
	return signedOut(ctx, r.accounts.Delete(ctx, value(in.Password)))
}

func (r identityAPI) TotpBegin(ctx context.Context, in generated.PasswordInput) (*generated.TotpBeginPayload, error) {
	enrolment, err := r.accounts.BeginTOTP(ctx, value(in.Password))
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.TotpBeginPayload{UserErrors: problems}, err
	}
	return &generated.TotpBeginPayload{
		Secret: &enrolment.Secret,
		QRCode: new("data:image/png;base64," + base64.StdEncoding.EncodeToString(enrolment.QRCode)),
	}, nil
}

func (r identityAPI) TotpConfirm(
	ctx context.Context, in generated.TotpConfirmInput,
) (*generated.RecoveryCodesPayload, error) {
	codes, err := r.accounts.ConfirmTOTP(ctx, in.Code)
	return recoveryCodesPayload(ctx, codes, err)
}

func (r identityAPI) TotpDisable(ctx context.Context, in generated.PasswordInput) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.DisableTOTP(ctx, value(in.Password)))
}

func (r identityAPI) RecoveryCodesRenew(
	ctx context.Context, in generated.PasswordInput,
) (*generated.RecoveryCodesPayload, error) {
	codes, err := r.accounts.RenewRecoveryCodes(ctx, value(in.Password))
	return recoveryCodesPayload(ctx, codes, err)
}

func recoveryCodesPayload(ctx context.Context, codes []string, err error) (*generated.RecoveryCodesPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.RecoveryCodesPayload{UserErrors: problems}, err
	}
	return &generated.RecoveryCodesPayload{RecoveryCodes: codes}, nil
}
