// Package oauth owns third-party apps' access to a workspace, by OAuth 2.1. A grant is a row of api_keys. Its code and
// tokens are signed, and name the grant's generation, which each exchange raises: so each is good once, and one that
// comes again has been copied.
package oauth

import (
	"context"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/identity/apikeys"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const (
	// TokenPrefix begins an access token.
	TokenPrefix = "wpo_"

	requestLife = 30 * time.Minute
	codeLife    = 5 * time.Minute
	accessLife  = time.Hour
	// idleLife is how long a grant lasts without a refresh.
	idleLife = 90 * 24 * time.Hour

	requestPurpose = "oauth request"
	codePurpose    = "oauth code"
	accessPurpose  = "oauth access token"
	refreshPurpose = "oauth refresh token"
)

// Scopes are those that an app can ask for. With keys or members it could outlast its own disconnection.
var Scopes = []access.Scope{
	access.LinksRead, access.LinksWrite, access.AnalyticsRead, access.ConversionsWrite, access.DomainsWrite,
	access.WalletRead, access.WebhooksRead, access.WebhooksWrite,
}

// UsualScopes are for an app that names none.
var UsualScopes = Scopes[:3]

// Service keeps the apps and their grants.
type Service struct {
	Store   *store.Store
	APIKeys *apikeys.Service
	Keyring *keyring.Keyring
	Audit   *audit.Log
	Limits  *ratelimit.Limiter
	// Issuer is the web app's origin.
	Issuer string
	Now    func() time.Time
}

// claims are those of a request for consent, a code or a token.
type claims struct {
	jwt.RegisteredClaims
	App        uuid.UUID      `json:"app"`
	Scopes     []access.Scope `json:"scopes,omitempty"`
	Grant      uuid.UUID      `json:"grant,omitzero"`
	Generation int            `json:"gen,omitempty"`
	ReturnTo   string         `json:"returnTo,omitempty"`
	Challenge  string         `json:"challenge,omitempty"`
	State      string         `json:"state,omitempty"`
}

func (s *Service) sign(purpose string, life time.Duration, c claims) (string, error) {
	c.ExpiresAt = jwt.NewNumericDate(s.Now().Add(life))
	return s.Keyring.Sign(purpose, c)
}

func (s *Service) verify(purpose, token string) (c claims, genuine bool) {
	genuine = s.Keyring.Verify(purpose, token, s.Now(), &c) == nil
	return c, genuine
}

// Authenticate returns who holds an access token. The grant and its giver's role are read each time.
func (s *Service) Authenticate(ctx context.Context, token string) (access.Principal, error) {
	ended := fault.New(fault.Unauthenticated, "This access token has expired, or its app has been disconnected.")
	shown, genuine := s.verify(accessPurpose, strings.TrimPrefix(token, TokenPrefix))
	if !genuine {
		return access.Principal{}, ended
	}
	p, err := s.APIKeys.AuthenticateGrant(ctx, shown.Grant)
	if p.Scopes = access.Within(p.Scopes, shown.Scopes); fault.CodeOf(err) == fault.Unauthenticated {
		err = ended
	}
	return p, err
}

// Names spells scopes as OAuth's parameters and documents have them.
func Names(scopes []access.Scope) (names []string) {
	for _, scope := range scopes {
		names = append(names, scope.Name())
	}
	return names
}
