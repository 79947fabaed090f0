// Package problem owns how a failure is shown to a caller: which errors may be seen, and their form over plain HTTP.
package problem

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strconv"

	"waypost/internal/fault"
	"waypost/internal/store"
)

// Safe returns what a caller may see of an error. An unexpected one is logged, with the attributes, and hidden.
func Safe(ctx context.Context, err error, attributes ...any) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known
	}
	if store.Unreachable(err) || ctx.Err() != nil {
		slog.DebugContext(ctx, "a request could not be served", "error", err)
		return fault.New(fault.Unavailable, "The service is briefly unavailable. Try again.")
	}
	slog.ErrorContext(ctx, "a request failed", append(attributes, "error", err)...)
	return fault.New(fault.Internal, "Something went wrong on our side.")
}

// Status returns a code's HTTP status.
func Status(code fault.Code) int {
	switch code {
	case fault.Unauthenticated:
		return http.StatusUnauthorized
	case fault.Forbidden:
		return http.StatusForbidden
	case fault.NotFound:
		return http.StatusNotFound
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

// Write answers with an RFC 9457 problem, which carries GraphQL's code.
func Write(ctx context.Context, w http.ResponseWriter, err error) {
	shown := Safe(ctx, err)
	status := Status(shown.Code)
	if shown.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(shown.RetryAfter.Seconds())))
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"status": status, "title": http.StatusText(status), "detail": shown.Message, "code": shown.Code})
}
