package graph

import (
	"context"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"waypost/internal/app"
	"waypost/internal/fault"
	"waypost/internal/gate"
	"waypost/internal/telemetry"
)

const (
	plainJSON   = "application/json"
	graphQLJSON = "application/graphql-response+json"
	namedFields = 5
)

// transport speaks GraphQL over HTTP. gqlgen's own transports answer with statuses that the
// specification's audit refuses, and echo a malformed body, passwords and all.
type transport struct {
	app         *app.App
	crossOrigin *http.CrossOriginProtection
}

func newTransport(a *app.App) transport {
	crossOrigin := http.NewCrossOriginProtection()
	_ = crossOrigin.AddTrustedOrigin(a.Settings.APIURL.String()) // The setting was checked as an origin.
	return transport{app: a, crossOrigin: crossOrigin}
}

// exchange is one request and its reply, for the resolvers that read or set the session's cookie.
type exchange struct {
	w      http.ResponseWriter
	r      *http.Request
	cookie gate.Cookie
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) exchange {
	found, _ := ctx.Value(exchangeKey{}).(exchange)
	return found
}

func (transport) Supports(*http.Request) bool { return true }

func (t transport) Do(w http.ResponseWriter, r *http.Request, executor graphql.GraphExecutor) {
	x := exchange{w: w, r: r, cookie: t.app.SessionCookie()}
	// Another site cannot add an Authorization header, so only a request without one can be forged.
	if r.Header.Get("Authorization") == "" && t.crossOrigin.Check(r) != nil {
		x.refuse(http.StatusForbidden, fault.New(fault.Forbidden, "Requests from other sites are refused."))
		return
	}
	ctx, err := t.app.Gate.Admit(r)
	if fault.CodeOf(err) == fault.RateLimited {
		x.refuse(http.StatusTooManyRequests, err)
		return
	} else if err != nil {
		x.refuseRequest(gqlerror.List{presentError(ctx, safe(ctx, err))})
		return
	}
	params, status, err := x.read()
	if err != nil {
		x.refuse(status, err)
		return
	}
	operation, problems := executor.CreateOperationContext(ctx, params)
	if problems == nil {
		problems = checkLimits(operation)
	}
	switch {
	case problems != nil:
		x.refuseRequest(executor.DispatchError(graphql.WithOperationContext(ctx, operation), problems).Errors)
	case r.Method == http.MethodGet && operation.Operation.Operation != ast.Query:
		w.Header().Set("Allow", http.MethodPost)
		x.refuse(http.StatusMethodNotAllowed, fault.New(fault.InvalidInput, "A mutation must be sent by POST."))
	default:
		ctx, end := telemetry.Operation(ctx, string(operation.Operation.Operation), operation.Operation.Name, topFields(operation))
		defer end()
		respond, ctx := executor.DispatchOperation(context.WithValue(ctx, exchangeKey{}, x), operation)
		x.write(http.StatusOK, respond(ctx))
	}
}

// topFields names the first few, in the schema's words rather than the caller's.
func topFields(operation *graphql.OperationContext) (names []string) {
	for _, field := range graphql.CollectFields(operation, operation.Operation.SelectionSet, []string{"Query", "Mutation"}) {
		if len(names) < namedFields && !slices.Contains(names, field.Name) {
			names = append(names, field.Name)
		}
	}
	return names
}

func (x exchange) read() (params *graphql.RawParams, status int, err error) {
	params = &graphql.RawParams{Headers: x.r.Header}
	decode := func(decoder *json.Decoder, into any) error {
		decoder.UseNumber()
		return decoder.Decode(into)
	}
	switch mediaType, _, _ := mime.ParseMediaType(x.r.Header.Get("Content-Type")); {
	case x.r.Method == http.MethodGet:
		query := x.r.URL.Query()
		params.Query, params.OperationName = query.Get("query"), query.Get("operationName")
		if query.Get("variables") != "" {
			err = decode(json.NewDecoder(strings.NewReader(query.Get("variables"))), &params.Variables)
		}
	case x.r.Method != http.MethodPost:
		x.w.Header().Set("Allow", "GET, POST")
		return nil, http.StatusMethodNotAllowed, fault.New(fault.InvalidInput, "Send GraphQL by POST, or a query by GET.")
	case mediaType != plainJSON:
		return nil, http.StatusUnsupportedMediaType, fault.New(fault.InvalidInput, "Send the request with Content-Type: application/json.")
	default:
		err = decode(json.NewDecoder(http.MaxBytesReader(x.w, x.r.Body, maxBodyBytes)), params)
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge || len(params.Query) > maxQueryBytes:
		return nil, http.StatusRequestEntityTooLarge, fault.New(fault.InvalidInput,
			"A request may be %d KiB, and its query %d KiB.", maxBodyBytes>>10, maxQueryBytes>>10)
	case err != nil:
		return nil, http.StatusBadRequest, fault.New(fault.InvalidInput, "The request is not a JSON object with a query and variables: %v.", err)
	case params.Query == "":
		return nil, http.StatusBadRequest, fault.New(fault.InvalidInput, "The request has no query.")
	}
	return params, http.StatusOK, nil
}

// refuseRequest answers a well-formed request that will not run. Older clients expect 200 for that.
func (x exchange) refuseRequest(problems gqlerror.List) {
	status := http.StatusOK
	if x.mediaType() == graphQLJSON {
		switch problems[0].Extensions["code"] {
		case fault.Unauthenticated:
			status = http.StatusUnauthorized
		case fault.Unavailable, fault.Internal:
			status = http.StatusServiceUnavailable
		default:
			status = http.StatusBadRequest
		}
	}
	x.encode(status, problems, map[string]any{"errors": problems})
}

func (x exchange) refuse(status int, err error) {
	problems := gqlerror.List{presentError(x.r.Context(), err)}
	x.encode(status, problems, map[string]any{"errors": problems})
}

func (x exchange) write(status int, response *graphql.Response) {
	x.encode(status, response.Errors, response)
}

func (x exchange) encode(status int, problems gqlerror.List, body any) {
	header := x.w.Header()
	for _, problem := range problems {
		if seconds, limited := problem.Extensions[retryAfterKey].(int); limited {
			header.Set("Retry-After", strconv.Itoa(seconds))
		}
	}
	header.Set("Content-Type", x.mediaType()+"; charset=utf-8")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	x.w.WriteHeader(status)
	_ = json.NewEncoder(x.w).Encode(body) // The client has gone.
}

func (x exchange) mediaType() string {
	if strings.Contains(x.r.Header.Get("Accept"), graphQLJSON) {
		return graphQLJSON
	}
	return plainJSON
}
