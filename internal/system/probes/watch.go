package probes

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"waypost/internal/core/settings"
	"waypost/internal/links"
)

const (
	pollInterval = 20 * time.Millisecond
	// patience is how long past its bound a change is still waited for, so that a miss has a size.
	patience = 4 * time.Second
)

type expectation func(*http.Response) bool

func redirectsTo(location string) expectation {
	return func(r *http.Response) bool { return r.Header.Get("Location") == location }
}

func isInState(state string) expectation {
	return func(r *http.Response) bool { return r.Header.Get("Waypost-State") == state }
}

func newClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{IdleConnTimeout: 5 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// watch asks from `since` until the answer is the expected one, and otherwise says what it last got.
func (s *Service) watch(
	ctx context.Context, client *http.Client, address settings.Origin, link links.Link, since time.Time,
	shows expectation,
) error {
	ctx, cancel := context.WithDeadline(ctx, since.Add(s.bound()+patience))
	defer cancel()
	problem := context.DeadlineExceeded
	for wait := time.Until(since); ; wait = pollInterval {
		select {
		case <-ctx.Done():
			return problem
		case <-time.After(wait):
		}
		err := visit(ctx, client, address, link, shows)
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			problem = err
		}
	}
}

func visit(
	ctx context.Context, client *http.Client, address settings.Origin, link links.Link, shows expectation,
) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, address.String()+"/"+link.Code, http.NoBody)
	if err != nil {
		return err
	}
	request.Host = link.Hostname
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if !shows(response) {
		return fmt.Errorf("the answer was still %s", response.Status)
	}
	return nil
}
