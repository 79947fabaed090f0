package certificates

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/mholt/acmez/v3/acme"
)

const (
	requestTimeout = 20 * time.Second
	// defaultHold stands in for a Retry-After that a 429 leaves out.
	defaultHold = time.Hour
	// No limit at Let's Encrypt lasts longer than a week.
	maxHold = 7 * day
)

var errHeld = errors.New("the authority has asked us to wait")

// authority is one job's conversation with the certificate authority.
type authority struct {
	*acme.Client
	transport http.RoundTripper
	// hold is the wait that the authority has asked for, and status the answer that asked.
	hold   time.Duration
	status int
}

func (s *Service) newAuthority() *authority {
	a := &authority{transport: s.transport}
	a.Client = &acme.Client{
		Directory: s.Settings.Directory, UserAgent: "Waypost",
		HTTPClient: &http.Client{Transport: a, Timeout: requestTimeout},
	}
	return a
}

// RoundTrip sends nothing more once told to wait. The ACME library would retry at once, and hides the header.
func (a *authority) RoundTrip(request *http.Request) (*http.Response, error) {
	if a.hold > 0 {
		return nil, errHeld
	}
	response, err := a.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	switch a.status = response.StatusCode; a.status {
	case http.StatusTooManyRequests:
		a.hold = retryAfter(response.Header, defaultHold)
	case http.StatusServiceUnavailable:
		a.hold = retryAfter(response.Header, 0)
	}
	return response, nil
}

func retryAfter(header http.Header, otherwise time.Duration) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return min(time.Duration(max(seconds, 1))*time.Second, maxHold)
	}
	if at, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(at), time.Second), maxHold)
	}
	return otherwise
}

// openAccount returns the installation's account, and registers it if there is none. The key is stored
// first, so that every worker and every retry registers the same one.
func (s *Service) openAccount(ctx context.Context, ca *authority) (account acme.Account, err error) {
	directory := s.Settings.Directory
	var sealed []byte
	err = s.store.QueryRow(ctx, `
		SELECT sealed_key, url FROM acme_accounts WHERE directory = $1`, directory).Scan(&sealed, &account.Location)
	if errors.Is(err, pgx.ErrNoRows) {
		if sealed, err = s.newSealedKey(accountPurpose(directory)); err != nil {
			return account, err
		}
		err = s.store.QueryRow(ctx, `
			INSERT INTO acme_accounts (directory, sealed_key) VALUES ($1, $2)
			ON CONFLICT (directory) DO UPDATE SET directory = $1 RETURNING sealed_key`, directory, sealed).Scan(&sealed)
	}
	if err != nil {
		return account, err
	}
	if account.PrivateKey, err = s.open(accountPurpose(directory), sealed); err != nil || account.Location != "" {
		return account, err
	}
	account.TermsOfServiceAgreed = true
	if s.Settings.Email != "" {
		account.Contact = []string{"mailto:" + s.Settings.Email}
	}
	registered, err := ca.NewAccount(ctx, account)
	if err != nil {
		return account, err
	}
	return registered, s.setAccountURL(ctx, registered.Location)
}

func (s *Service) setAccountURL(ctx context.Context, url string) error {
	_, err := s.store.Exec(ctx, `
		UPDATE acme_accounts SET url = $2 WHERE directory = $1`, s.Settings.Directory, url)
	return err
}

// pause stops every host's requests.
func (s *Service) pause(ctx context.Context, until time.Time) error {
	_, err := s.store.Exec(ctx, `
		UPDATE acme_accounts SET paused_until = greatest(paused_until, $2) WHERE directory = $1`,
		s.Settings.Directory, until)
	return err
}
