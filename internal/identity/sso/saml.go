package sso

import (
	"cmp"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/crewjam/saml"
	"github.com/crewjam/saml/samlsp"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"

	"waypost/internal/core/ids"
	"waypost/internal/identity/accounts"
	"waypost/internal/identity/company"
)

// SAMLPath and an organisation's ID make its entity ID. A GET there gives its metadata, and its provider posts there.
const SAMLPath = "/auth/saml/"

const (
	ticketPurpose    = "saml ticket"
	maxResponseBytes = 1 << 20
)

// The names under which providers give an address and a name, the most usual first.
var (
	addressAttributes = []string{
		"email", "mail", "emailaddress", "http://schemas.xmlsoap.org/ws/2005/05/identity/claims/emailaddress",
		"urn:oid:0.9.2342.19200300.100.1.3",
	}
	nameAttributes = []string{"displayname", "name", "cn", "http://schemas.microsoft.com/identity/claims/displayname"}
)

func (h *Handler) serviceProvider(organisation uuid.UUID) *saml.ServiceProvider {
	address, _ := url.Parse(h.Session.App.String() + SAMLPath + ids.Tenant.Format(organisation)) // Both parts are ours.
	return &saml.ServiceProvider{MetadataURL: *address, AcsURL: *address,
		AuthnNameIDFormat: saml.UnspecifiedNameIDFormat}
}

func (h *Handler) speakingTo(provider company.Provider) (us *saml.ServiceProvider, err error) {
	us = h.serviceProvider(provider.Organisation)
	us.IDPMetadata, err = samlsp.ParseMetadata([]byte(provider.Metadata))
	return us, err
}

// serveMetadata answers alike for any ID, since a provider is set up from it before it is named here.
func (h *Handler) serveMetadata(w http.ResponseWriter, r *http.Request) {
	described := h.serviceProvider(ids.Tenant.Parse(r.PathValue("organisation"))).Metadata()
	us := &described.SPSSODescriptors[0]
	us.AssertionConsumerServices = us.AssertionConsumerServices[:1]
	w.Header().Set("Content-Type", "application/samlmetadata+xml")
	_ = xml.NewEncoder(w).Encode(described) // Only the connection can fail.
}

// samlRequest names the request by the flow's state, so that an answer fits only the browser that has that.
func (h *Handler) samlRequest(provider company.Provider, state string) (string, error) {
	us, err := h.speakingTo(provider)
	if err != nil {
		return "", err
	}
	request, err := us.MakeAuthenticationRequest(us.GetSSOBindingLocation(saml.HTTPRedirectBinding),
		saml.HTTPRedirectBinding, saml.HTTPPostBinding)
	if err != nil {
		return "", err
	}
	request.ID = state
	location, err := request.Redirect(state, us)
	if err != nil {
		return "", err
	}
	return location.String(), nil
}

// ticket carries a checked answer to Callback. A browser sends no cookie with the provider's POST, and does with the
// redirect that follows.
type ticket struct {
	jwt.RegisteredClaims
	Organisation uuid.UUID `json:"organisation"`
	Email        string    `json:"email"`
	Name         string    `json:"name"`
}

// serveAssertion takes the provider's signed answer.
func (h *Handler) serveAssertion(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxResponseBytes)
	issued, err := h.readAssertion(r)
	signed, signErr := h.Keys.Sign(ticketPurpose, issued)
	if err := cmp.Or(err, signErr); err != nil {
		h.fail(w, r, err)
		return
	}
	redirect(w, CallbackPath+"?"+url.Values{"state": {issued.ID}, "ticket": {signed}}.Encode())
}

func (h *Handler) readAssertion(r *http.Request) (issued ticket, err error) {
	provider, err := h.Company.ProviderOf(r.Context(), ids.Tenant.Parse(r.PathValue("organisation")))
	if err != nil {
		return issued, err
	}
	us, err := h.speakingTo(provider)
	answer, decodeErr := base64.StdEncoding.DecodeString(r.PostFormValue("SAMLResponse"))
	if err := cmp.Or(err, decodeErr); err != nil {
		return issued, err
	}
	issued.Organisation, issued.ID = provider.Organisation, r.PostFormValue("RelayState")
	assertion, err := us.ParseXMLResponse(answer, []string{issued.ID}, us.AcsURL)
	if invalid, ok := errors.AsType[*saml.InvalidResponseError](err); ok {
		return issued, invalid.PrivateErr
	} else if err != nil {
		return issued, err
	}
	if assertion.Subject != nil && assertion.Subject.NameID != nil {
		issued.Subject = assertion.Subject.NameID.Value
	}
	issued.Email, issued.Name = cmp.Or(attribute(assertion, addressAttributes), issued.Subject), attribute(assertion,
		nameAttributes)
	issued.ExpiresAt = jwt.NewNumericDate(h.Now().Add(time.Minute))
	return issued, nil
}

func attribute(assertion *saml.Assertion, names []string) string {
	for _, name := range names {
		for _, statement := range assertion.AttributeStatements {
			for _, given := range statement.Attributes {
				if len(given.Values) > 0 && (strings.EqualFold(given.Name, name) ||
					strings.EqualFold(given.FriendlyName, name)) {
					return fmt.Sprintf("%.300s", given.Values[0].Value)
				}
			}
		}
	}
	return ""
}

func (h *Handler) redeemTicket(r *http.Request, begun flow) (accounts.Identity, error) {
	var shown ticket
	if h.Keys.Verify(ticketPurpose, r.FormValue("ticket"), h.Now(), &shown) != nil || shown.ID != begun.State ||
		begun.Organisation == nil || *begun.Organisation != shown.Organisation {
		return accounts.Identity{}, errors.New("the SAML answer is of another sign-in")
	}
	return accounts.Identity{Subject: shown.Subject, Name: shown.Name, Email: shown.Email, EmailVerified: true}, nil
}
