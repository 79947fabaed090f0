package up

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func testStack(t *testing.T, host string) *stack {
	t.Helper()
	s := newStack(Options{DataDir: t.TempDir(), Host: host})
	var err error
	s.state, err = loadState(s.DataDir)
	require.NoError(t, err)
	s.state.Ports = ports{API: 8080, Redirect: 8081}
	return s
}

func TestTheRedirectGetsNoWriteCredential(t *testing.T) {
	s := testStack(t, "")
	got := s.settings([]string{
		"WAYPOST_DATABASE_URL=leak", "WAYPOST_REDIS_URL=leak", "WAYPOST_API_KEY=leak", "WAYPOST_INGEST_TOKEN=leak",
		"WAYPOST_SECRET_KEY=leak", "WAYPOST_SMTP_URL=leak", "WAYPOST_PAYSTACK_SECRET_KEY=leak",
		"WAYPOST_ANYTHING=amqp://user:leak@host", "PGPASSWORD=leak", "AWS_SECRET_ACCESS_KEY=leak", "DATABASE_URL=leak",
		"WAYPOST_TRUSTED_PROXIES=10.0.0.0/8", "GOMAXPROCS=1",
	})
	all := strings.Join(got.redirect.list(), "\n")
	for _, secret := range []string{
		"leak", s.state.PostgresPassword, s.state.RedisPassword, s.state.IngestToken, s.state.SecretKey,
	} {
		require.NotContains(t, all, secret)
	}
	require.Equal(t, "10.0.0.0/8", got.redirect["WAYPOST_TRUSTED_PROXIES"])
	require.Equal(t, "1", got.redirect["GOMAXPROCS"])
	require.Equal(t, "leak", got.serve["WAYPOST_PAYSTACK_SECRET_KEY"])
	require.Equal(t, s.postgres().URL(databaseName), got.serve["WAYPOST_DATABASE_URL"])
}

func TestBothPlanesKeepOneCertificateKey(t *testing.T) {
	s := testStack(t, "")
	got := s.settings([]string{"WAYPOST_REDIRECT_TLS_ADDR=127.0.0.1:8443"})
	require.Equal(t, "127.0.0.1:8443", got.redirect["WAYPOST_REDIRECT_TLS_ADDR"])
	require.NotContains(t, got.ship, envCertKey)

	require.NoError(t, s.state.save(s.DataDir))
	next, err := loadState(s.DataDir)
	require.NoError(t, err)
	require.Equal(t, next.CertificateKey, got.serve[envCertKey])
	require.Equal(t, next.CertificateKey, got.redirect[envCertKey])
}

func TestOrigins(t *testing.T) {
	for _, c := range []struct{ host, listen, public, ingest string }{
		{"", "127.0.0.1:8080", "http://localhost:8080", "http://127.0.0.1:8080"},
		{"0.0.0.0", "0.0.0.0:8080", "http://localhost:8080", "http://127.0.0.1:8080"},
		{"::1", "[::1]:8080", "http://[::1]:8080", "http://[::1]:8080"},
	} {
		got := testStack(t, c.host).settings(nil)
		require.Equal(t, c.listen, got.serve["WAYPOST_API_ADDR"])
		require.Equal(t, c.public, got.serve[envAPIURL])
		require.Equal(t, c.public, got.redirect[envAPIURL])
		require.Equal(t, c.ingest, got.ship["WAYPOST_INGEST_URL"])
	}
}

func TestTheUsersSettingsWin(t *testing.T) {
	got := testStack(t, "").settings([]string{
		"WAYPOST_SHORT_URL=https://go.example", "WAYPOST_PROBE_URLS=off", "WAYPOST_CLICK_DIR=/clicks",
	})
	require.Equal(t, "https://go.example", got.serve[envShortURL])
	require.Equal(t, "off", got.serve["WAYPOST_PROBE_URLS"])
	require.Equal(t, "/clicks", got.ship["WAYPOST_CLICK_DIR"])
	require.Equal(t, "/clicks", got.redirect["WAYPOST_CLICK_DIR"])
}

func TestBehindACDNTheShipperHashesVisitors(t *testing.T) {
	s := &stack{}
	s.DataDir, s.state.VisitorKey = "/data", "the visitor key"
	require.NotContains(t, s.settings(nil).ship, "WAYPOST_VISITOR_KEY")
	got := s.settings([]string{"WAYPOST_CACHING_MODE=cdn"}).ship
	require.Equal(t, "the visitor key", got["WAYPOST_VISITOR_KEY"])
	require.Equal(t, "/data/cdn-logs", got["WAYPOST_CDN_LOG_DIR"])
}
