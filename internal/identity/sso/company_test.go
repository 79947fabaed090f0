package sso_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/xml"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/crewjam/saml"
	"github.com/crewjam/saml/samlsp"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/internal/api/scim"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/identity/company"
	"waypost/internal/identity/sso"
	"waypost/internal/testkit/apptest"
)

// firm is an organisation that has proved a mail domain, and a browser that signs in to it.
type firm struct {
	*apptest.Fixture
	t     *testing.T
	owner apptest.Person
	mux   *http.ServeMux
}

func newFirm(t *testing.T, f *apptest.Fixture, domain string, with company.Provider) firm {
	t.Helper()
	c := firm{f, t, f.Agency(0), http.NewServeMux()}
	require.NoError(t, f.Company.AddMailDomain(c.owner, domain))
	claimed, err := f.Company.MailDomains(c.owner)
	require.NoError(t, err)
	require.Error(t, f.Company.VerifyMailDomain(c.owner, claimed[0].ID))
	f.DNS.Set(claimed[0].Record().Name, "TXT", claimed[0].Record().Value)
	require.NoError(t, f.Company.VerifyMailDomain(c.owner, claimed[0].ID))
	with.NewcomerRole = access.Member
	require.NoError(t, f.Company.SetProvider(c.owner, with))
	handler := &sso.Handler{
		Accounts: f.Accounts, Company: f.Company, Keys: &f.Settings.SecretKey, Session: f.SessionCookie(), Now: f.Now,
		Log: f.Log,
	}
	for pattern, serve := range handler.Routes() {
		c.mux.Handle(pattern, serve)
	}
	c.mux.Handle(scim.Prefix+"/", scim.NewHandler(f.App))
	return c
}

func (c firm) send(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequestWithContext(c.t.Context(), method, path, strings.NewReader(body)),
		httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	c.mux.ServeHTTP(reply, request)
	return reply
}

// signIn goes to the provider, whose answer is the address to come back to. It returns an access token, if it gets one.
func (c firm) signIn(email string, answer func(sent *url.URL) string) string {
	begun := c.send(http.MethodGet, sso.StartPath+"?email="+email, "")
	sent, err := url.Parse(begun.Header().Get("Location"))
	require.NoError(c.t, err)
	cookie, _, _ := strings.Cut(begun.Header().Get("Set-Cookie"), ";")
	for _, set := range c.send(http.MethodGet, answer(sent), "", "Cookie", cookie).Header().Values("Set-Cookie") {
		if given, err := http.ParseSetCookie(set); err == nil && given.Value != "" {
			grant, err := c.Sessions.Refresh(c.t.Context(), given.Value)
			require.NoError(c.t, err)
			return grant.AccessToken
		}
	}
	return ""
}

func (c firm) opens(token string, tenant uuid.UUID) bool {
	caller, err := c.Sessions.Authenticate(c.t.Context(), token, &tenant)
	return err == nil && caller.Holds(access.MembersRead)
}

func vouchFor(p *provider, email string) func(*url.URL) string {
	p.token = claims{"sub": email, "email": email, "email_verified": true}
	return func(sent *url.URL) string {
		return sso.CallbackPath + "?state=" + sent.Query().Get("state") + "&code=" + sent.Query().Get("nonce")
	}
}

func withOpenID(t *testing.T) (firm, *provider) {
	t.Helper()
	p := startProvider(t)
	return newFirm(t, apptest.New(t, "OUTBOUND_ALLOW=127.0.0.0/8"), "example.com",
		company.Provider{Protocol: company.OIDC, Issuer: p.URL, ClientID: "waypost", ClientSecret: "secret"}), p
}

func TestAProviderOpensItsOwnOrganisationAndNothingElse(t *testing.T) {
	c, p := withOpenID(t)
	client, operator, rival := c.Client(c.owner, "Client"), c.Staff(access.Operator), c.Agency(0)
	c.Count(`UPDATE memberships SET user_id = $1 WHERE tenant_id = $2 RETURNING 1`, operator.UserID, rival.TenantID)

	token := c.signIn(operator.Email, vouchFor(p, operator.Email))
	require.True(t, c.opens(token, client.TenantID))
	require.False(t, c.opens(token, operator.TenantID))
	require.False(t, c.opens(token, rival.TenantID))
	operator.AccessToken = token
	confined := c.Again(operator, nil)
	require.False(t, confined.Holds(access.Operate))
	require.Error(t, c.Accounts.ChangePassword(confined, apptest.Password, "another long password"))

	require.Empty(t, c.signIn("ama@example.com", vouchFor(p, "ama@elsewhere.example")))
	require.NoError(t, c.Company.SetProvider(c.owner, company.Provider{}))
	require.False(t, c.opens(token, client.TenantID))
}

