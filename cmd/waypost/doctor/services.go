package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/oschwald/maxminddb-golang/v2"
	"golang.org/x/oauth2"

	"waypost/internal/core/dnscheck"
)

// Both sources publish at least monthly.
const staleGeoIP = 90 * 24 * time.Hour

func (in *Installation) checkDNS(ctx context.Context, n *notes) {
	s := in.Settings
	var authority string
	if s.Certificates.Managed() {
		authority = s.Certificates.CAAIdentity
	}
	for _, host := range slices.Compact([]string{s.APIURL.Hostname, s.Domains.ShortURL.Hostname, s.Domains.Target}) {
		if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil ||
			strings.HasSuffix("."+host, ".localhost") {
			n.ok(host + " needs no record.")
		} else if host != "" {
			n.judgeName(host, s.Domains.Resolver.Check(ctx, dnscheck.Wanted{Hostname: host, Authority: authority}),
				authority)
		}
	}
}

func (n *notes) judgeName(host string, report dnscheck.Report, authority string) {
	addresses := slices.Concat(dnscheck.Values(report.Answers, "A"), dnscheck.Values(report.Answers, "AAAA"))
	switch {
	case len(addresses) == 0 && report.Has(dnscheck.LookupFailed):
		n.fail("DNS gave no answer for "+host+".",
			"Check the name's servers and DNSSEC, and this machine's resolver or WAYPOST_DNS_RESOLVER.")
	case len(addresses) == 0 || report.Has(dnscheck.ZoneDoubled):
		n.fail(host+" has no address.",
			"Add an A record for it, with the public address of this server or its load balancer.")
	case report.Has(dnscheck.CAAForbids):
		n.fail("A CAA record keeps "+host+" from getting a certificate.",
			fmt.Sprintf("Add the CAA record: 0 issue %q.", authority))
	default:
		n.ok(host + " leads to " + strings.Join(addresses, ", ") + ".")
	}
}

// checkPayments reads the lists that reconciling needs, which a restricted key may not.
func (in *Installation) checkPayments(ctx context.Context, n *notes) {
	through := in.Settings.Payments.Current()
	if through == nil {
		return
	}
	if _, err := through.History(ctx, time.Now(), time.Now()); err != nil {
		n.fail(err.Error(), "Give "+through.Name()+"'s secret key, with the rights that docs/billing.md lists.")
	} else {
		n.ok("The key can list " + through.Name() + "'s payments, refunds and disputes.")
	}
}

func (in *Installation) checkSignOn(ctx context.Context, n *notes) {
	issuer := in.Settings.SSO.Issuer
	if issuer == "" {
		return
	}
	if _, err := oidc.NewProvider(ctx, issuer); err != nil {
		n.fail(err.Error(), "Set WAYPOST_OIDC_ISSUER to the issuer exactly as the provider spells it.")
	} else {
		n.ok(issuer + " describes itself.")
	}
}

func (in *Installation) checkMail(ctx context.Context, n *notes) {
	if in.Settings.Mail.SMTPURL == "" {
		n.warn("No server is set, so nobody gets a sign-up link or a receipt.",
			"Set WAYPOST_SMTP_URL and WAYPOST_MAIL_FROM.")
	} else if err := in.Settings.Mail.Greet(ctx); err != nil {
		n.fail(err.Error(), mailRemedy(err))
	} else {
		n.ok("The server accepts the connection and any password given. Nothing was sent.")
	}
}

func mailRemedy(err error) string {
	if _, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		return "The OAuth client was refused. Check its ID, and whether its secret has expired."
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return "Use the name that is on the mail server's certificate, or have this machine trust its authority."
	}
	return "Correct WAYPOST_SMTP_URL. Microsoft 365 needs OAuth, as docs/sign-in.md shows. " +
		"Some hosting providers block mail ports until asked."
}

func (in *Installation) checkGeoIP(_ context.Context, n *notes) {
	const update = "Run `waypost geoip update`, with the same settings or --data."
	path := in.Settings.GeoIP.Path
	if path == "" {
		n.warn("No database is set, so clicks have no country.", "Set WAYPOST_GEOIP_DB to a path. "+update)
		return
	}
	db, err := maxminddb.Open(path)
	if err != nil {
		n.warn("Clicks have no country: "+err.Error(), update)
		return
	}
	defer func() { _ = db.Close() }()
	built := db.Metadata.BuildTime()
	if seen := db.Metadata.DatabaseType + " of " + built.UTC().Format(time.DateOnly); time.Since(built) > staleGeoIP {
		n.warn(seen+" is out of date.", update)
	} else {
		n.ok(seen + ".")
	}
}
