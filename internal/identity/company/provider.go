package company

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/crewjam/saml"
	"github.com/crewjam/saml/samlsp"
	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/tenants"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/outbound"
	"waypost/internal/platform/store"
)

// Protocol is how a provider is spoken to. The values are stored.
type Protocol string

// The empty one is no provider.
const (
	OIDC Protocol = "oidc"
	SAML Protocol = "saml"
)

const (
	secretPurpose    = "company client secret"
	maxFieldChars    = 1000
	maxMetadataChars = 200_000
)

// Provider is an organisation's.
type Provider struct {
	Organisation     uuid.UUID
	Protocol         Protocol
	Issuer, ClientID string
	// Metadata is the SAML provider's, in XML.
	Metadata string
	// NewcomerRole is the staff role of someone who has no place yet. With none, they must be invited.
	NewcomerRole access.Role
	UsesSCIM     bool

	// ClientSecret is given to SetProvider, and returned only for a sign-in.
	ClientSecret string
	sealed       []byte
}

// ErrNoProvider answers alike for a domain that nobody has proved and one whose organisation has no provider.
var ErrNoProvider = fault.At("email", fault.NotFound, "No company sign-in is set up for this address.")

func findProvider(ctx context.Context, db store.DB, condition string, args ...any) (p Provider, err error) {
	err = db.QueryRow(ctx, `
		SELECT tenant_id, protocol, issuer, client_id, metadata, newcomer_role, scim_hash IS NOT NULL, client_secret
		FROM company_sign_ins c WHERE `+condition, args...).
		Scan(&p.Organisation, &p.Protocol, &p.Issuer, &p.ClientID, &p.Metadata, &p.NewcomerRole, &p.UsesSCIM, &p.sealed)
	if store.NoRows(err) {
		err = nil
	}
	return p, err
}

// Provider returns that of the caller's organisation, without its secret.
func (s *Service) Provider(ctx context.Context) (Provider, error) {
	if _, err := access.Require(ctx, access.KeysRead); err != nil {
		return Provider{}, err
	}
	return findProvider(ctx, s.Store, `true`)
}

const notHeldSQL = `NOT EXISTS (SELECT FROM held_credentials h WHERE h.id = c.id)`

// ProviderFor returns the one that speaks for an address. It needs no caller, and nor does the next.
func (s *Service) ProviderFor(ctx context.Context, typed string) (Provider, error) {
	email, err := mail.Address(typed)
	if err != nil {
		return Provider{}, ErrNoProvider
	}
	return s.openProvider(ctx, `tenant_id IN (
		SELECT tenant_id FROM mail_domains WHERE name = split_part($1, '@', 2) AND verified_at IS NOT NULL)`, email)
}

// ProviderOf returns an organisation's.
func (s *Service) ProviderOf(ctx context.Context, organisation uuid.UUID) (Provider, error) {
	return s.openProvider(ctx, `tenant_id = $1`, organisation)
}

func (s *Service) openProvider(ctx context.Context, condition string, arg any) (Provider, error) {
	p, err := findProvider(access.AcrossTenants(ctx), s.Store, notHeldSQL+` AND `+condition, arg)
	if err != nil || p.Protocol == "" {
		return p, cmp.Or(err, error(ErrNoProvider))
	} else if p.sealed == nil {
		return p, nil
	}
	secret, _, err := s.Keys.Open(secretPurpose, p.sealed)
	p.ClientSecret = string(secret)
	return p, err
}

// Guarded gives OpenID Connect's libraries the client that reaches only public addresses.
func (s *Service) Guarded(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Transport: guarded{s.Outbound}})
}

type guarded struct{ *outbound.Client }

func (g guarded) RoundTrip(request *http.Request) (*http.Response, error) { return g.Do(request) }

