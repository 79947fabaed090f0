package projection

import (
	"encoding/binary"
	"fmt"

	"github.com/google/uuid"
)

// A hostname has three records with one version, which are written together. Every visit needs
// the small Host, so the Site and the Certificate are kept apart from it.

// Host says whose links a hostname serves.
type Host struct {
	Version Version
	// Owner is uuid.Nil while no tenant owns the name.
	Owner uuid.UUID
	// Also is the other tenant while the name changes hands, and else uuid.Nil.
	Also uuid.UUID
	// Shared means that any tenant's links are served.
	Shared bool
	// These say whether the other two records hold anything.
	HasSite, HasCertificate bool
}

const (
	flagShared         = 0b001
	flagHasSite        = 0b010
	flagHasCertificate = 0b100

	versionEnd = 7
	ownerEnd   = versionEnd + len(uuid.Nil)
)

var errDamagedHost = fmt.Errorf("%w: not a hostname's record of this format", ErrUnreadable)

// Serves reports whether a tenant's links are served on the hostname.
func (h *Host) Serves(tenant uuid.UUID) bool { return h.Shared || h.IsOf(tenant) }

// IsOf reports whether the name is the tenant's, or is passing to or from it.
func (h *Host) IsOf(tenant uuid.UUID) bool {
	return h.Owner == tenant || h.Also == tenant && tenant != uuid.Nil
}

// Encode returns the record's stored form.
func (h *Host) Encode() []byte {
	var flags byte
	for flag, set := range map[byte]bool{
		flagShared: h.Shared, flagHasSite: h.HasSite, flagHasCertificate: h.HasCertificate,
	} {
		if set {
			flags |= flag
		}
	}
	out := append(append(appendVersion(nil, h.Version), h.Owner[:]...), flags)
	if h.Also != uuid.Nil {
		out = append(out, h.Also[:]...)
	}
	return out
}

// Decode reads a stored record without allocating.
func (h *Host) Decode(raw []byte) error {
	if len(raw) != ownerEnd+1 && len(raw) != ownerEnd+1+len(h.Also) || raw[0] != recordFormat ||
		raw[ownerEnd]&^(flagShared|flagHasSite|flagHasCertificate) != 0 {
		return errDamagedHost
	}
	flags := raw[ownerEnd]
	*h = Host{
		Version: VersionOf(raw), Owner: uuid.UUID(raw[versionEnd:ownerEnd]),
		Shared: flags&flagShared != 0, HasSite: flags&flagHasSite != 0, HasCertificate: flags&flagHasCertificate != 0,
	}
	copy(h.Also[:], raw[ownerEnd+1:])
	return nil
}

// Site is all that a hostname serves besides links.
type Site struct {
	Version Version
	// Owner lets a node tell that a stale copy was an earlier owner's.
	Owner uuid.UUID

	RootURL, FallbackURL            []byte
	AppleAssociation, AssetLinks    []byte
	ChallengeToken, ChallengeAnswer []byte

	pages [len(PageNames)][pageFields][]byte
}

// PageNames are the entries of Pages. The order is stored, and the last is left out while it is empty.
var PageNames = [...]string{"unknown", "expired", "deactivated", Look}

const (
	pageFields = 6
	siteFields = 6 + len(PageNames)*pageFields
)

// SetPages replaces the site's pages.
func (s *Site) SetPages(pages Pages) {
	for i, state := range PageNames {
		p := pages[state]
		for j, text := range [pageFields]string{p.Title, p.Message, p.Logo, p.Colour, p.ButtonLabel, p.ButtonURL} {
			s.pages[i][j] = []byte(text)
		}
	}
}

// Page returns the page for a state, which is zero if the domain has none.
func (s *Site) Page(state string) Page {
	for i, name := range PageNames {
		if f := &s.pages[i]; name == state {
			return Page{string(f[0]), string(f[1]), string(f[2]), string(f[3]), string(f[4]), string(f[5])}
		}
	}
	return Page{}
}

func (s *Site) fields() [siteFields]*[]byte {
	all := [siteFields]*[]byte{
		&s.RootURL, &s.FallbackURL, &s.AppleAssociation, &s.AssetLinks, &s.ChallengeToken, &s.ChallengeAnswer,
	}
	pages := all[siteFields-len(PageNames)*pageFields:]
	for i := range pages {
		pages[i] = &s.pages[i/pageFields][i%pageFields]
	}
	return all
}

func (s *Site) isEmpty() bool {
	for _, field := range s.fields() {
		if len(*field) > 0 {
			return false
		}
	}
	return true
}

// Encode returns the record's stored form.
func (s *Site) Encode() []byte {
	out := append(appendVersion(nil, s.Version), s.Owner[:]...)
	for i, field := range s.fields() {
		if i == siteFields-pageFields && s.Page(Look) == (Page{}) {
			break
		}
		out = appendField(out, *field)
	}
	return out
}

// Decode reads a stored record. The fields point into raw.
func (s *Site) Decode(raw []byte) (err error) {
	if len(raw) < ownerEnd || raw[0] != recordFormat {
		return errDamagedHost
	}
	s.Version, s.Owner = VersionOf(raw), uuid.UUID(raw[versionEnd:ownerEnd])
	rest := raw[ownerEnd:]
	for i, field := range s.fields() {
		if i == siteFields-pageFields && len(rest) == 0 {
			clear(s.pages[len(PageNames)-1][:])
			break
		}
		if *field, rest, err = cutField(rest); err != nil {
			return err
		}
	}
	return nil
}

// Certificate is what a hostname presents in a TLS handshake. It has no chain until one is issued.
type Certificate struct {
	Version Version
	// SealedKey is PKCS #8, sealed for the purpose "certificate HOSTNAME".
	SealedKey []byte
	// Chain is DER, leaf first.
	Chain [][]byte
}

// Encode returns the record's stored form.
func (c *Certificate) Encode() []byte {
	out := appendField(appendVersion(nil, c.Version), c.SealedKey)
	for _, der := range c.Chain {
		out = appendField(out, der)
	}
	return out
}

// Decode reads a stored record. The fields point into raw.
func (c *Certificate) Decode(raw []byte) error {
	if len(raw) < versionEnd || raw[0] != recordFormat {
		return errDamagedHost
	}
	key, rest, err := cutField(raw[versionEnd:])
	*c = Certificate{Version: VersionOf(raw), SealedKey: key}
	for err == nil && len(rest) > 0 {
		var der []byte
		der, rest, err = cutField(rest)
		c.Chain = append(c.Chain, der)
	}
	return err
}

func appendField(out, field []byte) []byte {
	return append(binary.AppendUvarint(out, uint64(len(field))), field...)
}

func cutField(raw []byte) (field, rest []byte, err error) {
	size, used := binary.Uvarint(raw)
	if used <= 0 || size > uint64(len(raw)-used) {
		return nil, nil, errDamagedHost
	}
	return raw[used:][:size:size], raw[used:][size:], nil
}
