package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/core/keyring"
	"waypost/internal/platform/ratelimit"
)

const (
	maxRedirectURIs = 10
	maxURIChars     = 500
	// unusedLife is how long an app is kept that nobody has ever connected.
	unusedLife = 30 * 24 * time.Hour
)

var registrations = ratelimit.Rule{Name: "app registrations", Count: 30, Burst: 30, Period: time.Hour}

// app is an op.Client. The library asks the server of this package for nothing but the methods below.
type app struct {
	op.Client
	id         uuid.UUID
	name       string
	returnTo   []string
	secretHash []byte
}

func (a app) GetID() string          { return ids.App.Format(a.id) }
func (a app) RedirectURIs() []string { return a.returnTo }

// ApplicationType lets an address on loopback vary its port. Registration has refused other plain HTTP.
func (app) ApplicationType() op.ApplicationType { return op.ApplicationTypeNative }
func (app) DevMode() bool                       { return false }
func (app) IsScopeAllowed(string) bool          { return true }
func (app) ResponseTypes() []oidc.ResponseType  { return []oidc.ResponseType{oidc.ResponseTypeCode} }
func (app) GrantTypes() []oidc.GrantType {
	return []oidc.GrantType{oidc.GrantTypeCode, oidc.GrantTypeRefreshToken}
}

func (s *Service) findApp(ctx context.Context, id uuid.UUID) (a app, err error) {
	err = s.Store.QueryRow(access.AcrossTenants(ctx),
		`SELECT id, name, redirect_uris, secret_hash FROM oauth_apps WHERE id = $1`, id).
		Scan(&a.id, &a.name, &a.returnTo, &a.secretHash)
	return a, err
}

// register is RFC 7591. Anyone may call it, since an app can do nothing until a person connects it.
func (s *Service) register(ctx context.Context, body io.Reader) (*oauthex.ClientRegistrationResponse, error) {
	var asked oauthex.ClientRegistrationMetadata
	if json.NewDecoder(body).Decode(&asked) != nil {
		return nil, fault.New(fault.InvalidInput, "The body is not a JSON object of client metadata.")
	}
	name, err := fault.Name("client_name", cmp.Or(asked.ClientName, "Unnamed app"))
	if err = cmp.Or(err, checkRedirectURIs(asked.RedirectURIs)); err == nil {
		err = s.Limits.Take(ctx, registrations, ratelimit.Client(ctx))
	}
	if err != nil {
		return nil, err
	}
	id, method := uuid.New(), cmp.Or(asked.TokenEndpointAuthMethod, string(oidc.AuthMethodBasic))
	made := &oauthex.ClientRegistrationResponse{
		ClientID: ids.App.Format(id), ClientIDIssuedAt: s.Now(),
		ClientRegistrationMetadata: oauthex.ClientRegistrationMetadata{
			ClientName: name, RedirectURIs: asked.RedirectURIs, TokenEndpointAuthMethod: method,
			GrantTypes: grantTypes, ResponseTypes: []string{"code"},
		},
	}
	var hash []byte
	if !slices.Contains(authMethods, method) {
		return nil, fault.New(fault.InvalidInput, "The token_endpoint_auth_method is one of %v.", authMethods)
	} else if method != string(oidc.AuthMethodNone) {
		made.ClientSecret = rand.Text() + rand.Text()
		hash = keyring.Fingerprint(made.ClientSecret)
	}
	_, err = s.Store.Exec(access.AcrossTenants(ctx), `INSERT INTO oauth_apps VALUES ($1, $2, $3, $4, $5)`,
		id, name, asked.RedirectURIs, hash, s.Now())
	return made, err
}

// actsInBrowser are the schemes that a browser would run or show, in place of handing them to an app.
var actsInBrowser = []string{"", "http", "javascript", "vbscript", "data", "blob", "file", "about", "filesystem"}

func checkRedirectURIs(uris []string) error {
	if len(uris) == 0 || len(uris) > maxRedirectURIs {
		return fault.At("redirect_uris", fault.InvalidInput, "Give between 1 and %d redirect_uris.", maxRedirectURIs)
	}
	for _, uri := range uris {
		parsed, err := url.Parse(uri)
		_, onLoopback := op.HTTPLoopbackOrLocalhost(uri)
		if err != nil || fault.CheckText("", uri, maxURIChars) != nil || strings.Contains(uri, "#") ||
			parsed.User != nil ||
			parsed.Scheme == "https" && parsed.Host == "" || slices.Contains(actsInBrowser, parsed.Scheme) &&
			!onLoopback {
			return fault.At("redirect_uris", fault.InvalidInput,
				"A redirect URI is https, http on loopback, or an app's own scheme, and has no fragment.")
		}
	}
	return nil
}

// Purge ends the grants that have lapsed, and forgets the apps that nobody has connected.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Exec(access.AcrossTenants(ctx), `
		WITH lapsed AS (
			UPDATE api_keys SET revoked_at = $1 WHERE app_id IS NOT NULL AND revoked_at IS NULL AND expires_at < $1
		)
		DELETE FROM oauth_apps a WHERE created_at < $2 AND NOT EXISTS (SELECT FROM api_keys WHERE app_id = a.id)`,
		s.Now(), s.Now().Add(-unusedLife))
	return err
}
