package oauth

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/core/keyring"
	"waypost/internal/identity/authority"
	"waypost/internal/platform/problem"
	"waypost/internal/platform/store"
)

const (
	// Prefix begins the endpoints' paths.
	Prefix = "/oauth"
	// MetadataPath is where RFC 8414 puts the description of this server.
	MetadataPath = "/.well-known/oauth-authorization-server"

	consentPath   = "/connect"
	maxBodyBytes  = 16 << 10
	maxStateBytes = 2000
)

var (
	grantTypes  = []string{string(oidc.GrantTypeCode), string(oidc.GrantTypeRefreshToken)}
	authMethods = []string{string(oidc.AuthMethodNone), string(oidc.AuthMethodBasic), string(oidc.AuthMethodPost)}
)

// Handler serves Prefix and MetadataPath. Its requests must have been through the gate as nobody's.
func (s *Service) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle(Prefix+"/", op.RegisterServer(server{Service: s}, op.Endpoints{
		Authorization: op.NewEndpoint(Prefix + "/authorize"), Token: op.NewEndpoint(Prefix + "/token"),
		Revocation: op.NewEndpoint(Prefix + "/revoke"),
	}, op.WithServerCORSOptions(nil)))
	mux.HandleFunc("POST "+Prefix+"/register", func(w http.ResponseWriter, r *http.Request) {
		made, err := s.register(r.Context(), r.Body)
		if err == nil {
			send(w, http.StatusCreated, made)
			return
		}
		shown, code := problem.Of(r.Context(), err), "invalid_client_metadata"
		if shown.SetHeaders(w.Header()); shown.Field == "redirect_uris" {
			code = "invalid_redirect_uri"
		}
		send(w, shown.Status, oauthex.ClientRegistrationError{ErrorCode: code, ErrorDescription: shown.Detail})
	})
	mux.HandleFunc("GET "+MetadataPath, func(w http.ResponseWriter, _ *http.Request) {
		at := s.Issuer + Prefix
		send(w, http.StatusOK, map[string]any{
			"issuer": s.Issuer, "authorization_endpoint": at + "/authorize", "token_endpoint": at + "/token",
			"revocation_endpoint": at + "/revoke", "registration_endpoint": at + "/register",
			"scopes_supported": Names(Scopes), "response_types_supported": []string{"code"},
			"grant_types_supported": grantTypes, "token_endpoint_auth_methods_supported": authMethods,
			"code_challenge_methods_supported":               []oidc.CodeChallengeMethod{oidc.CodeChallengeMethodS256},
			"authorization_response_iss_parameter_supported": true,
		})
	})
	return http.MaxBytesHandler(mux, maxBodyBytes)
}

func send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) //nolint:errchkjson // The caller may have gone.
}

// server is the part of the protocol that is ours. The library reads the requests, checks redirect URIs and PKCE, and
// writes the answers.
type server struct {
	op.UnimplementedServer
	*Service
}

// unexpected keeps an error's own words from the caller.
func unexpected(ctx context.Context, err error) error {
	shown := problem.Of(ctx, err)
	return op.NewStatusError(oidc.ErrServerError().WithDescription("%s", shown.Detail), max(shown.Status, 500))
}

func (s server) client(ctx context.Context, id string) (app, error) {
	found, err := s.findApp(ctx, ids.App.Parse(id))
	if store.NoRows(err) {
		return found, oidc.ErrInvalidClient().WithDescription("No app has this client_id.")
	} else if err != nil {
		return found, unexpected(ctx, err)
	}
	return found, nil
}

func (s server) VerifyAuthRequest(
	ctx context.Context, r *op.Request[oidc.AuthRequest],
) (*op.ClientRequest[oidc.AuthRequest], error) {
	from, err := s.client(ctx, r.Data.ClientID)
	if err != nil {
		return nil, err
	}
	// Anyone can register an address, so an error must not send a browser there before its user has seen a thing.
	if problem := s.refusal(r); problem != nil {
		return nil, problem
	}
	return &op.ClientRequest[oidc.AuthRequest]{Request: r, Client: from}, nil
}

// refusal also puts the scopes in their stored form.
func (s server) refusal(r *op.Request[oidc.AuthRequest]) *oidc.Error {
	asked, resource := r.Data, r.Form.Get("resource")
	var scopes []access.Scope
	for _, name := range asked.Scopes {
		if scope := access.ScopeNamed(name); slices.Contains(Scopes, scope) {
			scopes = append(scopes, scope)
		} else if name != "" && name != oidc.ScopeOfflineAccess {
			return oidc.ErrInvalidScope().WithDescription("The scopes are %v.", Names(Scopes))
		}
	}
	if len(scopes) == 0 {
		scopes = UsualScopes
	}
	asked.Scopes, asked.Prompt = Names(access.Complete(scopes)), nil
	switch {
	case asked.ResponseType != oidc.ResponseTypeCode:
		return oidc.ErrInvalidRequest().WithDescription("The response_type must be code.")
	case asked.CodeChallengeMethod != oidc.CodeChallengeMethodS256 || len(asked.CodeChallenge) != 43:
		return oidc.ErrInvalidRequest().WithDescription("PKCE is required, with the code_challenge_method S256.")
	case len(asked.State) > maxStateBytes:
		return oidc.ErrInvalidRequest().WithDescription("The state is longer than %d bytes.", maxStateBytes)
	case resource != "" && !strings.HasPrefix(resource+"/", s.Issuer+"/"):
		return oidc.ErrInvalidTarget().WithDescription("The resource is not on %s.", s.Issuer)
	}
	return nil
}

