// Package problem owns how a failure is shown to a caller: which errors may be seen, and their form over plain HTTP.
package problem

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"waypost/internal/core/fault"
	"waypost/internal/core/telemetry"
	"waypost/internal/platform/store"
)

// Safe returns what a caller may see of an error. An unexpected one is logged, with the attributes, and hidden.
func Safe(ctx context.Context, err error, attributes ...any) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		Tell(ctx, known)
		return known
	}
	work := telemetry.WorkOf(ctx)
	work.Failed.Store(true)
	if store.Unreachable(err) || ctx.Err() != nil {
		slog.DebugContext(ctx, "a request could not be served", "error", err)
		return fault.New(fault.Unavailable, "The service is briefly unavailable. Try again.")
	}
	slog.ErrorContext(ctx, "a request failed", append(attributes, "error", err)...)
	if work.RequestID == "" {
		return fault.New(fault.Internal, "Something went wrong on our side.")
	}
	return fault.New(fault.Internal, "Something went wrong on our side. The request's ID is %s.", work.RequestID)
}

type witnessKey struct{}

// WithWitness has a function hear of each refusal that a request's caller is shown.
func WithWitness(ctx context.Context, hear func(context.Context, *fault.Error)) context.Context {
	return context.WithValue(ctx, witnessKey{}, hear)
}

// Tell is for a refusal that is shown without Safe.
func Tell(ctx context.Context, refusal *fault.Error) {
	if hear, ok := ctx.Value(witnessKey{}).(func(context.Context, *fault.Error)); ok {
		hear(ctx, refusal)
	}
}

// Status returns a code's HTTP status.
func Status(code fault.Code) int {
	switch code {
	case fault.Unauthenticated:
		return http.StatusUnauthorized
	case fault.InsufficientFunds:
		return http.StatusPaymentRequired
	case fault.Forbidden, fault.LinkBlocked, fault.QuotaExceeded, fault.CreationPaused, fault.ChallengeRequired:
		return http.StatusForbidden
	case fault.NotFound:
		return http.StatusNotFound
	case fault.AliasTaken, fault.IdempotencyConflict, fault.EditConflict, fault.Exhausted, fault.ExternalIDTaken:
		return http.StatusConflict
	case fault.CursorExpired:
		return http.StatusGone
	case fault.RateLimited:
		return http.StatusTooManyRequests
	case fault.Unavailable:
		return http.StatusServiceUnavailable
	case fault.Internal:
		return http.StatusInternalServerError
	default:
		return http.StatusBadRequest
	}
}

// MediaType is that of Details.
const MediaType = "application/problem+json"

// Details is an RFC 9457 problem, which carries GraphQL's code.
type Details struct { //nolint:errname // It is named as in the RFC.
	Status int        `json:"status" doc:"The HTTP status."`
	Title  string     `json:"title" doc:"The name of that status."`
	Detail string     `json:"detail" doc:"A sentence to show to a person."`
	Code   fault.Code `json:"code" doc:"The stable name of the failure, as in GraphQL, such as ALIAS_TAKEN."`
	Field  string     `json:"field,omitempty" doc:"The input at fault, if one is, such as rules.0.url."`
	// RetryAfter is sent as a header.
	RetryAfter time.Duration `json:"-"`
}

// Of returns what a caller is told of an error.
func Of(ctx context.Context, err error) *Details {
	if ready, ok := errors.AsType[*Details](err); ok {
		return ready
	}
	shown := Safe(ctx, err)
	return WithStatus(Status(shown.Code), shown)
}

// WithStatus is for a failure that HTTP has a more exact status for than its code's.
func WithStatus(status int, shown *fault.Error) *Details {
	return &Details{
		Status: status, Title: http.StatusText(status), Detail: shown.Message, Code: shown.Code, Field: shown.Field,
		RetryAfter: shown.RetryAfter,
	}
}

func (d *Details) Error() string { return d.Detail }

// SetHeaders sets what the status calls for, whatever form the body takes.
func (d *Details) SetHeaders(header http.Header) {
	if d.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(int(d.RetryAfter.Seconds())))
	}
	if d.Status == http.StatusUnauthorized && header.Get("WWW-Authenticate") == "" {
		header.Set("WWW-Authenticate", "Bearer")
	}
}

// Write answers with a problem.
func Write(ctx context.Context, w http.ResponseWriter, err error) {
	details := Of(ctx, err)
	details.SetHeaders(w.Header())
	w.Header().Set("Content-Type", MediaType)
	w.WriteHeader(details.Status)
	_ = json.NewEncoder(w).Encode(details)
}
