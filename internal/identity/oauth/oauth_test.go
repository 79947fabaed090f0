package oauth_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const callback = "https://app.partner.example/back?own=1"

// partner is an app, which uses a stock client.
type partner struct {
	*oauth2.Config
	f      *apptest.Fixture
	server *httptest.Server
}

func register(t *testing.T, server *httptest.Server, body string) (int, gjson.Result) {
	t.Helper()
	answer := httptest.NewRecorder()
	server.Config.Handler.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodPost,
		"/oauth/register", strings.NewReader(body)))
	return answer.Code, gjson.Parse(answer.Body.String())
}

func newPartner(t *testing.T, f *apptest.Fixture, server *httptest.Server, scopes ...string) partner {
	t.Helper()
	status, made := register(t, server, `{"client_name": "Partner", "redirect_uris": ["`+callback+`"]}`)
	require.Equal(t, http.StatusCreated, status)
	return partner{f: f, server: server, Config: &oauth2.Config{
		ClientID: made.Get("client_id").Str, ClientSecret: made.Get("client_secret").Str, RedirectURL: callback,
		Scopes: scopes,
		Endpoint: oauth2.Endpoint{
			AuthURL: server.URL + "/oauth/authorize", TokenURL: server.URL + "/oauth/token",
			AuthStyle: oauth2.AuthStyleInHeader,
		},
	}}
}

func (p partner) ask(t *testing.T, options ...oauth2.AuthCodeOption) *httptest.ResponseRecorder {
	t.Helper()
	answer := httptest.NewRecorder()
	p.server.Config.Handler.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet,
		p.AuthCodeURL("s 1", options...), nil))
	return answer
}

var verifier = oauth2.GenerateVerifier()

func (p partner) answered(t *testing.T, by apptest.Person, approved bool) url.Values {
	t.Helper()
	_, request, _ := strings.Cut(p.ask(t, oauth2.S256ChallengeOption(verifier)).Header().Get("Location"),
		"/connect?request=")
	next, err := p.f.Apps.Answer(by, request, approved)
	require.NoError(t, err)
	back, err := url.Parse(next)
	require.NoError(t, err)
	require.Equal(t, []string{"app.partner.example", "1", "s 1"}, []string{back.Host, back.Query().Get("own"),
		back.Query().Get("state")})
	return back.Query()
}

func (p partner) connect(t *testing.T, by apptest.Person) *oauth2.Token {
	t.Helper()
	token, err := p.Exchange(t.Context(), p.answered(t, by, true).Get("code"), oauth2.VerifierOption(verifier))
	require.NoError(t, err)
	return token
}

func (p partner) refresh(t *testing.T, token *oauth2.Token) (*oauth2.Token, error) {
	t.Helper()
	return p.TokenSource(t.Context(), &oauth2.Token{RefreshToken: token.RefreshToken}).Token()
}

