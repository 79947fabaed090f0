// Package apiclient owns how a command talks to a server's REST API.
package apiclient

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"waypost/client"
)

// Flags say which server to call, and as whom. A kong command embeds them.
type Flags struct {
	APIURL string `name:"api-url" env:"WAYPOST_API_URL" default:"http://localhost:8080" placeholder:"URL" help:"The server's address."`
	APIKey string `name:"api-key" env:"WAYPOST_API_KEY" placeholder:"KEY" help:"An API key. Prefer the variable, since other users can see a flag."`
}

// Client checks the flags.
func (f Flags) Client() (*client.Client, error) {
	base, key := strings.TrimRight(strings.TrimSpace(f.APIURL), "/"), strings.TrimSpace(f.APIKey)
	if parsed, err := url.Parse(base); err != nil || parsed.Host == "" ||
		(parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, errors.New("WAYPOST_API_URL must be an http or https address, such as https://links.example.com")
	}
	if key == "" {
		return nil, errors.New("set WAYPOST_API_KEY to an API key")
	}
	return client.New(base, key)
}

// Save copies the answer of one of the client's calls.
func Save(to io.Writer) func(*http.Response, error) error {
	return func(response *http.Response, err error) error {
		return read(response, err, func(body io.Reader) error {
			_, err := io.Copy(to, body)
			return err
		})
	}
}

// Read decodes it into one of the server's own types, so that a command's JSON is exactly the API's.
func Read[T any](response *http.Response, err error) (value T, _ error) {
	err = read(response, err, func(body io.Reader) error { return json.NewDecoder(body).Decode(&value) })
	return value, err
}

func read(response *http.Response, err error, use func(io.Reader) error) error {
	if refusal, ok := errors.AsType[*client.Problem](err); ok {
		refusal.Code, refusal.Detail = Printable(refusal.Code), Printable(refusal.Detail)
		return refusal
	} else if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("no answer from WAYPOST_API_URL: %w", failure.Err)
	} else if err != nil {
		return fmt.Errorf("%w: check WAYPOST_API_URL", err)
	}
	defer response.Body.Close()
	if err := use(response.Body); err != nil {
		return fmt.Errorf("read the answer from %s (WAYPOST_API_URL): %w", response.Request.URL.Host, err)
	}
	return nil
}

// Given returns nil for a flag that was not given.
func Given[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// GivenList is Given for a flag that repeats.
func GivenList(values []string) *[]string {
	if len(values) == 0 {
		return nil
	}
	return &values
}

// Printable returns a server's text on one line, without the characters that a terminal would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case commandsTerminal(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// PrintableJSON escapes those characters in compact JSON, so that it keeps its meaning.
func PrintableJSON(encoded []byte) string {
	var safe strings.Builder
	for _, r := range string(encoded) {
		if commandsTerminal(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func commandsTerminal(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}
