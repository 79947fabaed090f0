package mail

import (
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	gomail "github.com/wneessen/go-mail"
	"golang.org/x/oauth2"
)

// Settings say how mail leaves.
type Settings struct {
	SMTPURL string `env:"SMTP_URL"`
	From    string `env:"MAIL_FROM" envDefault:"no-reply@localhost"`
	OAuth   OAuth
	// DataDir holds the outbox, which is used when there is no SMTP server.
	DataDir string `env:"DATA_DIR"`
	// APIAddr is where the API listens, which decides whether the outbox may stand in for a server.
	APIAddr string `env:"API_ADDR" envDefault:"127.0.0.1:8080"`
}

// Check refuses a server or sender that cannot work.
func (s Settings) Check() error {
	if _, err := netmail.ParseAddress(s.From); err != nil {
		return fmt.Errorf("WAYPOST_MAIL_FROM: %w", err)
	}
	if s.SMTPURL == "" {
		return nil
	}
	_, err := s.client("")
	return errors.Join(err, s.OAuth.check(s.SMTPURL))
}

// Greet connects to the server and signs in, but sends nothing.
func (s Settings) Greet(ctx context.Context) error {
	client, err := s.signedIn(s.OAuth.tokens())
	if err != nil {
		return err
	}
	if err := client.DialWithContext(ctx); err != nil {
		return err
	}
	return client.Close()
}

var errSMTPURL = errors.New(
	"WAYPOST_SMTP_URL must look like smtp://user:password@host:587 or smtps://user:password@host:465")

// signedIn returns a client with a current token. tokens is nil without OAuth.
func (s Settings) signedIn(tokens oauth2.TokenSource) (*gomail.Client, error) {
	if tokens == nil {
		return s.client("")
	}
	token, err := tokens.Token()
	if err != nil {
		return nil, fmt.Errorf("get a token from WAYPOST_SMTP_OAUTH_TOKEN_URL: %w", err)
	}
	return s.client(token.AccessToken)
}

// client insists on TLS, since mail carries sign-in links. ?tls=off says otherwise, and is the default on this machine.
func (s Settings) client(token string) (*gomail.Client, error) {
	server, err := url.Parse(s.SMTPURL)
	if err != nil || server.Hostname() == "" {
		return nil, errSMTPURL
	}
	port, known := map[string]int{"smtp": 587, "smtps": 465}[server.Scheme]
	if !known {
		return nil, errSMTPURL
	}
	if given, err := strconv.Atoi(server.Port()); err == nil {
		port = given
	}
	options, auth := []gomail.Option{gomail.WithPort(port)}, gomail.SMTPAuthAutoDiscover
	if server.Scheme == "smtps" {
		options = append(options, gomail.WithSSL())
	} else if tls := server.Query().Get("tls"); tls == "off" || tls != "on" && isLoopback(server.Hostname()) {
		options, auth = append(options, gomail.WithTLSPolicy(gomail.NoTLS)), gomail.SMTPAuthPlainNoEnc
	}
	password, signsIn := server.User.Password()
	if token != "" {
		password, signsIn, auth = token, true, gomail.SMTPAuthXOAUTH2
	}
	if signsIn {
		options = append(options, gomail.WithSMTPAuth(auth), gomail.WithUsername(server.User.Username()),
			gomail.WithPassword(password))
	}
	client, err := gomail.NewClient(server.Hostname(), options...)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_SMTP_URL: %w", err)
	}
	return client, nil
}

func isLoopback(host string) bool {
	addr, _ := netip.ParseAddr(strings.Trim(host, "[]"))
	return addr.IsLoopback() || host == "localhost"
}
