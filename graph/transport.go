package graph

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"waypost/internal/app"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/telemetry"
	"waypost/internal/identity/gate"
	"waypost/internal/platform/fair"
)

const (
	plainJSON   = "application/json"
	graphQLJSON = "application/graphql-response+json"
	namedFields = 5
	// complexityHeader tells a caller how near a query is to the limit.
	complexityHeader = "Waypost-Complexity"
	// longestWrite keeps a client that does not read from holding its answer's memory, and its turn.
	longestWrite = 30 * time.Second
)

// transport speaks GraphQL over HTTP. gqlgen's own transports answer with statuses that the
// specification's audit refuses, and echo a malformed body, passwords and all.
type transport struct {
	gate        *gate.Gate
	cookie      gate.Cookie
	now         func() time.Time
	crossOrigin *http.CrossOriginProtection
	documents   documents
	large       *fair.Pool
}

func newTransport(a *app.App, checked documents) transport {
	crossOrigin := http.NewCrossOriginProtection()
	_ = crossOrigin.AddTrustedOrigin(a.Settings.APIURL.String()) // The setting was checked as an origin.
	return transport{
		gate: a.Gate, cookie: a.SessionCookie(), now: a.Now, crossOrigin: crossOrigin, documents: checked,
		large: newLargeRequests(),
	}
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
	x := exchange{w: w, r: r, cookie: t.cookie}
	// Another site cannot add an Authorization header, so only a request without one can be forged.
	if r.Header.Get("Authorization") == "" && t.crossOrigin.Check(r) != nil {
		x.refuse(http.StatusForbidden, fault.New(fault.Forbidden, "Requests from other sites are refused."))
		return
	}
	ctx, err := t.gate.Admit(r)
	if err != nil {
		x.turnAway(ctx, err)
		return
	}
	ctx, m, end := startMeter(ctx, t.large)
	defer end()
	body, status, err := x.readBody()
	if err != nil {
		x.refuse(status, err)
		return
	}
	if len(body) > largeBodyBytes {
		if err := m.enlarge(); err != nil {
			x.turnAway(ctx, err)
			return
		}
	}
	params, status, err := x.decode(body)
	if err != nil {
		x.refuse(status, err)
		return
	}
	t.answer(ctx, x, executor, params)
}

func (t transport) answer(ctx context.Context, x exchange, executor graphql.GraphExecutor, params *graphql.RawParams) {
	operation, estimated, problems := t.prepare(ctx, executor, params)
	if problems != nil {
		x.refuseRequest(each(problems, func(problem *gqlerror.Error) *gqlerror.Error {
			return presentError(ctx, problem)
		}))
		return
	}
	kind := operation.Operation.Operation
	if x.r.Method == http.MethodGet && kind != ast.Query {
		x.w.Header().Set("Allow", http.MethodPost)
		x.refuse(http.StatusMethodNotAllowed, fault.New(fault.InvalidInput, "A mutation must be sent by POST."))
		return
	}
	if caller, _ := access.Caller(ctx); caller.Viewing && kind != ast.Query {
		x.turnAway(ctx, access.ErrOnlyViewing)
		return
	}
	x.w.Header().Set(complexityHeader, strconv.Itoa(estimated.complexity()))
	if estimated.values > largeValues && kind == ast.Query {
		if err := meterOf(ctx).enlarge(); err != nil {
			x.turnAway(ctx, err)
			return
		}
	}
	ctx, end := telemetry.Operation(ctx, string(kind), operation.Operation.Name, topFields(operation))
	defer end()
	respond, ctx := executor.DispatchOperation(context.WithValue(ctx, exchangeKey{}, x), operation)
	response := respond(ctx)
	if cause := context.Cause(ctx); response == nil || errors.Is(ctx.Err(), context.Canceled) {
		problem := presentError(ctx, safe(ctx, cause))
		if kind == ast.Mutation {
			problem.Message += " Changes that were already made stand."
		}
		response = &graphql.Response{Errors: gqlerror.List{problem}}
	}
	x.write(http.StatusOK, response)
}

