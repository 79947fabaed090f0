package graph

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"waypost/graph/generated"
	"waypost/internal/core/fault"
	"waypost/internal/core/telemetry"
	"waypost/internal/platform/problem"
)

// userErrors sorts a service's error: what the caller can fix goes in the payload, and the rest
// to the top level.
func userErrors(ctx context.Context, err error) ([]generated.UserError, error) {
	known, ok := errors.AsType[*fault.Error](err)
	if !ok || !known.Code.Fixable() {
		return nil, err
	}
	problem.Tell(ctx, known)
	shown := generated.UserError{Code: generated.UserErrorCode(known.Code), Message: known.Message}
	if known.Field != "" {
		shown.Field = strings.Split(known.Field, ".")
		if _, isArgument := graphql.GetFieldContext(ctx).Args[shown.Field[0]]; !isArgument {
			shown.Field = append([]string{"input"}, shown.Field...)
		}
	}
	return []generated.UserError{shown}, nil
}

func outcome(ctx context.Context, err error) (*generated.Outcome, error) {
	problems, err := userErrors(ctx, err)
	return &generated.Outcome{UserErrors: problems}, err
}

// nullIfNotFound is for reads, where what is not there is null and no error.
func nullIfNotFound(err error) error {
	if fault.CodeOf(err) == fault.NotFound {
		return nil
	}
	return err
}

// hideInternals stands around each resolver, so that no unexpected error's text reaches a caller.
func hideInternals(ctx context.Context, next graphql.Resolver) (any, error) {
	result, err := next(ctx)
	if err != nil && graphql.GetFieldContext(ctx).IsResolver {
		err = safe(ctx, err)
	}
	return result, err
}

func safe(ctx context.Context, err error) error {
	return problem.Safe(ctx, err, "path", graphql.GetPath(ctx).String())
}

func recoverPanic(ctx context.Context, cause any) error {
	return safe(ctx, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
}

const retryAfterKey = "retryAfterSeconds"

// presentFirstErrors drops all but the first errors of a request, and says that it has.
func presentFirstErrors(ctx context.Context, err error) *gqlerror.Error {
	shown := presentError(ctx, err)
	if m := meterOf(ctx); m != nil {
		switch count := m.errors.Add(1); {
		case count == maxFieldErrors+1:
			shown.Message += " Further errors are left out."
		case count > maxFieldErrors:
			return nil
		}
	}
	return shown
}

// presentError gives every error a code. One that came from no resolver is about the request itself.
func presentError(ctx context.Context, err error) *gqlerror.Error {
	shown := graphql.DefaultErrorPresenter(ctx, err)
	if len(shown.Message) > maxMessageChars { // It can quote all that was sent.
		shown.Message = fmt.Sprintf("%.*s…", maxMessageChars, shown.Message)
	}
	if shown.Extensions == nil {
		shown.Extensions = map[string]any{}
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		shown.Extensions["code"] = known.Code
		if id := telemetry.WorkOf(ctx).RequestID; known.Code == fault.Internal && id != "" {
			shown.Extensions["requestId"] = id
		}
		if known.RetryAfter > 0 {
			shown.Extensions[retryAfterKey] = int(known.RetryAfter.Seconds())
		}
	} else if shown.Extensions["code"] == nil {
		shown.Extensions["code"] = fault.InvalidInput
	}
	return shown
}
