package lookup

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/internal/edge/projection"
)

var errNoCertificateKey = errors.New("no key in WAYPOST_CERTIFICATE_KEY opens its private key")

// FindHost begins a search. It fills in Host.
func (s *Store) FindHost(search *Search) Outcome {
	search.Tier, search.Wasted, search.began = NoTier, false, time.Time{}
	// Asked before the cache is read, or a feed could catch up in between and vouch for an old copy.
	search.trusted = s.caughtUp()

	search.query.SetHost(projection.KindHost, search.Hostname)
	record, outcome := s.find(search)
	if outcome == Found && search.Host.Decode(record) != nil {
		outcome = Unavailable
	}
	if outcome != Found {
		search.Host = projection.Host{}
	}
	return outcome
}

// FindSite goes on with a search that has looked for its host. It fills in Site.
func (s *Store) FindSite(search *Search) Outcome {
	if !search.Host.HasSite {
		return Absent
	}
	search.query.SetHost(projection.KindSite, search.Hostname)
	record, outcome := s.find(search)
	if outcome == Found && (search.Site.Decode(record) != nil || !search.Host.IsOf(search.Site.Owner)) {
		return Unavailable
	}
	return outcome
}

// FindOwnersSite is FindSite for what the owner chose, which is Absent while it is suspended or deleted.
func (s *Store) FindOwnersSite(search *Search) Outcome {
	if search.Host.HasSite && search.Host.Owner != uuid.Nil {
		var owner projection.Record
		search.query.SetTenant(&search.Host.Owner)
		if outcome := s.findRecord(search, &owner); outcome != Found {
			return outcome
		}
		if owner.State != projection.Live {
			return Absent
		}
	}
	return s.FindSite(search)
}

// FindCertificate returns the certificate of the search's hostname, or nil. While a new one cannot
// be opened, the one before it is returned.
func (s *Store) FindCertificate(search *Search) (*tls.Certificate, Outcome) {
	if outcome := s.FindHost(search); outcome != Found {
		return nil, outcome
	}
	if !search.Host.HasCertificate {
		return nil, Absent
	}
	search.query.SetHost(projection.KindCertificate, search.Hostname)
	record, outcome := s.find(search)
	if outcome != Found {
		return nil, outcome
	}
	entry := s.cache.certificates.entry(projection.Key(search.query.Exact))
	if entry == nil { // pushed out already
		entry = &detail{held: outdated(record)}
	}
	entry.open.Do(func() {
		certificate, err := s.openCertificate(string(search.Hostname), entry.held.record())
		if err != nil {
			s.options.Log.Error("cannot use a certificate", "hostname", string(search.Hostname), "error", err)
			return
		}
		entry.opened.Store(certificate)
	})
	if certificate := entry.opened.Load(); certificate != nil {
		return certificate, Found
	}
	return nil, Unavailable
}

// openCertificate leaves the chain unparsed: a handshake only sends it.
func (s *Store) openCertificate(hostname string, record []byte) (*tls.Certificate, error) {
	var stored projection.Certificate
	if err := stored.Decode(record); err != nil {
		return nil, err
	}
	if len(stored.Chain) == 0 {
		return nil, fmt.Errorf("%w: no chain", projection.ErrUnreadable)
	}
	der, _, err := s.options.CertificateKey.Open("certificate "+hostname, stored.SealedKey)
	if err != nil {
		return nil, errNoCertificateKey
	}
	key, err := x509.ParsePKCS8PrivateKey(der)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: stored.Chain, PrivateKey: key}, nil
}
