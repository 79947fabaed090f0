package graph

import (
	"context"
	"encoding/base64"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/app"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/identity/accounts"
)

type viewerResolver struct{ *app.App }

func (q query) Viewer(ctx context.Context) (*generated.Viewer, error) {
	if caller, err := access.Caller(ctx); err != nil || caller.UserID == uuid.Nil {
		return nil, err
	}
	person, err := q.Accounts.Viewer(ctx)
	if err != nil {
		return nil, err
	}
	viewer := &generated.Viewer{
		ID: ids.User.Format(person.ID), Email: person.Email, Name: person.Name, HasPassword: person.PasswordHash != nil,
		TotpEnabled: person.TotpEnabled, RecoveryCodesLeft: len(person.RecoveryCodes),
	}
	if person.PlatformRole != nil {
		viewer.PlatformRole = new(toEnum[generated.PlatformRole](*person.PlatformRole))
	}
	return viewer, nil
}

func (q query) SignUpToken(ctx context.Context, token string) (*generated.SignUpToken, error) {
	offer, err := q.Accounts.Offer(ctx, token)
	if fault.CodeOf(err) == fault.InvalidToken {
		return nil, nil
	}
	shown := &generated.SignUpToken{Email: offer.Email, HasAccount: offer.HasAccount}
	if offer.Workspace != nil {
		shown.WorkspaceName, shown.Role = &offer.Workspace.Name, new(toEnum[generated.Role](offer.Invitation.Role))
	}
	return shown, err
}

func (m mutation) SignUp(ctx context.Context, in generated.EmailInput) (*generated.Outcome, error) {
	return outcome(ctx, m.Accounts.SignUp(ctx, in.Email))
}

func (m mutation) SignUpComplete(
	ctx context.Context, in generated.SignUpCompleteInput,
) (*generated.SessionPayload, error) {
	grant, err := m.Accounts.CompleteSignUp(ctx, accounts.Newcomer{
		Token: in.Token, Name: in.Name, Password: in.Password, WorkspaceName: value(in.WorkspaceName),
		AcceptsTerms: value(in.AcceptTerms),
	})
	return sessionPayload(ctx, grant, err)
}

func (m mutation) PasswordResetRequest(ctx context.Context, in generated.EmailInput) (*generated.Outcome, error) {
	return outcome(ctx, m.Accounts.RequestReset(ctx, in.Email))
}

func (m mutation) PasswordReset(ctx context.Context, in generated.PasswordResetInput) (*generated.Outcome, error) {
	return outcome(ctx, m.Accounts.ResetPassword(ctx, in.Token, in.NewPassword))
}

func (m mutation) PasswordChange(ctx context.Context, in generated.PasswordChangeInput) (*generated.Outcome, error) {
	return outcome(ctx, m.Accounts.ChangePassword(ctx, value(in.Password), in.NewPassword))
}

func (m mutation) AccountUpdate(ctx context.Context, in generated.AccountUpdateInput) (*generated.Outcome, error) {
	return outcome(ctx, m.Accounts.Rename(ctx, in.Name))
}

func (m mutation) AccountDelete(ctx context.Context, in generated.PasswordInput) (*generated.Outcome, error) {
	return signedOut(ctx, m.Accounts.Delete(ctx, value(in.Password)))
}

func (m mutation) TotpBegin(ctx context.Context, in generated.PasswordInput) (*generated.TotpBeginPayload, error) {
	enrolment, err := m.Accounts.BeginTOTP(ctx, value(in.Password))
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.TotpBeginPayload{UserErrors: problems}, err
	}
	return &generated.TotpBeginPayload{
		Secret: &enrolment.Secret,
		QRCode: new("data:image/png;base64," + base64.StdEncoding.EncodeToString(enrolment.QRCode)),
	}, nil
}

func (m mutation) TotpConfirm(
	ctx context.Context, in generated.TotpConfirmInput,
) (*generated.RecoveryCodesPayload, error) {
	codes, err := m.Accounts.ConfirmTOTP(ctx, in.Code)
	return recoveryCodesPayload(ctx, codes, err)
}

func (m mutation) TotpDisable(ctx context.Context, in generated.PasswordInput) (*generated.Outcome, error) {
	return outcome(ctx, m.Accounts.DisableTOTP(ctx, value(in.Password)))
}

func (m mutation) RecoveryCodesRenew(
	ctx context.Context, in generated.PasswordInput,
) (*generated.RecoveryCodesPayload, error) {
	codes, err := m.Accounts.RenewRecoveryCodes(ctx, value(in.Password))
	return recoveryCodesPayload(ctx, codes, err)
}

func recoveryCodesPayload(ctx context.Context, codes []string, err error) (*generated.RecoveryCodesPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.RecoveryCodesPayload{UserErrors: problems}, err
	}
	return &generated.RecoveryCodesPayload{RecoveryCodes: codes}, nil
}
