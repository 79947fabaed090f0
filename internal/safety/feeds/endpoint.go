package feeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const maxRedirects = 5

// Feeds are at addresses that the operator chose, so this client is not the guarded one.
var client = &http.Client{
	Transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64,
		IdleConnTimeout: 90 * time.Second, TLSHandshakeTimeout: 10 * time.Second, ResponseHeaderTimeout: time.Minute,
	},
	CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		next.Header.Del("Referer") // It would hold the key.
		if len(earlier) > maxRedirects {
			return errors.New("too many redirects")
		}
		return nil
	},
}

// endpoint is where a feed answers over HTTP.
type endpoint struct{ name, url, key, agent string }

func (e endpoint) Name() string { return e.name }

// get returns a response only if its status is 200.
func (e endpoint) get(ctx context.Context, query url.Values) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url, nil)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("User-Agent", cmp.Or(e.agent, "Waypost"))
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("answered with status %d%s", response.StatusCode, statusHints[response.StatusCode])
	}
	return response, nil
}

const statusBandwidthExceeded = 509

var statusHints = map[int]string{
	http.StatusUnauthorized: " (check the key)", http.StatusForbidden: " (check the key)",
	http.StatusTooManyRequests: " (over quota)", statusBandwidthExceeded: " (over quota)",
}

// failure names the feed, and leaves out the request's URL and the key.
func (e endpoint) failure(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	if e.key != "" && strings.Contains(err.Error(), e.key) {
		err = errors.New(strings.ReplaceAll(err.Error(), e.key, "[key]"))
	}
	return fmt.Errorf("%s: %w", e.name, err)
}
