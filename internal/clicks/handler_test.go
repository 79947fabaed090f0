package clicks_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks"
	"waypost/internal/edge/clicklog"
)

func TestTheHandlerStoresOnlyASoundBatchWithTheToken(t *testing.T) {
	t.Parallel()
	f, link := newFixture(t, usual, ""), uuid.New()
	good := segmentOf(click(link, firefox))
	post := func(token, authorization string, batch clicklog.Batch) *httptest.ResponseRecorder {
		req := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/?"+batch.Query().Encode(),
			bytes.NewReader(batch.Data))
		req.Header.Set("Authorization", authorization)
		answer := httptest.NewRecorder()
		f.IngestHandler(token).ServeHTTP(answer, req)
		return answer
	}

	require.Equal(t, http.StatusUnauthorized, post("secret", "", good).Code)
	require.Equal(t, http.StatusUnauthorized, post("secret", "Bearer other", good).Code)
	require.Equal(t, http.StatusUnauthorized, post("", "Bearer ", good).Code)
	for cause, spoil := range map[string]func(*clicklog.Batch){
		"this release reads version 1": func(b *clicklog.Batch) { b.Version++ },
		`offset "-1"`:                  func(b *clicklog.Batch) { b.Offset = -1 },
		"at most 1048576 bytes":        func(b *clicklog.Batch) { b.Data = make([]byte, clicklog.MaxBatchBytes+1) },
	} {
		bad := good
		spoil(&bad)
		answer := post("secret", "Bearer secret", bad)
		require.Equal(t, 4, answer.Code/100)
		require.Contains(t, answer.Body.String(), cause)
	}
	require.Zero(t, f.total(t, link))

	require.JSONEq(t, fmt.Sprintf(`{"next": %d}`, len(good.Data)), post("secret", "Bearer secret", good).Body.String())
	require.Equal(t, clicks.Counts{Clicks: 1}, f.total(t, link))
}
