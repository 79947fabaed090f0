// Package rest owns the REST API under /v1, and the OpenAPI document that comes from its operations.
package rest

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"waypost/internal/app"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/gate"
	"waypost/internal/platform/problem"
)

// Prefix begins every path.
const Prefix = "/v1"

const (
	defaultTimeout   = 30 * time.Second
	defaultBodyBytes = 1 << 20
	timeoutKey       = "timeout"
	createsKey       = "creates"
	failureStatuses  = "400 for bad input, 401 without a valid key, 402 for an empty wallet, 403 without the right, " +
		"404 for what is not yours, 409 for a conflict, or 429 with `Retry-After`."
)

// api is what an operation's handler works with.
type api struct {
	*app.App
	huma huma.API
}

// operations has a line for each file of operations.
func (a api) operations() {
	a.linkOperations()
	a.externalOperations()
	a.bulkOperations()
	a.eventOperations()
	a.workspaceOperations()
	a.folderOperations()
	a.domainOperations()
	a.campaignOperations()
	a.webhookOperations()
	a.statsOperations()
	a.conversionOperations()
	a.qrOperations()
	a.printOperations()
	a.importOperations()
	a.exportOperations()
	a.rankingOperations()
}

// NewHandler serves everything beneath Prefix.
func NewHandler(services *app.App) http.Handler {
	mux := http.NewServeMux()
	serveDocument(mux, build(mux, services))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		problem.Write(r.Context(), w, problem.Unrouted(mux, w, r))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}

func build(mux *http.ServeMux, services *app.App) *huma.OpenAPI {
	a := api{App: services, huma: humago.New(mux, config(services))}
	a.huma.UseMiddleware(a.admit)
	a.operations()
	return a.huma.OpenAPI()
}

// Document is the OpenAPI document of an installation with these settings.
func Document(settings app.Settings) *huma.OpenAPI {
	return build(http.NewServeMux(), &app.App{Settings: settings})
}

func config(services *app.App) huma.Config {
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{
				Title: services.Settings.Brand.ServiceName + " REST API", Version: "1",
				Description: "Send an API key as `Authorization: Bearer KEY`. Times are RFC 3339. " +
					"A failure is an RFC 9457 problem, whose `code` is the one that GraphQL gives. " +
					"Its status is " + failureStatuses + " An unknown field or parameter is refused.",
			},
			Servers:  []*huma.Server{{URL: services.Settings.APIURL.String()}},
			Security: []map[string][]string{{"apiKey": {}}},
			Components: &huma.Components{
				Schemas:         huma.NewMapRegistry("#/components/schemas/", schemaName),
				SecuritySchemes: map[string]*huma.SecurityScheme{"apiKey": {Type: "http", Scheme: "bearer"}},
			},
		},
		Formats: huma.DefaultFormats, RejectUnknownQueryParameters: true,
	}
}

func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	if item, isList := strings.CutPrefix(name, "List"); isList {
		return item + "List"
	}
	return strings.Replace(name, "Details", "Problem", 1)
}

// register adds an operation, whose path is beneath Prefix and whose handler returns services' errors as they are.
// It has 30 seconds and 1 MiB of body, unless it sets Metadata to within(...), or MaxBodyBytes. Both also bind an
// input that streams its body, by taking BodyReader in a Resolve method.
func register[In, Out any](a api, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	op.Path = Prefix + op.Path
	op.MaxBodyBytes, op.BodyReadTimeout = cmp.Or(op.MaxBodyBytes, defaultBodyBytes), timeoutOf(&op)
	huma.Register(a.huma, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, refusal{problem.Of(ctx, renamed(err, "after", "cursor"))}
		}
		return out, nil
	})
	documented := operationsOf(a.huma.OpenAPI().Paths[op.Path])[strings.ToUpper(op.Method)]
	if op.Metadata[createsKey] != nil {
		documented.Responses["201"] = documented.Responses["200"]
	}
	documented.Responses["default"] = &huma.Response{
		Description: failureStatuses,
		Content: map[string]*huma.MediaType{problem.MediaType: {
			Schema: a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[problem.Details](), true, ""),
		}},
	}
}

// alsoCreates is the Metadata of an operation that answers 201 or 200.
var alsoCreates = map[string]any{createsKey: true}

// within is the Metadata of an operation that has its own deadline.
func within(timeout time.Duration) map[string]any { return map[string]any{timeoutKey: timeout} }

func timeoutOf(op *huma.Operation) time.Duration {
	own, _ := op.Metadata[timeoutKey].(time.Duration)
	return cmp.Or(own, defaultTimeout)
}

// admit applies the operation's limits, and turns strangers away before their input is read.
func (a api) admit(request huma.Context, next func(huma.Context)) {
	r, w := humago.Unwrap(request)
	op := request.Operation()
	timed, cancel := context.WithTimeout(r.Context(), timeoutOf(op))
	defer cancel()
	ctx, err := a.Gate.Admit(r.WithContext(gate.WithLimitHeaders(timed, w.Header())))
	if err == nil {
		_, err = access.Caller(ctx)
	}
	if err == nil && r.ContentLength > op.MaxBodyBytes {
		err = problem.WithStatus(http.StatusRequestEntityTooLarge,
			fault.New(fault.InvalidInput, "The body may be %d MiB at most.", op.MaxBodyBytes>>20))
	}
	if err != nil {
		problem.Write(ctx, w, err)
		return
	}
	r = r.WithContext(ctx)
	if r.ContentLength != 0 {
		r.Body = http.MaxBytesReader(w, r.Body, op.MaxBodyBytes)
		_ = request.SetReadDeadline(time.Now().Add(timeoutOf(op))) // Where it cannot be set, the server's own applies.
	}
	next(humago.NewContext(op, r, w))
}
