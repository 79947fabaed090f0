package linksource

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"waypost/internal/core/fault"
	"waypost/internal/platform/outbound"
)

// api calls one service. Its errors quote nothing of a request or a reply, as either can hold the token.
type api struct {
	client             *outbound.Client
	name, base         string
	header, credential string
}

// patience is how many times a call is tried again while it is rate limited.
type patience int

const (
	once patience = 0
	// aMinute outlasts a limit by the minute, and is all that an outage is given.
	aMinute patience = 6
	anHour  patience = 66

	longestWait = time.Minute
)

// reply has status 0 if there was none.
type reply struct {
	status     int
	body       []byte
	retryAfter string
	err        error
}

// get decodes a reply into out. With an error, it also returns the last status.
func (a api) get(ctx context.Context, path string, retries patience, out any) (status int, err error) {
	for try, outages := patience(0), patience(0); ; try++ {
		r := a.send(ctx, path)
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if r.status == http.StatusOK && r.err == nil {
			// Postgres can store no NUL.
			body := bytes.ReplaceAll(bytes.ReplaceAll(r.body, []byte(`\\`), []byte(`\u005c`)), []byte(`\u0000`), nil)
			if json.Unmarshal(body, out) != nil {
				return r.status, a.notTheService()
			}
			return r.status, nil
		}
		if r.outage() {
			outages++
		}
		if !r.outage() && !r.limitedForNow() || try >= retries || outages > aMinute {
			return r.status, a.explain(r)
		}
		wait := time.Second << min(try, 6)
		if seconds, err := strconv.ParseUint(r.retryAfter, 10, 16); err == nil {
			wait = time.Duration(seconds) * time.Second
		}
		select {
		case <-time.After(min(wait, longestWait)):
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func (a api) send(ctx context.Context, path string) reply {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.base+path, nil)
	if err != nil {
		return reply{err: err}
	}
	request.Header.Set(a.header, a.credential)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "Waypost/1.0")
	response, err := a.client.Do(request)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, body, response.Header.Get("Retry-After"), err}
}

func (r reply) tooLarge() bool {
	_, is := errors.AsType[*http.MaxBytesError](r.err)
	return is
}

func (r reply) outage() bool {
	return r.status >= http.StatusInternalServerError ||
		r.err != nil && !errors.Is(r.err, outbound.ErrRefused) && !r.tooLarge()
}

// limitedForNow is false of Bitly's quotas by the month, which no wait mends.
func (r reply) limitedForNow() bool {
	return r.status == http.StatusTooManyRequests && !bytes.Contains(r.body, []byte("MONTHLY_")) &&
		!bytes.Contains(r.body, []byte("API_USAGE_LIMIT"))
}

func (a api) explain(r reply) error {
	switch {
	case errors.Is(r.err, outbound.ErrRefused):
		return fault.At("url", fault.InvalidInput,
			"%s's address is not on the public internet, so it cannot be read from here. Import a file instead.",
			a.name)
	case r.tooLarge():
		return fault.New(fault.InvalidInput, "%s sent more than 1 MB in one reply. Import a file instead.", a.name)
	case r.err != nil:
		return fault.At("url", fault.InvalidInput, "%s could not be reached at that address.", a.name)
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		return fault.At("token", fault.InvalidInput, "%s refused the token.", a.name)
	case r.status == http.StatusTooManyRequests || r.status == http.StatusPaymentRequired:
		return fault.New(fault.InvalidInput,
			"%s allows this account no more calls for now. Try again later, or import a file.", a.name)
	case r.status >= http.StatusInternalServerError:
		return fault.New(fault.InvalidInput, "%s answered with an error (status %d). Try again later.",
			a.name, r.status)
	case r.status/100 == 3: // Following it could hand the token to another host.
		return fault.At("url", fault.InvalidInput,
			"That address redirects to another. Give the one where %s itself answers.", a.name)
	default:
		return fault.At("url", fault.InvalidInput, "That address does not answer as %s does (status %d).",
			a.name, r.status)
	}
}

func (a api) notTheService() error {
	return fault.At("url", fault.InvalidInput, "That address does not answer as %s does.", a.name)
}
