// Package apiclient owns how a command talks to a server's REST API.
package apiclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"waypost/internal/platform/problem"
)

const maxProblemBytes = 64 << 10

// Flags say which server to call, and as whom. A kong command embeds them.
type Flags struct {
	APIURL string `name:"api-url" env:"WAYPOST_API_URL" default:"http://localhost:8080" placeholder:"URL" help:"The server's address."`
	APIKey string `name:"api-key" env:"WAYPOST_API_KEY" placeholder:"KEY" help:"An API key. Prefer the variable, since other users can see a flag."`
}

// Client calls one server. A call lasts as long as its context allows.
type Client struct {
	base, key string
	http      http.Client
}

// Client checks the flags.
func (f Flags) Client() (*Client, error) {
	base, key := strings.TrimRight(strings.TrimSpace(f.APIURL), "/"), strings.TrimSpace(f.APIKey)
	if parsed, err := url.Parse(base); err != nil || parsed.Host == "" ||
		(parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, errors.New("WAYPOST_API_URL must be an http or https address, such as https://links.example.com")
	}
	if key == "" {
		return nil, errors.New("set WAYPOST_API_KEY to an API key")
	}
	// Following a redirect would turn a POST into a GET.
	return &Client{base: base, key: key, http: http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Do sends a body, which may be nil, to a path such as "/v1/links?limit=5". The answer is copied to result if
// that is an io.Writer, and else decoded into it unless it is nil. A refusal is a *problem.Details.
func (c *Client) Do(ctx context.Context, method, path, contentType string, body io.Reader, result any) error {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, body)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("no answer from %s (WAYPOST_API_URL): %w", request.URL.Host, failure.Err)
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return refusalIn(response)
	}
	if to, streams := result.(io.Writer); streams {
		_, err = io.Copy(to, response.Body)
	} else if result != nil {
		err = json.NewDecoder(response.Body).Decode(result)
	}
	if err != nil {
		return fmt.Errorf("read the answer from %s (WAYPOST_API_URL): %w", request.URL.Host, err)
	}
	return nil
}

// JSON is Do with a body that is encoded from input, unless that is nil.
func (c *Client) JSON(ctx context.Context, method, path string, input, result any) error {
	if input == nil {
		return c.Do(ctx, method, path, "", nil, result)
	}
	body, err := json.Marshal(input)
	if err != nil {
		return err
	}
	return c.Do(ctx, method, path, "application/json", bytes.NewReader(body), result)
}

func refusalIn(response *http.Response) error {
	var details problem.Details
	if json.NewDecoder(io.LimitReader(response.Body, maxProblemBytes)).Decode(&details) != nil || details.Code == "" {
		return fmt.Errorf("%s answered %d %s, which is not Waypost's API speaking: check WAYPOST_API_URL",
			response.Request.URL.Host, response.StatusCode, http.StatusText(response.StatusCode))
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		details.RetryAfter = time.Duration(seconds) * time.Second
	}
	details.Detail = Printable(details.Detail)
	return fmt.Errorf("%s: %w", Printable(string(details.Code)), &details)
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
