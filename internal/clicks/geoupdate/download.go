package geoupdate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

const (
	// Country databases are about a tenth of these.
	maxDownloadBytes = 64 << 20
	maxDatabaseBytes = 128 << 20
	maxRedirects     = 5
)

// statusError is an answer other than 200.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

var client = &http.Client{
	CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// net/http would pass credentials on to a subdomain or another port.
		next.Header.Del("Authorization")
		next.Header.Del("Referer")
		if via[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
			return errors.New("the server redirected to an unencrypted address")
		}
		if len(via) > maxRedirects {
			return errors.New("the server redirected too many times")
		}
		return nil
	},
}

func request(ctx context.Context, method, address, authorization string, limit int64) ([]byte, http.Header, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, nil, withoutURL(err)
	}
	req.Header.Set("User-Agent", "Waypost")
	// The files are compressed already, and must arrive as they were hashed.
	req.Header.Set("Accept-Encoding", "identity")
	if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, nil, withoutURL(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return nil, nil, statusError(resp.StatusCode)
	}
	body, err := readAtMost(resp.Body, limit)
	return body, resp.Header, err
}

// withoutURL keeps a presigned address, which is a credential, out of errors.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

func readAtMost(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("the file is larger than the limit of %d bytes", limit)
	}
	return data, err
}
