// Package dnscheck owns asking DNS about a customer's domain, and saying what is wrong with the answers.
package dnscheck

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/miekg/dns"
	"golang.org/x/net/publicsuffix"
)

const maxAnswers = 30

// Wanted is what a domain's records should say.
type Wanted struct {
	Hostname, Proof string
	// Target is the name to be a CNAME of, and Addresses are where it leads.
	Target    string
	Addresses []string
	// Authority must be allowed by any CAA record, and Delegation is what _acme-challenge may be a
	// CNAME of. Either may be empty.
	Authority, Delegation string
}

// ProofName is where the TXT proof goes. The hostname itself cannot hold one beside a CNAME.
func ProofName(hostname string) string { return "_waypost." + hostname }

// ChallengeName is where an authority looks for a DNS-01 answer.
func ChallengeName(hostname string) string { return "_acme-challenge." + hostname }

// Zone guesses a hostname's zone as its registered domain.
func Zone(hostname string) string {
	zone, _ := publicsuffix.EffectiveTLDPlusOne(hostname)
	return zone
}

// Report is what a check found. It is stored.
type Report struct {
	Proven bool `json:"proven"`
	// Unknown means that the proof could not be asked for, which is not its absence.
	Unknown    bool      `json:"unknown"`
	PointsHere bool      `json:"pointsHere"`
	Delegated  bool      `json:"delegated"`
	Answers    []Record  `json:"answers"`
	Findings   []Finding `json:"findings"`
}

// Finding is one thing that is wrong.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
}

// Kind names a finding for programs.
type Kind string

// Every kind.
const (
	ProofMissing Kind = "PROOF_MISSING"
	ProofWrong   Kind = "PROOF_WRONG"
	ZoneDoubled  Kind = "ZONE_DOUBLED"
	NoRecord     Kind = "NO_RECORD"
	WrongTarget  Kind = "WRONG_TARGET"
	StrayAAAA    Kind = "STRAY_AAAA"
	CAAForbids   Kind = "CAA_FORBIDS"
	LookupFailed Kind = "LOOKUP_FAILED"
)

// Has reports whether the check found this.
func (r Report) Has(kind Kind) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Kind == kind })
}

func (r *Report) find(kind Kind, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{kind, fmt.Sprintf(format, args...)})
}

// Check asks its questions side by side, so that a dead resolver costs one timeout.
func (r Resolver) Check(ctx context.Context, want Wanted) Report {
	var proof, traffic, authority, delegation Report
	var group sync.WaitGroup
	group.Go(func() { proof = r.checkProof(ctx, want) })
	group.Go(func() { traffic = r.checkTraffic(ctx, want) })
	group.Go(func() { authority = r.checkAuthority(ctx, want) })
	if want.Delegation != "" {
		delegation.Answers, _ = r.Lookup(ctx, ChallengeName(want.Hostname), dns.TypeCNAME) // It is optional.
	}
	group.Wait()
	report := Report{
		Proven: proof.Proven, Unknown: proof.Unknown, PointsHere: traffic.PointsHere,
		Delegated: slices.Contains(Values(delegation.Answers, "CNAME"), want.Delegation),
		Findings:  slices.Concat(proof.Findings, traffic.Findings, authority.Findings),
	}
	for _, answer := range slices.Concat(proof.Answers, traffic.Answers, authority.Answers, delegation.Answers) {
		answer.Value = fmt.Sprintf("%.300s", answer.Value)
		if !slices.Contains(report.Answers, answer) && len(report.Answers) < maxAnswers {
			report.Answers = append(report.Answers, answer)
		}
	}
	return report
}

