package doctor

import (
	"bufio"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"waypost/internal/app"
	"waypost/internal/core/settings"
	"waypost/internal/edge/projection"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/geoiptest"
	"waypost/internal/testkit/testenv"
	"waypost/redirect"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// mailServer signs in one user, and fails the test if it is given a message.
func mailServer(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	replies := map[string]string{
		"EHLO": "250-hello\r\n250 AUTH PLAIN", "AUTH": "535 wrong password", "NOOP": "250 ok", "QUIT": "221 bye",
		"*": "501 ended",
	}
	converse := func(conn net.Conn) {
		defer conn.Close()
		fmt.Fprint(conn, "220 ready\r\n")
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			verb, rest, _ := strings.Cut(lines.Text(), " ")
			reply := replies[verb]
			if rest == "PLAIN "+base64.StdEncoding.EncodeToString([]byte("\x00user\x00right")) {
				reply = "235 welcome"
			} else if reply == "" {
				t.Errorf("the mail server was sent %s", verb)
			}
			fmt.Fprint(conn, reply+"\r\n")
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go converse(conn)
		}
	}()
	return listener.Addr().String()
}

func TestEachFaultIsFoundWithItsRemedy(t *testing.T) {
	port := testenv.FreePort(t)
	shortURL := fmt.Sprint("http://go.example.com:", port)
	f := apptest.New(t, "SHORT_URL="+shortURL)
	database, cache, dns, smtp := f.Settings.DatabaseURL, f.RedisServer, f.DNS, mailServer(t)
	nodeSettings, err := settings.Load[redirect.Settings](map[string]string{
		"WAYPOST_REDIRECT_REDIS_URL": cache.ReadOnlyURL, "WAYPOST_CLICK_DIR": t.TempDir(), "WAYPOST_DRAIN_DELAY": "0s",
		"WAYPOST_REDIRECT_ADDR": fmt.Sprint("127.0.0.1:", port), "WAYPOST_ADMIN_ADDR": "127.0.0.1:0",
		"WAYPOST_VISITOR_KEY": rand.Text() + rand.Text(),
	})
	require.NoError(t, err)
	node, err := redirect.Start(t.Context(), nodeSettings, redirect.Options{Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	defer func() { _ = node.Close() }()
	dns.Set("app.example.com", "A", "127.0.0.1")
	dns.Set("go.example.com", "A", "127.0.0.1")
	geoIP := filepath.Join(t.TempDir(), "geoip.mmdb")
	require.NoError(t, geoiptest.Write(geoIP, map[string]string{"192.0.2.0/24": "GH"}))
	db, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	defer db.Close(t.Context())
	execute := func(statement string) {
		_, err := db.Exec(t.Context(), statement)
		require.NoError(t, err)
	}
	execute(`CREATE ROLE node LOGIN PASSWORD 'node'; GRANT
		SELECT ON projected_links, projected_tenants, projected_codes, projected_hosts, projected_stops TO node`)
	replica, err := url.Parse(database)
	require.NoError(t, err)
	replica.User = url.UserPassword("node", "node")
	redis, err := projection.Connect(cache.URL)
	require.NoError(t, err)
	defer func() { _ = redis.Close() }()

	examine := func(changes map[string]string) (string, error) {
		own := map[string]string{
			"DATABASE_URL": database, "REDIS_URL": cache.URL, "REDIRECT_REDIS_URL": cache.ReadOnlyURL,
			"REDIRECT_REPLICA_URL": replica.String(),
			"API_URL":              "https://app.example.com", "SHORT_URL": shortURL,
			"DNS_RESOLVER": dns.Addr,
			"GEOIP_DB":     geoIP,
			"SMTP_URL":     "smtp://user:right@" + smtp, "ACME_DIRECTORY": "https://127.0.0.1/unused",
			"CERTIFICATE_KEY": rand.Text() + rand.Text(),
		}
		maps.Copy(own, changes)
		variables := map[string]string{}
		for name, value := range own {
			variables[settings.Prefix+name] = value
		}
		var in Installation
		in.Settings, in.Faults = settings.Load[app.Settings](variables)
		in.Node, err = settings.Load[NodeStores](variables)
		require.NoError(t, err)
		findings := Examine(t.Context(), in)
		for _, finding := range findings {
			require.Equal(t, finding.Level == OK, finding.Remedy == "", finding.Seen)
		}
		var out strings.Builder
		err := Print(&out, findings)
		require.NotContains(t, out.String(), "Zq7")
		return out.String(), err
	}
	fails := func(seen string, changes map[string]string) {
		t.Helper()
		out, err := examine(changes)
		require.Error(t, err, out)
		require.Regexp(t, "(?m)^FAIL.*"+seen, out)
	}

	out, err := examine(map[string]string{"GEOIP_DB": geoIP + ".absent", "SMTP_URL": ""})
	require.NoError(t, err, out)
	require.Regexp(t, `(?s)warn  mail .*warn  geoip .*waypost geoip update`, out)
	out, err = examine(nil)
	require.NoError(t, err, out)
	require.NotContains(t, out, "no country")
	require.Regexp(t, `ok    visit +`+shortURL+`/~probe-\w+ was made and followed.\n$`, out)
	require.Regexp(t, `warn  backups +There is no journal`, out)

	execute(`UPDATE journal SET place = 'somewhere', backed_up_at = now()`)
	out, _ = examine(nil)
	require.Regexp(t, `ok    backups +The last backup`, out)
	execute(`UPDATE journal SET backed_up_at = now() - interval '3 days'; UPDATE installation SET live = false`)
	out, _ = examine(nil)
	require.Regexp(t, `(?s)warn  backups +This is a restored copy.*warn  backups +The last backup`, out)

	execute(`INSERT INTO unbelieved_proxies VALUES ('', '10.0.0.7', now()), ('edge-1', '10.0.0.8', now()),
		('edge-1', '10.0.0.9', now() - interval '25 hours')`)
	out, err = examine(nil)
	require.NoError(t, err, out)
	require.Regexp(t, `(?s)warn  proxies +The API .* 10.0.0.7 .*warn  proxies +The node edge-1 .* 10.0.0.8 `, out)
	out, err = examine(map[string]string{"TRUSTED_PROXIES": "10.0.0.0/8"})
	require.NoError(t, err, out)
	require.NotRegexp(t, `10.0.0.[79]`, out)

	closed := fmt.Sprintf("app:Zq7@127.0.0.1:%d", testenv.FreePort(t))
	fails("WAYPOST_DATABASE_URL is not a URL",
		map[string]string{"DATABASE_URL": "postgres://app:Zq7/Zq7@127.0.0.1/app"})
	fails("postgres .*refused", map[string]string{"DATABASE_URL": "postgres://" + closed})
	fails("redis .*refused", map[string]string{"REDIS_URL": "redis://" + closed})
	fails("management plane cannot write", map[string]string{"REDIS_URL": cache.ReadOnlyURL})
	fails("may run .*DEL.*FLUSHALL.*SET", map[string]string{"REDIRECT_REDIS_URL": cache.URL})
	fails("may write to", map[string]string{"REDIRECT_REPLICA_URL": database})
	fails("wrong password", map[string]string{"SMTP_URL": "smtp://user:Zq7@" + smtp})
	fails("other.example.com has no address", map[string]string{"SHORT_URL": "https://other.example.com"})
	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	fails("does not redirect: .*404",
		map[string]string{"SHORT_URL": strings.Replace(stranger.URL, "127.0.0.1", "go.example.com", 1)})
	fails("sign-on .*404", map[string]string{
		"OIDC_ISSUER": stranger.URL, "OIDC_CLIENT_ID": "waypost", "OIDC_CLIENT_SECRET": "Zq7",
	})
	fails("payments ", map[string]string{"PAYSTACK_URL": stranger.URL, "PAYSTACK_SECRET_KEY": "sk_test_Zq7"})
	f.Tenant(100)
	fails("postgres .*USD", map[string]string{"CURRENCY": "USD"})
	require.Empty(t, redis.Keys(t.Context(), "*doctor*").Val())

	out, err = examine(map[string]string{"REDIRECT_REDIS_URL": cache.ReadOnlyURL + "/3"})
	require.NoError(t, err, out)
	require.NoError(t, redis.Do(t.Context(), "ACL", "SETUSER", "redirect", "-select").Err())
	fails("A node cannot read: .*select", map[string]string{"REDIRECT_REDIS_URL": cache.ReadOnlyURL + "/3"})

	dns.Set("example.com", "CAA", `0 issue "another.example"`)
	execute(`GRANT UPDATE (url) ON links TO node; DELETE FROM goose_db_version
		WHERE version_id = (SELECT max(version_id) FROM goose_db_version)`)
	require.NoError(t, redis.ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru").Err())
	require.NoError(t, redis.Do(t.Context(), "ACL", "SETUSER", "redirect", "+flushdb").Err())
	for _, seen := range []string{
		"CAA record", "may write to links", "out of date", "evicts keys", "may run FLUSHDB\\.",
	} {
		fails(seen, nil)
	}
}