// SetProvider replaces the provider of the caller's organisation, once it is seen to be one. An empty secret keeps the
// last, if the issuer is the same. It signs out those whom the earlier provider let in.
func (s *Service) SetProvider(ctx context.Context, p Provider) error {
	if _, err := tenants.InOrganisation(ctx, access.OwnershipWrite); err != nil {
		return err
	}
	p, err := s.check(ctx, p)
	if err == nil && p.ClientSecret != "" {
		p.sealed, err = s.Keys.Seal(secretPurpose, []byte(p.ClientSecret))
	}
	if err != nil {
		return err
	}
	return s.change(ctx, func(tx *store.Tx, organisation uuid.UUID) (audit.Event, error) {
		before, err := findProvider(ctx, tx, `true`)
		if before.Issuer != p.Issuer || before.ClientID != p.ClientID || before.Metadata != p.Metadata {
			endSessions(ctx, tx, organisation)
		}
		tx.Queue(ctx, `
			INSERT INTO company_sign_ins AS c (id, tenant_id, protocol, issuer, client_id, metadata, newcomer_role,
				client_secret)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (tenant_id) DO UPDATE SET protocol = $3, issuer = $4, client_id = $5, metadata = $6,
				newcomer_role = $7, client_secret = coalesce($8, CASE WHEN c.issuer = $4 THEN c.client_secret END)`,
			uuid.Must(uuid.NewV7()), organisation, p.Protocol, p.Issuer, p.ClientID, p.Metadata, p.NewcomerRole,
			p.sealed)
		event := audit.Event{Action: audit.ProviderUpdate, Detail: cmp.Or(string(p.Protocol), "none")}
		event.Changes.Note("issuer", before.Issuer, p.Issuer)
		event.Changes.Note("newcomers' role", string(before.NewcomerRole), string(p.NewcomerRole))
		return event, err
	})
}

// check keeps only what the protocol uses.
func (s *Service) check(ctx context.Context, given Provider) (p Provider, err error) {
	p = Provider{Protocol: given.Protocol, NewcomerRole: given.NewcomerRole}
	switch {
	case p.NewcomerRole == access.Owner:
		return p, fault.At("newcomerRole", fault.InvalidInput, "A newcomer cannot be made an owner.")
	case p.Protocol == SAML:
		p.Metadata = strings.TrimSpace(strings.TrimPrefix(given.Metadata, "\ufeff"))
		if err := fault.RequireText("metadata", p.Metadata, maxMetadataChars); err != nil {
			return p, err
		}
		described, err := samlsp.ParseMetadata([]byte(p.Metadata))
		if err != nil ||
			(&saml.ServiceProvider{IDPMetadata: described}).GetSSOBindingLocation(saml.HTTPRedirectBinding) == "" {
			return p, fault.At("metadata", fault.InvalidInput,
				"Paste your provider's metadata XML. It must offer sign-on by HTTP-Redirect.")
		}
		p.Issuer = described.EntityID
	case p.Protocol == OIDC:
		p.Issuer, p.ClientID = strings.TrimSpace(given.Issuer), strings.TrimSpace(given.ClientID)
		p.ClientSecret = strings.TrimSpace(given.ClientSecret)
		err = cmp.Or(fault.RequireText("issuer", p.Issuer, maxFieldChars), fault.RequireText("clientId", p.ClientID,
			maxFieldChars),
			fault.CheckText("clientSecret", p.ClientSecret, maxFieldChars))
		if err != nil {
			return p, err
		} else if _, err := oidc.NewProvider(s.Guarded(ctx), p.Issuer); err != nil {
			return p, fault.At("issuer", fault.InvalidInput,
				"No OpenID Connect provider answers as exactly this issuer, at a public address.")
		}
	}
	return p, nil
}

// Reseal moves client secrets to the newest key, so that an old one can be dropped.
func (s *Service) Reseal(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	all, err := store.Column[[]byte](ctx, s.Store, `SELECT client_secret FROM company_sign_ins
		WHERE client_secret IS NOT NULL`)
	for _, old := range all {
		secret, stale, failure := s.Keys.Open(secretPurpose, old)
		if failure == nil && stale {
			sealed, _ := s.Keys.Seal(secretPurpose, secret) // The ring has just opened it, so it is not empty.
			_, failure = s.Store.Exec(ctx, `UPDATE company_sign_ins SET client_secret = $2 WHERE client_secret = $1`,
				old, sealed)
		}
		err = errors.Join(err, failure)
	}
	return err
}