// prepare checks a request against the schema and the limits, the cheapest checks first.
func (t transport) prepare(
	ctx context.Context, executor graphql.GraphExecutor, params *graphql.RawParams,
) (*graphql.OperationContext, cost, gqlerror.List) {
	if _, problems := t.documents.check(ctx, params.Query); problems != nil {
		return nil, cost{}, problems
	}
	operation, problems := executor.CreateOperationContext(ctx, params)
	if problems != nil {
		return nil, cost{}, problems
	}
	estimated := estimate(t.documents.schema, operation.Operation, operation.Variables, t.now())
	if estimated.tooHigh() {
		problems = gqlerror.List{gqlerror.Errorf("The query's complexity is over %d. Ask for smaller pages, "+
			"smaller pictures or fewer fields, and give `stats` a short range.", maxComplexity)}
	}
	return operation, estimated, problems
}

// topFields names the first few, in the schema's words rather than the caller's.
func topFields(operation *graphql.OperationContext) (names []string) {
	for _, field := range graphql.CollectFields(operation, operation.Operation.SelectionSet,
		[]string{"Query", "Mutation"}) {
		if len(names) < namedFields && !slices.Contains(names, field.Name) {
			names = append(names, field.Name)
		}
	}
	return names
}

var errTooLarge = fault.New(fault.InvalidInput,
	"A request may be %d KiB, and its query %d KiB.", maxBodyBytes>>10, maxQueryBytes>>10)

func (x exchange) readBody() (body []byte, status int, err error) {
	switch mediaType, _, _ := mime.ParseMediaType(x.r.Header.Get("Content-Type")); {
	case x.r.Method == http.MethodGet:
		return nil, http.StatusOK, nil
	case x.r.Method != http.MethodPost:
		x.w.Header().Set("Allow", "GET, POST")
		return nil, http.StatusMethodNotAllowed, fault.New(fault.InvalidInput,
			"Send GraphQL by POST, or a query by GET.")
	case mediaType != plainJSON:
		return nil, http.StatusUnsupportedMediaType, fault.New(fault.InvalidInput,
			"Send the request with Content-Type: application/json.")
	}
	body, err = io.ReadAll(http.MaxBytesReader(x.w, x.r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, http.StatusRequestEntityTooLarge, errTooLarge
	} else if err != nil {
		return nil, http.StatusBadRequest, fault.New(fault.InvalidInput, "The request's body was cut short.")
	}
	return body, http.StatusOK, nil
}

func (x exchange) decode(body []byte) (params *graphql.RawParams, status int, err error) {
	params = &graphql.RawParams{Headers: x.r.Header}
	decode := func(from io.Reader, into any) error {
		decoder := json.NewDecoder(from)
		decoder.UseNumber()
		return decoder.Decode(into)
	}
	if x.r.Method == http.MethodGet {
		query := x.r.URL.Query()
		params.Query, params.OperationName = query.Get("query"), query.Get("operationName")
		if query.Get("variables") != "" {
			err = decode(strings.NewReader(query.Get("variables")), &params.Variables)
		}
	} else {
		err = decode(bytes.NewReader(body), params)
	}
	switch {
	case len(params.Query) > maxQueryBytes:
		return nil, http.StatusRequestEntityTooLarge, errTooLarge
	case err != nil:
		return nil, http.StatusBadRequest, fault.New(fault.InvalidInput,
			"The request is not a JSON object with a query and variables: %v.", err)
	case params.Query == "":
		return nil, http.StatusBadRequest, fault.New(fault.InvalidInput, "The request has no query.")
	}
	return params, http.StatusOK, nil
}

// turnAway answers a request that is not let in.
func (x exchange) turnAway(ctx context.Context, err error) {
	if fault.CodeOf(err) == fault.RateLimited {
		x.refuse(http.StatusTooManyRequests, safe(ctx, err))
	} else {
		x.refuseRequest(gqlerror.List{presentError(ctx, safe(ctx, err))})
	}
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
	_ = http.NewResponseController(x.w).SetWriteDeadline(time.Now().Add(longestWrite)) // A test's recorder has none.
	x.w.WriteHeader(status)
	encoder := json.NewEncoder(x.w)
	encoder.SetEscapeHTML(false) // It would make a text up to six times as long as it was metered.
	_ = encoder.Encode(body)     // The client has gone.
}

func (x exchange) mediaType() string {
	if strings.Contains(x.r.Header.Get("Accept"), graphQLJSON) {
		return graphQLJSON
	}
	return plainJSON
}