func (r Resolver) checkProof(ctx context.Context, want Wanted) (report Report) {
	name := ProofName(want.Hostname)
	// Some DNS hosts keep the quotes that were pasted in.
	proves := func(records []Record) bool {
		return slices.ContainsFunc(Values(records, "TXT"), func(value string) bool {
			return strings.Trim(value, `\" `) == want.Proof
		})
	}
	var err error
	if report.Answers, err = r.Lookup(ctx, name, dns.TypeTXT); err != nil {
		report.Unknown = true
		report.find(LookupFailed, "DNS gave no answer for %s. Check the domain's name servers and DNSSEC.", name)
		return report
	}
	if report.Proven = proves(report.Answers); report.Proven {
		return report
	}
	if doubled, _ := r.Lookup(ctx, name+"."+Zone(want.Hostname), dns.TypeTXT); proves(doubled) {
		report.Answers = append(report.Answers, doubled...)
		report.findDoubled(name, Zone(want.Hostname))
	} else if len(Values(report.Answers, "TXT")) > 0 {
		report.find(ProofWrong, "The TXT record at %s has another value. Set it to the one shown here.", name)
	} else {
		report.find(ProofMissing,
			"There is no TXT record at %s yet. A new record can take a few minutes to show.", name)
	}
	return report
}

func (r *Report) findDoubled(name, zone string) {
	short := strings.TrimSuffix(name, "."+zone)
	if name == zone {
		short = "@"
	}
	r.find(ZoneDoubled, "The record is at %s.%s. Your DNS host adds the zone itself, so enter the name as just %s.",
		name, zone, short)
}

func (r Resolver) checkTraffic(ctx context.Context, want Wanted) (report Report) {
	host := want.Hostname
	for _, recordType := range []uint16{dns.TypeCNAME, dns.TypeA, dns.TypeAAAA} {
		records, err := r.Lookup(ctx, host, recordType)
		if err != nil {
			report.find(LookupFailed, "DNS gave no answer for %s.", host)
			return report
		}
		report.Answers = append(report.Answers, records...)
	}
	aliases, four, six := Values(report.Answers, "CNAME"), Values(report.Answers, "A"), Values(report.Answers, "AAAA")
	foreign := func(addresses []string) []string {
		return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
			return slices.Contains(want.Addresses, address)
		})
	}
	switch {
	case slices.Contains(aliases, want.Target) || (len(four)+len(six) > 0 && len(foreign(four))+len(foreign(six)) == 0):
		report.PointsHere = true
	case len(four) > 0 && len(foreign(four)) == 0:
		report.find(StrayAAAA, "An AAAA record sends IPv6 visitors, and the certificate authority, to %s. Delete it.",
			foreign(six)[0])
	case len(aliases)+len(four)+len(six) > 0:
		report.find(WrongTarget, "%s leads to %s, not here. That is fine behind a CDN, or until you move in.", host,
			slices.Concat(aliases, foreign(four), foreign(six))[0])
	default:
		doubled, _ := r.Lookup(ctx, host+"."+Zone(host), dns.TypeA)
		report.Answers = doubled
		if len(doubled) > 0 && (doubled[0].Value == want.Target || slices.Contains(want.Addresses, doubled[0].Value)) {
			report.findDoubled(host, Zone(host))
		} else {
			report.find(NoRecord, "%s has no CNAME or address yet.", host)
		}
	}
	return report
}

// checkAuthority climbs towards the root, since the closest name with any CAA record decides.
func (r Resolver) checkAuthority(ctx context.Context, want Wanted) (report Report) {
	for name, more := want.Hostname, want.Authority != ""; more; _, name, more = strings.Cut(name, ".") {
		records, err := r.Lookup(ctx, name, dns.TypeCAA)
		if err != nil {
			return report
		}
		if len(Values(records, "CAA")) == 0 {
			continue
		}
		var issuers []string
		for _, value := range Values(records, "CAA") {
			if issuer, restricts := strings.CutPrefix(value, "issue "); restricts {
				issuer, _, _ = strings.Cut(issuer, ";")
				issuers = append(issuers, strings.ToLower(strings.TrimSpace(issuer)))
			}
		}
		if report.Answers = records; len(issuers) > 0 && !slices.Contains(issuers, want.Authority) {
			report.find(CAAForbids, `The CAA records at %s shut out our certificate authority. Add one: 0 issue "%s".`,
				name, want.Authority)
		}
		break
	}
	return report
}
