package feeds

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnEndlessListIsCutOff(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			fmt.Fprintln(w, "http://a.test/")
		}
	}))
	defer server.Close()
	endless := list{endpoint: endpoint{url: server.URL}, read: readLines, maxBytes: 2 * maxEntryBytes}
	require.ErrorIs(t, endless.Download(t.Context(), func(string, Threat) error { return nil }), errTooLarge)
}
