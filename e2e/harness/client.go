package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// HTTP uses no proxy and follows no redirect, so it never leaves the address that it is given.
var HTTP = &http.Client{
	Timeout:       time.Minute,
	Transport:     &http.Transport{MaxIdleConnsPerHost: 128, IdleConnTimeout: 30 * time.Second},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Client calls the GraphQL API with one key.
type Client struct{ APIURL, Key string }

// Object is a GraphQL input object, or an operation's variables.
type Object map[string]any

// APIError is the first top-level error or user error of an answer.
type APIError struct{ Code, Message string }

func (e *APIError) Error() string { return e.Code + ": " + e.Message }

// Do runs an operation that selects one field, and decodes that field into result, unless it is nil.
// A user error in the field is returned as an error.
func (c Client) Do(ctx context.Context, query string, variables Object, result any) error {
	body, err := json.Marshal(Object{"query": query, "variables": variables})
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.APIURL+"/graphql", bytes.NewReader(body))
	if err != nil {
		return err
	}
	if c.Key != "" {
		req.Header.Set("Authorization", "Bearer "+c.Key)
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := HTTP.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	var answer struct {
		Data   map[string]json.RawMessage
		Errors []struct {
			Message    string
			Extensions struct{ Code string }
		}
	}
	if err := json.NewDecoder(resp.Body).Decode(&answer); err != nil {
		return fmt.Errorf("the API answered %s: %w", resp.Status, err)
	}
	if len(answer.Errors) > 0 {
		return &APIError{answer.Errors[0].Extensions.Code, answer.Errors[0].Message}
	}
	for _, field := range answer.Data {
		return decodeField(field, result)
	}
	return fmt.Errorf("the API answered %s with no data", resp.Status)
}

func decodeField(field json.RawMessage, result any) error {
	var payload struct{ UserErrors []*APIError }
	if json.Unmarshal(field, &payload) == nil && len(payload.UserErrors) > 0 {
		return payload.UserErrors[0]
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(field, result)
}
