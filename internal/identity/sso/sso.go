// Package sso owns signing in through a provider, the operator's or an organisation's: the browser's redirects,
// and checking what comes back.
package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
	"golang.org/x/oauth2"

	"waypost/internal/core/keyring"
	"waypost/internal/identity/accounts"
	"waypost/internal/identity/company"
	"waypost/internal/identity/gate"
)

// These serve every provider. SAML has more.
const (
	StartPath    = "/auth/sso"
	CallbackPath = "/auth/sso/callback"
)

const (
	flowPurpose  = "single sign-on"
	flowLifetime = 10 * time.Minute
)

// Settings name the provider. With no issuer there is no single sign-on.
type Settings struct {
	Issuer       string `env:"OIDC_ISSUER"`
	ClientID     string `env:"OIDC_CLIENT_ID"`
	ClientSecret string `env:"OIDC_CLIENT_SECRET"`
	Name         string `env:"OIDC_NAME" envDefault:"single sign-on"`
}

var anyDirectory = regexp.MustCompile(`//login\.microsoftonline\.\w+/(common|organizations)\b`)

// Check refuses half a provider.
func (s Settings) Check() error {
	if (s.Issuer == "") != (s.ClientID == "") {
		return errors.New("WAYPOST_OIDC_ISSUER and WAYPOST_OIDC_CLIENT_ID must be set together")
	}
	if anyDirectory.MatchString(s.Issuer) {
		return errors.New("WAYPOST_OIDC_ISSUER must name your own directory, as in " +
			"https://login.microsoftonline.com/TENANT-ID/v2.0")
	}
	return nil
}

// Handler serves the addresses.
type Handler struct {
	Settings
	Accounts *accounts.Service
	Company  *company.Service
	Keys     *keyring.Keyring
	// Session is the refresh token's cookie.
	Session gate.Cookie
	Now     func() time.Time
	Log     *slog.Logger

	provider atomic.Pointer[oidc.Provider]
}

// Routes returns what to serve, by pattern.
func (h *Handler) Routes() map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"GET " + StartPath: h.Start, "GET " + CallbackPath: h.Callback,
		"GET " + SAMLPath + "{organisation}": h.serveMetadata, "POST " + SAMLPath + "{organisation}": h.serveAssertion,
	}
}

// flow ties a callback to the browser that began it.
type flow struct {
	jwt.RegisteredClaims
	State    string `json:"state"`
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
	Next     string `json:"next"`
	// Organisation is nil for the operator's provider.
	Organisation *uuid.UUID `json:"organisation,omitempty"`
}

// appPath admits no second slash or backslash at the start, which browsers would read as another host.
var appPath = regexp.MustCompile(`^/[a-z][!-\[\]-~]{0,500}$`)

// Start sends the browser to the provider that speaks for an address, or with none to the operator's.
func (h *Handler) Start(w http.ResponseWriter, r *http.Request) {
	begun := flow{
		State: "s" + rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(),
		Next: cmp.Or(appPath.FindString(r.FormValue("next")), "/"),
	}
	begun.ExpiresAt = jwt.NewNumericDate(h.Now().Add(flowLifetime))
	location, err := h.locate(r, &begun)
	signed, signErr := h.Keys.Sign(flowPurpose, begun)
	if err := cmp.Or(err, signErr); err != nil {
		h.fail(w, r, err)
		return
	}
	h.flowCookie().Set(w, signed)
	redirect(w, location)
}

func (h *Handler) locate(r *http.Request, begun *flow) (string, error) {
	if email := r.FormValue("email"); email != "" {
		provider, err := h.Company.ProviderFor(r.Context(), email)
		if begun.Organisation = &provider.Organisation; err != nil {
			return "", err
		} else if provider.Protocol == company.SAML {
			return h.samlRequest(provider, begun.State)
		}
	}
	with, err := h.discover(r.Context(), begun.Organisation)
	if err != nil {
		return "", err
	}
	return with.client.AuthCodeURL(begun.State, oidc.Nonce(begun.Nonce), oauth2.S256ChallengeOption(begun.Verifier)),
		nil
}

