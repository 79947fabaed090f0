// Package linksource owns reading all the links of an account at another shortener, through its API.
package linksource

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"waypost/internal/core/fault"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/outbound"
)

// The services that can be read.
const (
	Bitly  = "BITLY"
	Shlink = "SHLINK"
)

// Account is where to read, and with what.
type Account struct {
	Service string
	// URL is a Shlink server's address, or that of Bitly's API.
	URL   string
	Token string
}

type source interface {
	check(ctx context.Context) error
	// read gives the rows of one link at a time.
	read(ctx context.Context, each func(...linkfile.Row) error) error
}

// Check makes one call, to tell whether the address and the token are good.
func Check(ctx context.Context, client *outbound.Client, account Account) error {
	s, err := connect(client, account)
	if err != nil {
		return err
	}
	return s.check(ctx)
}

// Read passes every link to each, and stops at its first error. It waits out rate limits and short
// outages. If the service gives out part of the way, the last row is a Shortfall. A row's Line is its link's place.
func Read(ctx context.Context, client *outbound.Client, account Account, each func(linkfile.Row) error) error {
	s, err := connect(client, account)
	if err != nil {
		return err
	}
	var place int
	var stopped error
	err = s.read(ctx, func(rows ...linkfile.Row) error {
		if place++; place > linkfile.MaxRows {
			stopped = fault.New(fault.InvalidInput,
				"The account has more than 5,000,000 links. Import them from files instead.")
		}
		for i := 0; i < len(rows) && stopped == nil; i++ {
			rows[i].Line = place
			stopped = each(rows[i])
		}
		return stopped
	})
	if stopped != nil || place == 0 || fault.CodeOf(err) != fault.InvalidInput {
		return err
	}
	return each(linkfile.Row{
		Line: place + 1, Shortfall: true,
		Problem: fmt.Sprintf("Only %d of the account's links were read. %s", place, err),
	})
}

// Totals returns a function that gives a row its unread click total, for as long as the service will.
func Totals(client *outbound.Client, account Account) func(context.Context, linkfile.Row) linkfile.Row {
	s, _ := connect(client, account) // Read has been through this.
	service, more := s.(*bitly)
	return func(ctx context.Context, row linkfile.Row) linkfile.Row {
		if more && row.UnreadTotal != "" {
			if row.Clicks, more = service.total(ctx, row.UnreadTotal); row.Clicks != nil {
				row.UnreadTotal = ""
			}
		}
		return row
	}
}

func connect(client *outbound.Client, account Account) (source, error) {
	token := strings.TrimSpace(account.Token)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fault.At("token", fault.InvalidInput, "The token is empty, or has characters that no token has.")
	}
	address := strings.TrimSpace(account.URL)
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "https" && base.Scheme != "http" || base.Host == "" || base.User != nil ||
		strings.ContainsAny(address, "?#") {
		return nil, fault.At("url", fault.InvalidInput,
			"The server's address must be like https://s.example.com, with no password or query.")
	}
	// People paste the address with or without the API's own path.
	under := func(prefixes ...string) string {
		root := strings.TrimRight(base.String(), "/")
		for _, prefix := range prefixes {
			root = strings.TrimSuffix(root, prefix)
		}
		return root + prefixes[0]
	}
	switch account.Service {
	case Bitly:
		return &bitly{api: api{client, "Bitly", under("/v4"), "Authorization", "Bearer " + token}}, nil
	case Shlink:
		return &shlink{api: api{client, "Shlink", under("/rest/v3", "/rest/v2", "/rest"), "X-Api-Key", token}}, nil
	default:
		return nil, fault.At("service", fault.InvalidInput, "The service must be %s or %s.", Bitly, Shlink)
	}
}

// timeOf reads RFC 3339, and Bitly's offsets without a colon. A bad time becomes the row's Problem.
func timeOf(row *linkfile.Row, text string) *time.Time {
	if text == "" {
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if t, err := time.Parse(layout, text); err == nil && t.UTC().Year() >= 1 && t.UTC().Year() <= 9999 {
			return new(t.UTC())
		}
	}
	row.Problem = "One of the link's dates could not be read."
	return nil
}

// escapePath keeps slashes, which both services want as they are.
func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }
