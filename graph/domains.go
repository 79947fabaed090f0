package graph

import (
	"cmp"
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/dnscheck"
	"waypost/internal/core/ids"
	"waypost/internal/domains"
	"waypost/internal/edge/projection"
)

func presentDomain(d domains.Domain) generated.Domain {
	shown := generated.Domain{
		ID: ids.Domain.Format(d.ID), Hostname: d.Hostname, DisplayName: domains.DisplayName(d.Hostname),
		Origin: d.Origin,
		Shared: d.Shared, Manageable: d.Manageable, Verified: d.VerifiedAt != nil,
		PointsHere:  d.Findings.PointsHere || d.Proof == "",
		ProofLostAt: d.ProofLostAt, CheckedAt: d.CheckedAt, DNSRecords: d.Records,
		CertificateRecord: d.CertificateRecord, DNSAnswers: d.Report.Answers,
		IsDefault: d.Default, CodeLength: d.CodeLength, EasyCodes: d.EasyCodes, RootURL: orNull(d.RootURL),
		FallbackURL: orNull(d.FallbackURL), BackupURL: orNull(d.BackupURL), AppSchemes: d.AppSchemes,
		Logo: d.Pages[projection.Look].Logo, Colour: d.Pages[projection.Look].Colour,
		AppleAppSiteAssociation: orNull(d.AppleAssociation), AssetLinks: orNull(d.AssetLinks),
		Findings: each(d.Report.Findings, func(f dnscheck.Finding) generated.DNSFinding {
			return generated.DNSFinding{Kind: generated.DNSFindingKind(f.Kind), Message: f.Message}
		}),
	}
	for _, state := range generated.AllPageState {
		if p, own := d.Pages[fromEnum[string](state)]; own {
			shown.Pages = append(shown.Pages, generated.DomainPage{
				State: state, Title: p.Title, Message: p.Message, Logo: p.Logo, Colour: p.Colour,
				ButtonLabel: p.ButtonLabel, ButtonURL: p.ButtonURL,
			})
		}
	}
	if c := d.Certificate; c != nil {
		shown.Certificate = &generated.Certificate{
			State: cmp.Or(generated.CertificateState(c.State), generated.CertificateStateNone), Uploaded: c.Uploaded,
			Issuer: orNull(c.Issuer), ExpiresAt: c.ExpiresAt, RenewAt: c.RenewAt, Problem: orNull(c.Problem),
		}
	}
	return shown
}

func pageOf(in generated.PageInput) projection.Page {
	return projection.Page{
		Title: value(in.Title), Message: value(in.Message), Logo: value(in.Logo), Colour: value(in.Colour),
		ButtonLabel: value(in.ButtonLabel), ButtonURL: value(in.ButtonURL),
	}
}

func (r domainsAPI) Domains(ctx context.Context) ([]generated.Domain, error) {
	found, err := r.domains.List(ctx)
	return each(found, presentDomain), err
}

func (r domainsAPI) Domain(ctx context.Context, id string) (*generated.Domain, error) {
	found, err := r.domains.Get(ctx, ids.Domain.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return new(presentDomain(found)), nil
}

func (r domainsAPI) PagePreview(
	ctx context.Context, state generated.PageState, page generated.PageInput,
) (*generated.PagePreview, error) {
	html, err := r.domains.Preview(ctx, fromEnum[string](state), pageOf(page))
	problems, err := userErrors(ctx, err)
	return &generated.PagePreview{HTML: orNull(html), UserErrors: problems}, err
}

func (r domainsAPI) DomainAdd(ctx context.Context, in generated.DomainAddInput) (*generated.DomainPayload, error) {
	added, err := r.domains.Add(ctx, in.Hostname, value(in.Shared))
	return domainPayload(ctx, added, err)
}

func (r domainsAPI) DomainVerify(ctx context.Context, id string) (*generated.DomainPayload, error) {
	checked, err := r.domains.Verify(ctx, ids.Domain.Parse(id))
	return domainPayload(ctx, checked, err)
}

func (r domainsAPI) DomainUpdate(
	ctx context.Context, id string, in generated.DomainUpdateInput,
) (*generated.DomainPayload, error) {
	edit := domains.Edit{
		IsDefault: in.IsDefault, EasyCodes: in.EasyCodes, CodeLength: in.CodeLength, RootURL: in.RootURL,
		FallbackURL: in.FallbackURL, BackupURL: in.BackupURL, AppSchemes: in.AppSchemes,
		AppleAssociation: in.AppleAppSiteAssociation, AssetLinks: in.AssetLinks, Pages: projection.Pages{},
	}
	for state, page := range map[string]*generated.PageInput{
		"unknown": in.UnknownPage, "expired": in.ExpiredPage, "deactivated": in.DeactivatedPage,
	} {
		if page != nil {
			edit.Pages[state] = pageOf(*page)
		}
	}
	if in.Look != nil {
		edit.Pages[projection.Look] = projection.Page{Logo: value(in.Look.Logo), Colour: value(in.Look.Colour)}
	}
	updated, err := r.domains.Update(ctx, ids.Domain.Parse(id), edit)
	return domainPayload(ctx, updated, err)
}

func (r domainsAPI) DomainRemove(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.domains.Remove(ctx, ids.Domain.Parse(id)))
}

func (r domainsAPI) CertificateUpload(
	ctx context.Context, id string, in generated.CertificateInput,
) (*generated.DomainPayload, error) {
	updated, err := r.domains.UploadCertificate(ctx, ids.Domain.Parse(id), in.Chain, in.PrivateKey)
	return domainPayload(ctx, updated, err)
}

func (r domainsAPI) CertificateRemove(ctx context.Context, id string) (*generated.DomainPayload, error) {
	updated, err := r.domains.RemoveCertificate(ctx, ids.Domain.Parse(id))
	return domainPayload(ctx, updated, err)
}

func domainPayload(ctx context.Context, d domains.Domain, err error) (*generated.DomainPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.DomainPayload{UserErrors: problems}, err
	}
	return &generated.DomainPayload{Domain: new(presentDomain(d))}, nil
}
