package graph

import (
	"cmp"
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/identity/company"
)

func (r identityOfTenant) CompanySignIn(ctx context.Context, _ *generated.Tenant) (*generated.CompanySignIn, error) {
	p, err := r.company.Provider(ctx)
	claims, claimsErr := r.company.MailDomains(ctx)
	return &generated.CompanySignIn{
		Protocol: toOptionalEnum[generated.SignInProtocol](orNull(string(p.Protocol))), Issuer: p.Issuer,
		ClientID: p.ClientID,
		Metadata: p.Metadata, NewcomerRole: toOptionalEnum[generated.Role](orNull(string(p.NewcomerRole))),
		UsesScim: p.UsesSCIM,
		MailDomains: each(claims, func(d company.MailDomain) generated.MailDomain {
			return generated.MailDomain{ID: ids.MailDomain.Format(d.ID), Name: d.Name, Verified: d.Verified,
				Record: new(d.Record())}
		}),
	}, cmp.Or(err, claimsErr)
}

func (r identityAPI) MailDomainAdd(ctx context.Context, name string) (*generated.Outcome, error) {
	return outcome(ctx, r.company.AddMailDomain(ctx, name))
}

func (r identityAPI) MailDomainVerify(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.company.VerifyMailDomain(ctx, ids.MailDomain.Parse(id)))
}

func (r identityAPI) MailDomainRemove(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.company.RemoveMailDomain(ctx, ids.MailDomain.Parse(id)))
}

func (r identityAPI) SignInProviderSet(
	ctx context.Context, given *generated.SignInProviderInput,
) (*generated.Outcome, error) {
	in := value(given)
	return outcome(ctx, r.company.SetProvider(ctx, company.Provider{
		Protocol: fromEnum[company.Protocol](in.Protocol), Issuer: value(in.Issuer), ClientID: value(in.ClientID),
		ClientSecret: value(in.ClientSecret), Metadata: value(in.Metadata),
		NewcomerRole: fromEnum[access.Role](value(in.NewcomerRole)),
	}))
}

func (r identityAPI) ScimTokenRenew(ctx context.Context) (*generated.ScimTokenPayload, error) {
	token, err := r.company.RenewSCIMToken(ctx, true)
	problems, err := userErrors(ctx, err)
	return &generated.ScimTokenPayload{Token: orNull(token), UserErrors: problems}, err
}

func (r identityAPI) ScimTokenRevoke(ctx context.Context) (*generated.Outcome, error) {
	_, err := r.company.RenewSCIMToken(ctx, false)
	return outcome(ctx, err)
}
