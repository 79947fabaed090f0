package sso_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"waypost/internal/identity/sso"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type claims = map[string]any

// provider answers each sign-in with the claims that it was last given. Its code is the nonce.
type provider struct {
	*httptest.Server
	token, userInfo claims
}

func startProvider(t *testing.T) *provider {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	p := &provider{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var answer any = p.userInfo
		switch r.URL.Path {
		case "/.well-known/openid-configuration":
			answer = claims{
				"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
				"jwks_uri": p.URL + "/keys", "userinfo_endpoint": p.URL + "/userinfo",
			}
		case "/keys":
			answer = jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: &key.PublicKey}}}
		case "/token":
			said := jwt.MapClaims{
				"iss": p.URL, "aud": "waypost", "exp": time.Now().Add(time.Hour).Unix(), "nonce": r.FormValue("code"),
			}
			maps.Copy(said, p.token)
			signed, _ := jwt.NewWithClaims(jwt.SigningMethodRS256, said).SignedString(key)
			answer = claims{"access_token": "a", "token_type": "Bearer", "id_token": signed}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(p.Close)
	return p
}

func TestEachProvidersWordOnAnAddress(t *testing.T) {
	f, p, log := apptest.New(t), startProvider(t), new(strings.Builder)
	handler := &sso.Handler{
		Settings: sso.Settings{Issuer: p.URL, ClientID: "waypost"}, Accounts: f.Accounts, Keys: &f.Settings.SecretKey,
		Session: f.SessionCookie(), Now: f.Now, Log: slog.New(slog.NewTextHandler(log, nil)),
	}
	signIn := func() string {
		begun, ended := httptest.NewRecorder(), httptest.NewRecorder()
		handler.Start(begun, httptest.NewRequestWithContext(t.Context(), http.MethodGet, sso.StartPath, nil))
		sent, err := url.Parse(begun.Header().Get("Location"))
		require.NoError(t, err)
		back := httptest.NewRequestWithContext(t.Context(), http.MethodGet,
			sso.CallbackPath+"?state="+sent.Query().Get("state")+"&code="+sent.Query().Get("nonce"), nil)
		cookie, _, _ := strings.Cut(begun.Header().Get("Set-Cookie"), ";")
		back.Header.Set("Cookie", cookie)
		handler.Callback(ended, back)
		return ended.Header().Get("Location")
	}
	for name, c := range map[string]struct {
		token, userInfo claims
		refusal         string
	}{
		"okta":            {userInfo: claims{"email_verified": true}},
		"entra":           {token: claims{"xms_edov": true}},
		"google":          {token: claims{"email_verified": true}},
		"okta-unverified": {userInfo: claims{"email_verified": false}, refusal: "is not verified"},
		"entra-guest":     {token: claims{"xms_edov": false}, refusal: "is not verified"},
		"entra-as-it-is":  {refusal: "add xms_edov"},
		"overruled":       {token: claims{"email_verified": false, "xms_edov": true}, refusal: "is not verified"},
		"other-subject":   {userInfo: claims{"sub": "another", "email_verified": true}, refusal: "neither"},
		"other-address":   {userInfo: claims{"email": nil, "email_verified": true}, refusal: "neither"},
	} {
		email := name + "@example.com"
		p.token, p.userInfo = claims{"sub": name, "email": email}, claims{"sub": name, "email": email}
		maps.Copy(p.token, c.token)
		maps.Copy(p.userInfo, c.userInfo)
		log.Reset()
		require.Equal(t, c.refusal == "", signIn() == "/", "%s: %s", name, log)
		require.Contains(t, log.String(), c.refusal, name)
		require.Equal(t, c.refusal == "", f.Count(`SELECT count(*) FROM users WHERE email = $1`, email) == 1, name)
	}
}
