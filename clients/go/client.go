// Package client calls a Waypost server's REST API. generated.go comes from its OpenAPI document.
package client

//go:generate go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 -config oapi-codegen.yaml ../openapi.json

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	retries         = 4
	maxProblemBytes = 64 << 10
)

// Client has a method for each operation. Those whose names end in WithResponse decode the answer, and the others
// leave its body to be read, as a download needs. Any answer but a 2xx is an error: a *Problem, if the API gave it.
type Client struct{ *ClientWithResponses }

// New returns a client of the server at an address, which calls with an API key or an OAuth access token.
func New(server, key string) (*Client, error) {
	retrying := retryablehttp.NewClient()
	retrying.Logger, retrying.RetryMax, retrying.ErrorHandler = nil, retries, retryablehttp.PassthroughErrorHandler
	retrying.CheckRetry = mayRetry
	// Following a redirect would turn a POST into a GET.
	retrying.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	generated, err := NewClientWithResponses(server, WithHTTPClient(sender{key, retrying}))
	return &Client{generated}, err
}

type sender struct {
	key      string
	retrying *retryablehttp.Client
}

type repeatableKey struct{}

var (
	takesKey = regexp.MustCompile(`/v1/(links|links/bulk|webhooks)$`)
	// A conversion's eventId makes it count once.
	countsOnce = regexp.MustCompile(`/v1/conversions$`)
)

// Do gives a creation an idempotency key, so that it can be repeated without being charged twice.
func (s sender) Do(request *http.Request) (response *http.Response, err error) {
	request.Header.Set("Authorization", "Bearer "+s.key)
	keyed := request.Method == http.MethodPost && takesKey.MatchString(request.URL.Path)
	if keyed && request.Header.Get("Idempotency-Key") == "" && !hasOwnKey(request) {
		request.Header.Set("Idempotency-Key", rand.Text())
	}
	repeatable := keyed || countsOnce.MatchString(request.URL.Path) || request.Method == http.MethodGet ||
		request.Method == http.MethodPut
	request = request.WithContext(context.WithValue(request.Context(), repeatableKey{}, repeatable))
	if request.Body != nil && request.GetBody == nil { // An upload can be read only once.
		response, err = s.retrying.HTTPClient.Do(request)
	} else if again, failure := retryablehttp.FromRequest(request); failure != nil {
		return nil, failure
	} else {
		response, err = s.retrying.Do(again)
	}
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	var problem Problem
	if json.NewDecoder(io.LimitReader(response.Body, maxProblemBytes)).Decode(&problem) != nil || problem.Code == "" {
		return nil, fmt.Errorf("%s answered %s, which is not the API speaking", request.URL.Host, statusOf(response))
	}
	return nil, &problem
}

func statusOf(response *http.Response) string {
	return strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode)))
}

func hasOwnKey(request *http.Request) bool {
	var fields struct{ IdempotencyKey string }
	if request.GetBody != nil {
		body, _ := request.GetBody()
		_ = json.NewDecoder(body).Decode(&fields)
	}
	return fields.IdempotencyKey != ""
}

// mayRetry repeats any call that was refused for its rate, and otherwise only one that is safe to do twice.
func mayRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if repeatable, _ := ctx.Value(repeatableKey{}).(bool); repeatable {
		return retryablehttp.DefaultRetryPolicy(ctx, response, err)
	}
	return err == nil && response.StatusCode == http.StatusTooManyRequests, nil
}

func (p *Problem) Error() string { return p.Code + ": " + p.Detail }
