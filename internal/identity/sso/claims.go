package sso

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"

	"waypost/internal/identity/accounts"
)

const googleIssuer = "https://accounts.google.com"

// claims are what one answer says of a person. Some providers send a flag as a string.
type claims struct {
	Name     string `json:"name"`
	Email    string `json:"email"`
	Verified any    `json:"email_verified"`
	// DomainVerified is Entra's word that the directory owns the address's domain.
	DomainVerified any `json:"xms_edov"`
	// Workspace is the domain of a Google Workspace account.
	Workspace string `json:"hd"`
}

// identityIn takes an address and its verification from one answer, so that neither vouches for another address.
func (h *Handler) identityIn(
	ctx context.Context, with party, token *oidc.IDToken, userInfo func() (*oidc.UserInfo, error),
) (accounts.Identity, error) {
	var said claims
	if err := token.Claims(&said); err != nil {
		return accounts.Identity{}, err
	}
	// Okta's ID token has the address, and only its UserInfo says whether that is verified.
	if said.Email == "" || said.Verified == nil && said.DomainVerified == nil {
		var more claims
		info, err := userInfo()
		if err == nil && info.Subject == token.Subject {
			err = info.Claims(&more)
		}
		if err != nil { // A person who has signed in before needs no address.
			h.Log.WarnContext(ctx, "the provider's UserInfo could not be read", "error", err)
		} else if more.Email != "" {
			more.Name = cmp.Or(said.Name, more.Name)
			said = more
		}
	}
	if with.ofCompany && said.Verified == nil { // The company has proved the domain itself.
		said.Verified = true
	}
	doubt := said.doubt(with.issuer)
	// Not the token's issuer, which Google spells in two ways.
	return accounts.Identity{
		Issuer: with.issuer, Subject: token.Subject, Name: said.Name, Email: said.Email,
		EmailVerified: doubt == "", Doubt: doubt,
	}, nil
}

// doubt says why the address cannot be believed, or is empty.
func (c claims) doubt(issuer string) string {
	word := c.Verified
	if word == nil {
		word = c.DomainVerified
	}
	switch flag := fmt.Sprint(word); {
	case c.Email == "":
		return "the provider sent no email claim"
	case word == nil:
		return "the provider sent neither email_verified nor xms_edov; with Entra, add xms_edov to the ID token"
	case !strings.EqualFold(flag, "true") && flag != "1":
		return "the provider says that the address is not verified"
	case issuer == googleIssuer && c.Workspace == "" && !strings.HasSuffix(strings.ToLower(c.Email), "@gmail.com"):
		return "Google checked this outside address once, and it may have changed hands since"
	}
	return ""
}
