package rest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/platform/problem"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type caller struct {
	handler http.Handler
	key     string
}

// send takes a request as "METHOD /path", and headers as names and values in turn.
func (c caller) send(t *testing.T, line, body string, headers ...string) *httptest.ResponseRecorder {
	t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, answer := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body)),
		httptest.NewRecorder()
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	c.handler.ServeHTTP(answer, request)
	return answer
}

func decoded[T any](t *testing.T, status int, answer *httptest.ResponseRecorder) (body T) {
	t.Helper()
	require.Equal(t, status, answer.Code, answer.Body.String())
	require.NoError(t, json.Unmarshal(answer.Body.Bytes(), &body))
	return body
}

func requireProblem(t *testing.T, answer *httptest.ResponseRecorder, status int, code fault.Code, field string) {
	t.Helper()
	got := decoded[problem.Details](t, status, answer)
	require.Equal(t, problem.MediaType, answer.Header().Get("Content-Type"))
	require.Equal(t, problem.Details{
		Status: status, Title: http.StatusText(status), Detail: got.Detail, Code: code, Field: field,
	}, got)
	require.NotEmpty(t, got.Detail)
}