// Callback signs in the person whom the provider vouches for.
func (h *Handler) Callback(w http.ResponseWriter, r *http.Request) {
	h.flowCookie().Set(w, "")
	var begun flow
	if h.Keys.Verify(flowPurpose, h.flowCookie().Get(r), h.Now(), &begun) != nil ||
		r.FormValue("state") != begun.State {
		h.fail(w, r, errors.New("this browser did not begin the sign-in, or took too long"))
		return
	}
	identify := h.identify
	if r.FormValue("ticket") != "" {
		identify = h.redeemTicket
	}
	identity, err := identify(r, begun)
	if err != nil {
		h.fail(w, r, err)
		return
	}
	var entry accounts.Entry
	if begun.Organisation != nil {
		entry.Grant, err = h.Company.SignIn(r.Context(), *begun.Organisation, identity)
	} else {
		entry, err = h.Accounts.SignInFederated(r.Context(), identity)
	}
	switch {
	case err != nil:
		h.fail(w, r, fmt.Errorf("the subject %.100q: %w", identity.Subject, err))
	case entry.Challenge != "":
		redirect(w, "/sign-in#challenge="+entry.Challenge)
	default:
		h.Session.Set(w, entry.RefreshToken)
		redirect(w, begun.Next)
	}
}

func (h *Handler) identify(r *http.Request, begun flow) (identity accounts.Identity, err error) {
	if refusal := r.FormValue("error"); refusal != "" {
		return identity, fmt.Errorf("the provider answered %.100q: %.300q", refusal, r.FormValue("error_description"))
	}
	ctx := r.Context()
	if begun.Organisation != nil {
		ctx = h.Company.Guarded(ctx)
	}
	with, err := h.discover(ctx, begun.Organisation)
	if err != nil {
		return identity, err
	}
	tokens, err := with.client.Exchange(ctx, r.FormValue("code"), oauth2.VerifierOption(begun.Verifier))
	if err != nil {
		return identity, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := with.Verifier(&oidc.Config{ClientID: with.client.ClientID, Now: h.Now}).Verify(ctx, raw)
	if err != nil {
		return identity, err
	}
	if token.Nonce != begun.Nonce {
		return identity, errors.New("the ID token is of another sign-in")
	}
	return h.identityIn(ctx, with, token, func() (*oidc.UserInfo, error) {
		return with.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	})
}

// party is an OpenID Connect provider, and who we are to it.
type party struct {
	*oidc.Provider
	issuer    string
	client    *oauth2.Config
	ofCompany bool
}

// discover waits for the first sign-in, so that the provider being down does not keep the API from starting.
func (h *Handler) discover(ctx context.Context, organisation *uuid.UUID) (with party, err error) {
	named := company.Provider{Issuer: h.Issuer, ClientID: h.ClientID, ClientSecret: h.ClientSecret}
	switch with.Provider = h.provider.Load(); {
	case organisation != nil:
		if named, err = h.Company.ProviderOf(ctx, *organisation); err == nil {
			with.Provider, err = oidc.NewProvider(h.Company.Guarded(ctx), named.Issuer)
		}
	case h.Issuer == "":
		err = company.ErrNoProvider
	case with.Provider == nil:
		with.Provider, err = oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second}),
			h.Issuer)
		h.provider.CompareAndSwap(nil, with.Provider)
	}
	if err != nil {
		return with, err
	}
	return party{with.Provider, named.Issuer, &oauth2.Config{
		ClientID: named.ClientID, ClientSecret: named.ClientSecret, Endpoint: with.Endpoint(),
		RedirectURL: h.Session.App.String() + CallbackPath, Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}, organisation != nil}, nil
}

// flowCookie is Lax, since it must come back with the provider's redirect.
func (h *Handler) flowCookie() gate.Cookie {
	return gate.Cookie{Name: "waypost_sso", Lifetime: flowLifetime, SameSite: http.SameSiteLaxMode, App: h.Session.App}
}

func (h *Handler) fail(w http.ResponseWriter, r *http.Request, err error) {
	code := "sso_failed"
	switch {
	case errors.Is(err, accounts.ErrUnverified):
		code = "sso_unverified"
	case errors.Is(err, accounts.ErrSignUpClosed):
		code = "sign_up_closed"
	case errors.Is(err, company.ErrNoProvider):
		code = "sso_unknown"
	case errors.Is(err, company.ErrNoPlace):
		code = "sso_no_place"
	}
	h.Log.WarnContext(r.Context(), "single sign-on was refused", "reason", err)
	redirect(w, "/sign-in#error="+code)
}

func redirect(w http.ResponseWriter, location string) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Location", location)
	w.WriteHeader(http.StatusSeeOther)
}
