package webhooks_test

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/paging"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/tlstest"
)

func TestOverHTTPSOnlyAGoodCertificateGetsTheEvent(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	certificates := tlstest.Bad("127.0.0.1")
	certificates[""] = tlstest.Trusted("127.0.0.1")
	for fault, certificate := range certificates {
		var received atomic.Bool
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			received.Store(true)
		}))
		server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
		server.StartTLS()
		t.Cleanup(server.Close)
		owner := f.Tenant(100)
		endpoint, _, err := f.Webhooks.Create(owner, server.URL, "", webhooks.Types, "")
		require.NoError(t, err)
		f.Link(owner, "")
		f.sendDue()
		require.Equal(t, fault == "", received.Load(), fault)
		log, err := f.Webhooks.Deliveries(owner, endpoint.ID, "", paging.Request{})
		require.NoError(t, err)
		if fault != "" {
			require.Contains(t, *log.Items[0].Problem, "certificate")
		}
	}
}
