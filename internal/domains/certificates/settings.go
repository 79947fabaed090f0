package certificates

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/google/uuid"
	"github.com/miekg/dns"

	"waypost/internal/core/keyring"
	"waypost/internal/platform/mail"
)

// Settings name the certificate authority, and the zone that is delegated for DNS-01.
type Settings struct {
	Key         keyring.Keyring `env:"CERTIFICATE_KEY"`
	Directory   string          `env:"ACME_DIRECTORY"`
	Roots       Roots           `env:"ACME_ROOTS_FILE"`
	Email       string          `env:"ACME_EMAIL"`
	CAAIdentity string          `env:"ACME_CAA_IDENTITY" envDefault:"letsencrypt.org"`
	Zone        string          `env:"ACME_ZONE"`
	ZoneServer  string          `env:"ACME_ZONE_SERVER"`
	ZoneAddr    string          `env:"ACME_ZONE_ADDR" envDefault:"127.0.0.1:8053"`
}

// Managed reports whether certificates are ordered from an authority.
func (s Settings) Managed() bool { return s.Directory != "" }

// DelegationTarget returns the name to which a domain's _acme-challenge may be a CNAME, or "" without a zone.
func (s Settings) DelegationTarget(domainID uuid.UUID) string {
	if s.Zone == "" {
		return ""
	}
	return domainID.String() + "." + strings.TrimSuffix(dns.CanonicalName(s.Zone), ".")
}

// Check refuses values that parse but cannot work.
func (s Settings) Check() error {
	directory, err := url.Parse(s.Directory)
	_, badEmail := mail.Address(s.Email)
	switch {
	case s.Managed() && (err != nil || directory.Scheme != "https" || directory.Host == ""):
		return fmt.Errorf("WAYPOST_ACME_DIRECTORY must be an https URL, not %q", s.Directory)
	case s.Managed() && s.Key.Empty():
		return errors.New("WAYPOST_ACME_DIRECTORY needs WAYPOST_CERTIFICATE_KEY")
	case s.Email != "" && badEmail != nil:
		return fmt.Errorf("WAYPOST_ACME_EMAIL must be an e-mail address, not %q", s.Email)
	case s.Zone != "" && !isDomainName(s.Zone):
		return fmt.Errorf("WAYPOST_ACME_ZONE must be a domain name, not %q", s.Zone)
	case s.Zone != "" && !isDomainName(s.ZoneServer):
		return errors.New("WAYPOST_ACME_ZONE needs WAYPOST_ACME_ZONE_SERVER, the hostname in the zone's NS record")
	}
	return nil
}

func isDomainName(name string) bool {
	labels, ok := dns.IsDomainName(name)
	return ok && labels > 1 && !strings.ContainsAny(name, ":/@* ")
}

// Roots is a setting: a PEM file of the roots that the authority's own HTTPS chains to.
type Roots struct{ pool *x509.CertPool }

// UnmarshalText reads the named file.
func (r *Roots) UnmarshalText(path []byte) error {
	text, err := os.ReadFile(string(path))
	if err != nil {
		return err
	}
	if r.pool = x509.NewCertPool(); !r.pool.AppendCertsFromPEM(text) {
		return fmt.Errorf("%s holds no certificate", path)
	}
	return nil
}