func (s server) Authorize(ctx context.Context, r *op.ClientRequest[oidc.AuthRequest]) (*op.Redirect, error) {
	request, err := s.sign(requestPurpose, requestLife, claims{
		App: r.Client.(app).id, Scopes: scopesNamed(r.Data.Scopes), ReturnTo: r.Data.RedirectURI,
		Challenge: r.Data.CodeChallenge, State: r.Data.State,
	})
	if err != nil {
		return nil, unexpected(ctx, err)
	}
	return op.NewRedirect(s.Issuer + consentPath + "?request=" + request), nil
}

func scopesNamed(names []string) (scopes []access.Scope) {
	for _, name := range names {
		if name != "" && name != oidc.ScopeOfflineAccess {
			scopes = append(scopes, access.ScopeNamed(name))
		}
	}
	return scopes
}

func (s server) VerifyClient(ctx context.Context, r *op.Request[op.ClientCredentials]) (op.Client, error) {
	from, err := s.client(ctx, r.Data.ClientID)
	if err == nil && from.secretHash != nil &&
		subtle.ConstantTimeCompare(from.secretHash, keyring.Fingerprint(r.Data.ClientSecret)) == 0 {
		err = op.NewStatusError(oidc.ErrInvalidClient().WithDescription("The secret is wrong."),
			http.StatusUnauthorized)
	}
	return from, err
}

func errSpent() error {
	return oidc.ErrInvalidGrant().WithDescription("The code or token is unknown, spent, expired or another app's.")
}

func (s server) CodeExchange(ctx context.Context, r *op.ClientRequest[oidc.AccessTokenRequest]) (*op.Response, error) {
	code, genuine := s.verify(codePurpose, r.Data.Code)
	if !genuine || code.App != r.Client.(app).id || code.ReturnTo != r.Data.RedirectURI {
		return nil, errSpent()
	}
	challenge := &oidc.CodeChallenge{Challenge: code.Challenge, Method: oidc.CodeChallengeMethodS256}
	if err := op.AuthorizeCodeChallenge(r.Data.CodeVerifier, challenge); err != nil {
		return nil, err
	}
	return s.issue(ctx, code, code.Scopes)
}

func (s server) RefreshToken(ctx context.Context, r *op.ClientRequest[oidc.RefreshTokenRequest]) (*op.Response, error) {
	token, genuine := s.verify(refreshPurpose, r.Data.RefreshToken)
	if !genuine || token.App != r.Client.(app).id {
		return nil, errSpent()
	}
	scopes := token.Scopes
	if asked := scopesNamed(r.Data.Scopes); len(asked) > 0 {
		if scopes = access.Within(access.Complete(asked), scopes); len(scopes) == 0 {
			return nil, oidc.ErrInvalidScope()
		}
	}
	return s.issue(ctx, token, scopes)
}

// issue trades a code or a refresh token for the next generation's tokens.
func (s server) issue(ctx context.Context, shown claims, scopes []access.Scope) (*op.Response, error) {
	var ceiling access.Role
	err := s.Store.QueryRow(access.AcrossTenants(ctx), `
		UPDATE api_keys k SET generation = generation + 1, expires_at = $3
		WHERE id = $1 AND generation = $2 AND revoked_at IS NULL RETURNING `+authority.CeilingSQL,
		shown.Grant, shown.Generation, s.Now().Add(idleLife)).Scan(&ceiling)
	if store.NoRows(err) {
		if err = s.end(ctx, shown.Grant, "one of its tokens was used twice"); err == nil {
			return nil, errSpent()
		}
	}
	next := claims{App: shown.App, Grant: shown.Grant, Generation: shown.Generation + 1, Scopes: shown.Scopes}
	refresh, refreshErr := s.sign(refreshPurpose, idleLife, next)
	next.Scopes = access.Within(scopes, ceiling.Scopes())
	token, tokenErr := s.sign(accessPurpose, accessLife, next)
	if err := cmp.Or(err, refreshErr, tokenErr); err != nil {
		return nil, unexpected(ctx, err)
	}
	return op.NewResponse(oidc.AccessTokenResponse{
		AccessToken: TokenPrefix + token, TokenType: oidc.BearerToken, RefreshToken: refresh,
		ExpiresIn: uint64(accessLife.Seconds()), Scope: Names(next.Scopes),
	}), nil
}

// Revocation is RFC 7009, by which a token that is not known counts as revoked.
func (s server) Revocation(ctx context.Context, r *op.ClientRequest[oidc.RevocationRequest]) (*op.Response, error) {
	purpose := refreshPurpose
	token, isAccess := strings.CutPrefix(r.Data.Token, TokenPrefix)
	if isAccess {
		purpose = accessPurpose
	}
	if shown, genuine := s.verify(purpose, token); genuine && shown.App == r.Client.(app).id {
		if err := s.end(ctx, shown.Grant, "it gave up its access"); err != nil {
			return nil, unexpected(ctx, err)
		}
	}
	return op.NewResponse(struct{}{}), nil
}