func TestSomeoneRemovedFromTheDirectoryIsOutAtOnce(t *testing.T) {
	c, p := withOpenID(t)
	client := c.Client(c.owner, "Client")
	token, err := c.Company.RenewSCIMToken(c.owner, true)
	require.NoError(t, err)
	const ama = "ama@example.com"
	require.Empty(t, c.signIn(ama, vouchFor(p, ama)), "the directory has not listed her")
	user := func(name string) string {
		return `{"schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"], "userName": "` + name + `", "active": true}`
	}
	as := []string{"Authorization", "Bearer " + token}
	require.Equal(t, http.StatusUnauthorized, c.send(http.MethodPost, "/scim/v2/Users", user(ama)).Code)
	require.Equal(t, http.StatusBadRequest, c.send(http.MethodPost, "/scim/v2/Users", user("a@b.example"), as...).Code)
	listed := c.send(http.MethodPost, "/scim/v2/Users", user(ama), as...)
	require.Equal(t, http.StatusCreated, listed.Code, listed.Body)
	found := c.send(http.MethodGet, "/scim/v2/Users?filter="+url.QueryEscape(`userName eq "`+ama+`"`), "", as...)
	require.EqualValues(t, 1, gjson.Get(found.Body.String(), "totalResults").Int())

	session := c.signIn(ama, vouchFor(p, ama))
	require.True(t, c.opens(session, client.TenantID))
	patched := c.send(http.MethodPatch, "/scim/v2/Users/"+gjson.Get(listed.Body.String(), "id").String(), `{
		"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"],
		"Operations": [{"op": "Replace", "path": "active", "value": "False"}]}`, as...)
	require.Equal(t, http.StatusOK, patched.Code, patched.Body)
	require.False(t, c.opens(session, client.TenantID))
	require.Empty(t, c.signIn(ama, vouchFor(p, ama)))
}

func TestARenamedPersonKeepsTheirRoleAndTheOldAddressIsOut(t *testing.T) {
	c, _ := withOpenID(t)
	admin := c.Invite(c.owner, access.Admin)
	token, err := c.Company.RenewSCIMToken(c.owner, true)
	require.NoError(t, err)
	as := []string{"Authorization", "Bearer " + token}
	const user = `{"schemas": ["urn:ietf:params:scim:schemas:core:2.0:User"], "userName": %q, "active": true}`
	listed := c.send(http.MethodPost, "/scim/v2/Users", fmt.Sprintf(user, admin.Email), as...)
	renamed := c.send(http.MethodPut, "/scim/v2/Users/"+gjson.Get(listed.Body.String(), "id").String(),
		fmt.Sprintf(user, "new@example.com"), as...)
	require.Equal(t, http.StatusOK, renamed.Code, renamed.Body)
	require.False(t, c.opens(admin.AccessToken, c.owner.TenantID))
	require.EqualValues(t, 1, c.Count(`
		SELECT count(*) FROM memberships JOIN users u ON u.id = user_id WHERE email = 'new@example.com'
			AND role = 'admin'`))
}

type knownService struct{ *saml.EntityDescriptor }

func (k knownService) GetServiceProvider(*http.Request, string) (*saml.EntityDescriptor, error) {
	return k.EntityDescriptor, nil
}

func newSAMLProvider(t *testing.T) *saml.IdentityProvider {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(signed)
	require.NoError(t, err)
	at := url.URL{Scheme: "https", Host: "idp.example", Path: "/sso"}
	return &saml.IdentityProvider{Key: key, Certificate: certificate, MetadataURL: at, SSOURL: at}
}

func TestOnlyASAMLAnswerThatTheProviderSignedOpensTheDoor(t *testing.T) {
	genuine := newSAMLProvider(t)
	metadata, err := xml.Marshal(genuine.Metadata())
	require.NoError(t, err)
	c := newFirm(t, apptest.New(t), "example.com", company.Provider{Protocol: company.SAML, Metadata: string(metadata)})
	path := sso.SAMLPath + ids.Tenant.Format(c.owner.TenantID)
	us, err := samlsp.ParseMetadata(c.send(http.MethodGet, path, "").Body.Bytes())
	require.NoError(t, err)

	var last string
	from := func(p *saml.IdentityProvider) func(*url.URL) string {
		p.ServiceProviderProvider = knownService{us}
		return func(sent *url.URL) string {
			asked, err := saml.NewIdpAuthnRequest(p,
				httptest.NewRequestWithContext(t.Context(), http.MethodGet, sent.String(), nil))
			require.NoError(t, err)
			require.NoError(t, asked.Validate())
			require.NoError(t, saml.DefaultAssertionMaker{}.MakeAssertion(asked,
				&saml.Session{NameID: "ama@example.com"}))
			form, err := asked.PostBinding()
			require.NoError(t, err)
			last = c.send(http.MethodPost, path,
				url.Values{"SAMLResponse": {form.SAMLResponse}, "RelayState": {form.RelayState}}.Encode(),
				"Content-Type", "application/x-www-form-urlencoded").Header().Get("Location")
			return last
		}
	}
	require.Empty(t, c.signIn("ama@example.com", from(newSAMLProvider(t))))
	require.True(t, c.opens(c.signIn("ama@example.com", from(genuine)), c.owner.TenantID))
	require.Empty(t, c.signIn("ama@example.com", func(*url.URL) string { return last }), "another browser's answer")
}
