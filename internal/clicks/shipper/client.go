package shipper

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"waypost/internal/edge/clicklog"
)

const (
	requestTimeout = 30 * time.Second
	maxAnswerBytes = 512
)

// Failures that every segment would meet. Any other is taken to be one segment's own.
var (
	errUnavailable  = errors.New("the API is unavailable")
	errUnauthorized = errors.New("the API refuses WAYPOST_INGEST_TOKEN")
)

// client sends batches to the API.
type client struct {
	base  *url.URL
	token string
	http  *http.Client
}

func newClient(api *url.URL, token string) *client {
	return &client{base: api, token: token, http: &http.Client{
		Timeout: requestTimeout,
		// Following a redirect would turn the POST into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// send returns the offset up to which the API has stored the batch's segment.
func (c *client) send(ctx context.Context, batch clicklog.Batch) (next int64, err error) {
	endpoint := c.base.JoinPath(clicklog.IngestPath)
	endpoint.RawQuery = batch.Query().Encode()
	answer, err := c.post(ctx, endpoint, "application/octet-stream", batch.Data, http.StatusOK)
	if err != nil {
		return 0, err
	}
	receipt := clicklog.Receipt{Next: -1}
	if json.Unmarshal(answer, &receipt) != nil || receipt.Next < 0 {
		return 0, fmt.Errorf("%w: WAYPOST_INGEST_URL answered with something other than a receipt", errUnavailable)
	}
	return receipt.Next, nil
}

// sendJSON succeeds once the API has stored the value.
func (c *client) sendJSON(ctx context.Context, path string, value any) error {
	body, err := json.Marshal(value)
	if err == nil {
		_, err = c.post(ctx, c.base.JoinPath(path), "application/json", body, http.StatusNoContent)
	}
	return err
}

func (c *client) post(
	ctx context.Context, endpoint *url.URL, contentType string, body []byte, success int,
) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("Content-Type", contentType)
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnavailable, err)
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnavailable, err)
	}

	switch resp.StatusCode {
	case success:
		return answer, nil
	case http.StatusUnauthorized:
		return nil, errUnauthorized
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusInternalServerError:
		return nil, fmt.Errorf("the API answered %s: %s", resp.Status, bytes.TrimSpace(answer))
	default:
		return nil, fmt.Errorf("%w: it answered %s: %s", errUnavailable, resp.Status, bytes.TrimSpace(answer))
	}
}

// stopsAll tells a failure that every file would meet from one file's own.
func stopsAll(err error) bool {
	return errors.Is(err, errUnavailable) || errors.Is(err, errUnauthorized)
}
