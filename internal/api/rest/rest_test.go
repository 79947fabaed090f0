package rest

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/testkit/apptest"
)

type streamed struct{ body io.Reader }

func (s *streamed) Resolve(request huma.Context) []error {
	s.body = request.BodyReader()
	return nil
}

func TestOperations(t *testing.T) {
	f := apptest.New(t)
	key := f.Tenant(1e6).Key

	t.Run("each has its own limits", func(t *testing.T) {
		type received struct{ Bytes, Minutes int64 }
		mux := http.NewServeMux()
		a := api{App: f.App, huma: humago.New(mux, config(f.App))}
		a.huma.UseMiddleware(a.admit)
		count := func(ctx context.Context, in *streamed) (*reply[received], error) {
			deadline, _ := ctx.Deadline()
			n, err := io.Copy(io.Discard, in.body)
			return &reply[received]{received{n, int64(time.Until(deadline).Round(time.Hour).Minutes())}}, err
		}
		register(a, huma.Operation{Method: http.MethodPost, Path: "/small"}, count)
		register(a, huma.Operation{
			Method: http.MethodPost, Path: "/large", MaxBodyBytes: 2 << 20, Metadata: within(time.Hour),
		}, count)
		c, body := caller{mux, key}, strings.Repeat("x", 2<<20)
		require.Equal(t, received{2 << 20, 60}, decoded[received](t, http.StatusOK, c.send(t, "POST /v1/large", body)))
		require.Equal(t, received{1, 0}, decoded[received](t, http.StatusOK, c.send(t, "POST /v1/small", "x")))
		requireProblem(t, c.send(t, "POST /v1/small", body), http.StatusRequestEntityTooLarge, fault.InvalidInput, "")
	})

	t.Run("the document describes the answers, and the page the document", func(t *testing.T) {
		handler := NewHandler(f.App)
		document := decoded[struct {
			OpenAPI string
			Paths   map[string]map[string]struct {
				OperationID string
				Responses   map[string]json.RawMessage
			}
			Components struct {
				Schemas map[string]struct{ Required []string }
			}
		}](t, http.StatusOK, caller{handler, ""}.send(t, "GET /v1/openapi.json", ""))
		require.Equal(t, "3.1.0", document.OpenAPI)
		page := caller{handler, ""}.send(t, "GET /v1/docs", "").Body.String()
		require.Contains(t, document.Paths, "/v1/links/{key}/qr")
		for _, path := range document.Paths {
			for _, op := range path {
				require.Contains(t, page, `id="`+op.OperationID+`"`)
				require.Contains(t, string(op.Responses["default"]), "/Problem")
				require.NotContains(t, op.Responses, "422")
			}
		}
		made := decoded[map[string]any](t, http.StatusCreated,
			caller{handler, key}.send(t, "POST /v1/links", `{"url": "shop.example"}`))
		require.ElementsMatch(t, document.Components.Schemas["ChangedLink"].Required, slices.Collect(maps.Keys(made)))
		require.Equal(t, []string{"status", "title", "detail", "code"}, document.Components.Schemas["Problem"].Required)
	})
}

func TestAnswersSayHowManyRequestsAreLeft(t *testing.T) {
	f := apptest.New(t, "RATE_LIMITS=on", "RATE_PER_KEY=12")
	c := caller{NewHandler(f.App), f.Tenant(0).Key}
	for _, want := range [][]string{{"200", "1", `"default";r=1;t=5`}, {"200", "0", `"default";r=0;t=10`}, {"429", "0",
		`"default";r=0;t=10`}} {
		answer := c.send(t, "GET /v1/me", "")
		require.Equal(t, want, []string{strconv.Itoa(answer.Code), answer.Header().Get("RateLimit-Remaining"),
			answer.Header().Get("RateLimit")})
	}
}