func TestApps(t *testing.T) {
	f := apptest.New(t)
	server := httptest.NewServer(f.Apps.Handler())
	defer server.Close()
	owner := f.SignUp()
	scopesOf := func(token *oauth2.Token) []access.Scope {
		caller, err := f.Apps.Authenticate(t.Context(), token.AccessToken)
		if err != nil {
			require.Equal(t, fault.Unauthenticated, fault.CodeOf(err))
			return nil
		}
		require.Equal(t, owner.TenantID, caller.TenantID)
		return caller.Scopes
	}

	t.Run("a bad request sends the browser nowhere", func(t *testing.T) {
		p, pkce := newPartner(t, f, server), oauth2.S256ChallengeOption(verifier)
		for _, options := range [][]oauth2.AuthCodeOption{
			{}, {pkce, oauth2.SetAuthURLParam("code_challenge_method", "plain")},
			{pkce, oauth2.SetAuthURLParam("redirect_uri", "https://app.partner.example/other")},
			{pkce, oauth2.SetAuthURLParam("scope", "KEYS_WRITE")}, {pkce, oauth2.SetAuthURLParam("response_type",
				"token")},
			{pkce, oauth2.SetAuthURLParam("resource", "https://app.example.other.example/mcp")},
		} {
			require.Equal(t, http.StatusBadRequest, p.ask(t, options...).Code, options)
		}
		for _, uri := range []string{"javascript:alert(1)", "JavaScript://x", "http://partner.example/",
			"https://a.example/#x", "/back"} {
			status, refusal := register(t, server, `{"redirect_uris": ["`+uri+`"]}`)
			require.Equal(t, []any{400, "invalid_redirect_uri"}, []any{status, refusal.Get("error").Str}, uri)
		}
		denied := p.answered(t, owner, false)
		require.Equal(t, []string{"access_denied", ""}, []string{denied.Get("error"), denied.Get("code")})
	})

	t.Run("a code needs its verifier, its app and its secret, and works once", func(t *testing.T) {
		p := newPartner(t, f, server, "LINKS_WRITE")
		code, impostor := p.answered(t, owner, true).Get("code"), *p.Config
		impostor.ClientSecret = "guess"
		_, err := p.Exchange(t.Context(), code, oauth2.VerifierOption(oauth2.GenerateVerifier()))
		require.ErrorContains(t, err, "invalid_grant")
		_, err = newPartner(t, f, server).Exchange(t.Context(), code, oauth2.VerifierOption(verifier))
		require.ErrorContains(t, err, "invalid_grant")
		_, err = impostor.Exchange(t.Context(), code, oauth2.VerifierOption(verifier))
		require.ErrorContains(t, err, "invalid_client")
		token, err := p.Exchange(t.Context(), code, oauth2.VerifierOption(verifier))
		require.NoError(t, err)
		require.ElementsMatch(t, []access.Scope{access.LinksRead, access.LinksWrite}, scopesOf(token))
		_, err = p.Exchange(t.Context(), code, oauth2.VerifierOption(verifier))
		require.ErrorContains(t, err, "invalid_grant")
		require.Nil(t, scopesOf(token))
	})

	t.Run("a grant follows its giver's role", func(t *testing.T) {
		member, p := f.Invite(owner, access.Member), newPartner(t, f, server, "LINKS_WRITE", "DOMAINS_WRITE")
		token := p.connect(t, member)
		require.ElementsMatch(t, []access.Scope{access.LinksRead, access.LinksWrite}, scopesOf(token))
		var place uuid.UUID
		require.NoError(t, f.Store.QueryRow(owner, `SELECT id FROM memberships WHERE user_id = $1`,
			member.UserID).Scan(&place))
		require.NoError(t, f.Members.SetRole(owner, place, access.Viewer))
		require.Equal(t, []access.Scope{access.LinksRead}, scopesOf(token))
		require.NoError(t, f.Members.SetRole(owner, place, access.Admin))
		require.Len(t, scopesOf(token), 2, "nor does it grow")
		require.NoError(t, f.Members.Remove(owner, place))
		require.Nil(t, scopesOf(token))
		_, err := p.refresh(t, token)
		require.ErrorContains(t, err, "invalid_grant")
	})

	t.Run("its giver or an admin can disconnect it", func(t *testing.T) {
		giver, other := f.Invite(owner, access.Viewer), f.Invite(owner, access.Member)
		token := newPartner(t, f, server).connect(t, giver)
		own, err := f.Apps.Connected(giver)
		require.NoError(t, err)
		others, err := f.Apps.Connected(other)
		require.NoError(t, err)
		require.Equal(t, []int{1, 0}, []int{len(own), len(others)})
		for _, stranger := range []apptest.Person{other, f.SignUp()} {
			require.Equal(t, fault.NotFound, fault.CodeOf(f.Apps.Disconnect(stranger, own[0].ID)))
		}
		require.NoError(t, f.Apps.Disconnect(owner, own[0].ID))
		require.Nil(t, scopesOf(token))
	})

	t.Run("refresh tokens rotate, and a copied one ends the grant", func(t *testing.T) {
		p := newPartner(t, f, server)
		first := p.connect(t, owner)
		f.Advance(61 * time.Minute)
		require.Nil(t, scopesOf(first))
		second, err := p.refresh(t, first)
		require.NoError(t, err)
		require.Len(t, scopesOf(second), 3)
		_, err = p.refresh(t, first)
		require.ErrorContains(t, err, "invalid_grant")
		require.Nil(t, scopesOf(second))
	})
}
