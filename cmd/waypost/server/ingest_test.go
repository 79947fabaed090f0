package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks/geoupdate"
	"waypost/internal/core/access"
	"waypost/internal/edge/cdnlog"
	"waypost/internal/edge/clicklog"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnlyAShippersTokenDeliversAndOnlyTheModesOwnLog(t *testing.T) {
	batch := clicklog.Batch{Segment: uuid.New(), Version: clicklog.Version}
	deliveries := []struct{ mode, path, body string }{
		{"direct", clicklog.IngestPath + "?" + batch.Query().Encode(), ""},
		{"direct", clicklog.TallyPath, fmt.Sprintf(`{"id": %q, "day": "2026-01-01T00:00:00Z", "served": 1}`,
			uuid.New())},
		{"cdn", cdnlog.IngestPath, `{"lines": []}`},
	}
	for _, mode := range []string{"direct", "cdn"} {
		f := apptest.New(t, "CACHING_MODE="+mode)
		operatorKey, err := f.Keys.Issue(f.Platform, f.Store.Ent, "Operator", access.PlatformScopes...)
		require.NoError(t, err)
		mux := http.NewServeMux()
		routeIngestion(mux, f.App, "node-1, node-3,")
		post := func(path, body, token string) int {
			req, answer := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, strings.NewReader(body)),
				httptest.NewRecorder()
			req.Header.Set("Authorization", "Bearer "+token)
			mux.ServeHTTP(answer, req)
			return answer.Code
		}
		for _, d := range deliveries {
			for _, token := range []string{"", "node-2", "node-1, node-3,", f.Tenant(0).Key, operatorKey} {
				require.Equal(t, http.StatusUnauthorized, post(d.path, d.body, token), d.path)
			}
			if d.mode != mode {
				require.Equal(t, http.StatusConflict, post(d.path, d.body, "node-1"), d.path)
				continue
			}
			require.Equal(t, 2, post(d.path, d.body, "node-1")/100, d.path)
			require.Equal(t, 2, post(d.path, d.body, "node-3")/100, d.path)
			if d.body != "" {
				require.Equal(t, http.StatusBadRequest, post(d.path, `{"lines": [{}]}`, "node-1"), d.path)
			}
		}
	}
}

func TestOnlyAShipperIsGivenTheGeoIPDatabase(t *testing.T) {
	mux := http.NewServeMux()
	routeIngestion(mux, apptest.New(t).App, "node-1")
	for token, status := range map[string]int{"node-1": http.StatusNoContent, "node-2": http.StatusUnauthorized} {
		req, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet,
			geoupdate.IngestPath+"?after=2026-01-01T00:00:00Z", nil), httptest.NewRecorder()
		req.Header.Set("Authorization", "Bearer "+token)
		mux.ServeHTTP(answer, req)
		require.Equal(t, status, answer.Code)
	}
}
