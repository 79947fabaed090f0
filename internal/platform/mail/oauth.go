package mail

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// OAuth signs in to the mail server with XOAUTH2, by an app's own credentials.
type OAuth struct {
	TokenURL     string `env:"SMTP_OAUTH_TOKEN_URL"`
	ClientID     string `env:"SMTP_OAUTH_CLIENT_ID"`
	ClientSecret string `env:"SMTP_OAUTH_CLIENT_SECRET"`
	Scope        string `env:"SMTP_OAUTH_SCOPE" envDefault:"https://outlook.office365.com/.default"`
}

func (o OAuth) check(smtpURL string) error {
	if o.TokenURL+o.ClientID+o.ClientSecret == "" {
		return nil
	}
	if o.TokenURL == "" || o.ClientID == "" || o.ClientSecret == "" {
		return errors.New("WAYPOST_SMTP_OAUTH_TOKEN_URL, and the client's ID and secret, must be set together")
	}
	if at, err := url.Parse(o.TokenURL); err != nil || at.Scheme != "https" && !isLoopback(at.Hostname()) {
		return errors.New("WAYPOST_SMTP_OAUTH_TOKEN_URL must be an https address")
	}
	if server, err := url.Parse(smtpURL); err == nil && server.User.Username() == "" {
		return errors.New("WAYPOST_SMTP_URL must name the mailbox, as in smtp://links%40example.com@smtp.office365.com")
	}
	return nil
}

// tokens keeps each token until it is about to expire. It is nil without OAuth.
func (o OAuth) tokens() oauth2.TokenSource {
	if o.TokenURL == "" {
		return nil
	}
	app := clientcredentials.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, TokenURL: o.TokenURL, Scopes: strings.Fields(o.Scope),
	}
	client := &http.Client{Timeout: 10 * time.Second}
	return app.TokenSource(context.WithValue(context.Background(), oauth2.HTTPClient, client))
}
