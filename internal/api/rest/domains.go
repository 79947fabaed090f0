package rest

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/core/dnscheck"
	"waypost/internal/core/ids"
	"waypost/internal/domains"
)

var domainsTag = []string{"Domains"}

func (a api) domainOperations() {
	register(a, huma.Operation{
		OperationID: "addDomain", Method: http.MethodPost, Path: "/domains", Tags: domainsTag,
		DefaultStatus: http.StatusCreated, Summary: "Add a domain",
		Description: "Set the `dnsRecords` of the answer, and it is verified by itself. Needs `DOMAINS_WRITE`.",
	}, func(ctx context.Context, in *struct{ Body NewDomain }) (*reply[Domain], error) {
		return showDomain(a.Domains.Add(ctx, in.Body.Hostname, false))
	})
	register(a, huma.Operation{
		OperationID: "listDomains", Method: http.MethodGet, Path: "/domains", Tags: domainsTag, Summary: "List domains",
		Description: "Your own, and then the shared ones. Needs `LINKS_READ`.",
	}, func(ctx context.Context, _ *struct{}) (*reply[List[Domain]], error) {
		all, err := a.Domains.List(ctx)
		return whole(all, presentDomain, err)
	})
	register(a, huma.Operation{
		OperationID: "getDomain", Method: http.MethodGet, Path: "/domains/{id}", Tags: domainsTag,
		Summary: "Read a domain", Description: "Needs `LINKS_READ`.",
	}, func(ctx context.Context, in *Identified) (*reply[Domain], error) {
		return showDomain(a.Domains.Get(ctx, ids.Domain.Parse(in.ID)))
	})
	register(a, huma.Operation{
		OperationID: "verifyDomain", Method: http.MethodPost, Path: "/domains/{id}/verify", Tags: domainsTag,
		Summary: "Check a domain's DNS now", Description: "`problems` says what is missing. Needs `DOMAINS_WRITE`.",
	}, func(ctx context.Context, in *Identified) (*reply[Domain], error) {
		return showDomain(a.Domains.Verify(ctx, ids.Domain.Parse(in.ID)))
	})
	register(a, huma.Operation{
		OperationID: "updateDomain", Method: http.MethodPatch, Path: "/domains/{id}", Tags: domainsTag,
		Summary:     "Edit a verified domain",
		Description: "An absent field is left as it is, and an empty one is cleared. Needs `DOMAINS_WRITE`.",
	}, func(ctx context.Context, in *struct {
		Identified
		Body DomainEdit
	}) (*reply[Domain], error) {
		e := in.Body
		return showDomain(a.Domains.Update(ctx, ids.Domain.Parse(in.ID), domains.Edit{
			IsDefault: e.IsDefault, EasyCodes: e.EasyCodes, CodeLength: e.CodeLength, RootURL: e.RootURL,
			FallbackURL: e.FallbackURL, BackupURL: e.BackupURL,
		}))
	})
	register(a, huma.Operation{
		OperationID: "removeDomain", Method: http.MethodDelete, Path: "/domains/{id}", Tags: domainsTag,
		Summary: "Remove a domain", Description: "Its links stop. Their codes stay yours. Needs `DOMAINS_WRITE`.",
	}, func(ctx context.Context, in *Identified) (*noContent, error) {
		return &noContent{}, a.Domains.Remove(ctx, ids.Domain.Parse(in.ID))
	})
}

// NewDomain is a domain to add.
type NewDomain struct {
	Hostname string `json:"hostname" doc:"Such as go.example.com."`
}

// DomainEdit changes a domain.
type DomainEdit struct {
	IsDefault   *bool   `json:"isDefault,omitempty" doc:"Whether new links go here."`
	EasyCodes   *bool   `json:"easyCodes,omitempty" doc:"Whether random codes are easy to type from print."`
	CodeLength  *int    `json:"codeLength,omitempty" doc:"The length of random codes."`
	RootURL     *string `json:"rootUrl,omitempty" doc:"Where the bare domain leads."`
	FallbackURL *string `json:"fallbackUrl,omitempty" doc:"Where unknown codes lead."`
	BackupURL   *string `json:"backupUrl,omitempty" doc:"Where visitors go while a link's destination is gone."`
}

// Domain is a hostname for links.
type Domain struct {
	ID          string      `json:"id" doc:"Opaque."`
	Hostname    string      `json:"hostname" doc:"In ASCII."`
	Shared      bool        `json:"shared" doc:"Whether it is the service's."`
	Verified    bool        `json:"verified" doc:"Whether links can be made on it."`
	PointsHere  bool        `json:"pointsHere" doc:"Whether its visitors reach the service."`
	IsDefault   bool        `json:"isDefault" doc:"Whether new links go here."`
	EasyCodes   bool        `json:"easyCodes" doc:"Whether random codes are easy to type from print."`
	CodeLength  int         `json:"codeLength" doc:"The length of random codes."`
	RootURL     *string     `json:"rootUrl" doc:"Where the bare domain leads."`
	FallbackURL *string     `json:"fallbackUrl" doc:"Where unknown codes lead."`
	BackupURL   *string     `json:"backupUrl" doc:"Where visitors go while a link's destination is gone."`
	DNSRecords  []DNSRecord `json:"dnsRecords" doc:"What to set. Empty without DOMAINS_WRITE."`
	Problems    []string    `json:"problems" doc:"What the last check of its DNS found wrong, as sentences."`
	Certificate *string     `json:"certificate" doc:"The state of its certificate, where the service has one to get."`
}

// DNSRecord is a record to set.
type DNSRecord struct {
	Type  string `json:"type" doc:"Such as TXT or CNAME."`
	Name  string `json:"name" doc:"In full."`
	Value string `json:"value" doc:"What it must hold."`
}

func presentDomain(d domains.Domain) Domain {
	shown := Domain{
		ID: ids.Domain.Format(d.ID), Hostname: d.Hostname, Shared: d.Shared, Verified: d.VerifiedAt != nil,
		PointsHere: d.Findings.PointsHere || d.Proof == "", IsDefault: d.Default, EasyCodes: d.EasyCodes,
		CodeLength: d.CodeLength, RootURL: orNull(d.RootURL), FallbackURL: orNull(d.FallbackURL),
		BackupURL:  orNull(d.BackupURL),
		DNSRecords: each(d.Records, func(r dnscheck.Record) DNSRecord { return DNSRecord{r.Type, r.Name, r.Value} }),
		Problems:   each(d.Report.Findings, func(f dnscheck.Finding) string { return f.Message }),
	}
	if d.Certificate != nil {
		shown.Certificate = orNull(string(d.Certificate.State))
	}
	return shown
}

func showDomain(d domains.Domain, err error) (*reply[Domain], error) {
	if err != nil {
		return nil, err
	}
	return &reply[Domain]{presentDomain(d)}, nil
}
