package upgrade

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/pquerna/otp/totp"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/testkit/dnstest"
	"waypost/internal/testkit/feedstest"
	"waypost/internal/testkit/geoiptest"
	"waypost/internal/testkit/paymentstest"
)

const (
	// apiURL is only a name: calls go to the port that the API was given. On loopback, mail is kept in a folder.
	apiURL   = "http://localhost:8080"
	shortURL = "https://" + harness.ShortHost
	// securedHost has an uploaded certificate.
	securedHost = "secure.acme.example"
	password    = "correct horse battery"
	ownerEmail  = "ama@acme.example"
)

// installation is a cluster with the same settings and surroundings for the release and for today's programs.
type installation struct {
	*harness.Cluster
	t        *testing.T
	secrets  map[string]string
	dns      *dnstest.Server
	payments *paymentstest.Server
	// outbox is the folder of the mail that was sent.
	outbox string
}

func keys() harness.Env {
	return harness.Env{
		"SECRET_KEY":      "the upgrade test's key to its own sealed secrets",
		"CERTIFICATE_KEY": "the upgrade test's key to its own certificates",
		"VISITOR_KEY":     "the upgrade test's key to its own visitors",
	}
}

// prepare starts the stores, whose files are in dir, and the stand-ins. The API is added, but not started.
func prepare(t *testing.T, dir string, stores harness.Stores, r *recording) *installation {
	t.Helper()
	in := &installation{t: t, secrets: r.Secrets, dns: dnstest.Start(t), payments: paymentstest.Start(t)}
	for _, record := range r.DNS {
		in.dns.Set(record.Name, record.Type, record.Value)
	}
	env := keys()
	maps.Copy(env, harness.Env{"API_URL": apiURL, "RATE_LIMITS": "off", "TRUSTED_PROXIES": "127.0.0.0/8"})
	var err error
	in.Cluster, err = harness.StartStores(t.Context(), dir, env, stores)
	require.NoError(t, err)
	t.Cleanup(func() {
		in.Close()
		for _, service := range in.Services() {
			assert.NotRegexp(t, `panic: |fatal error: `, service.Output.String(), service.Name)
			for line := range strings.Lines(service.Output.String()) {
				if t.Failed() && (strings.Contains(line, "level=ERROR") || strings.Contains(line, "level=WARN")) {
					t.Log(service.Name, line)
				}
			}
		}
	})

	own := harness.Env{
		"SHORT_URL": shortURL, "DNS_RESOLVER": in.dns.Addr, "DATA_DIR": dir,
		"SIGN_UP_CREDIT": "50", "CHALLENGE_DIFFICULTY": "100", "TAX_PERCENT": "15",
		// The longest that the settings allow, since the stored clicks keep their dates.
		"RAW_CLICK_DAYS": "3650", "DAILY_ROLLUP_MONTHS": "1200", "MONTHLY_ROLLUP_YEARS": "100",
	}
	feeds := feedstest.Start(t)
	feeds.List("urlhaus", "https://malware.example/payload.exe")
	for _, setting := range append(in.payments.Settings("paystack"), feeds.Settings("urlhaus", "webrisk")...) {
		name, value, _ := strings.Cut(setting, "=")
		own[name] = value
	}
	in.outbox = filepath.Join(dir, "outbox")
	in.Serve, err = in.AddServe(own)
	require.NoError(t, err)
	return in
}

func (in *installation) start(service *harness.Service) {
	in.t.Helper()
	require.NoError(in.t, service.Start(in.t.Context()))
}

func (in *installation) startNode(env harness.Env) *harness.Service {
	in.t.Helper()
	env["GEOIP_DB"] = filepath.Join(in.t.TempDir(), "geoip.mmdb")
	countries := map[string]string{"192.0.2.0/24": "GH", "198.51.100.0/24": "SN"}
	require.NoError(in.t, geoiptest.Write(env["GEOIP_DB"], countries))
	node, err := in.AddNode(env)
	require.NoError(in.t, err)
	in.start(node)
	return node
}

// run runs a command with the API's settings.
func (in *installation) run(args ...string) string {
	in.t.Helper()
	output, err := harness.Run(in.t.Context(), in.Serve.Env, args...)
	require.NoError(in.t, err)
	return output
}

// ship delivers a folder's clicks.
func (in *installation) ship(dir string) {
	in.t.Helper()
	env := harness.Env{
		"CLICK_DIR": dir, "NODE_NAME": "first", "INGEST_URL": in.Serve.URL,
		"INGEST_TOKEN": in.Serve.Env["INGEST_TOKEN"],
	}
	_, err := harness.Run(in.t.Context(), env, "ship", "--drain")
	require.NoError(in.t, err)
}

// ask runs a GraphQL operation that must succeed, and returns its one field.
func (in *installation) ask(as, query string, args ...any) value {
	in.t.Helper()
	got := graphQL("", as, fmt.Sprintf(query, args...)).send(in.t, in.Serve.URL, in.secrets)
	return in.succeeded(query, got)
}

func (in *installation) succeeded(query string, got answer) value {
	in.t.Helper()
	require.Equal(in.t, http.StatusOK, got.Status, got.Body)
	require.Empty(in.t, value{got.Body}.at("errors").any, query)
	data, _ := value{got.Body}.at("data").any.(map[string]any)
	for _, field := range data {
		require.Empty(in.t, value{field}.at("userErrors").any, query)
		return value{field}
	}
	require.FailNow(in.t, "the answer has no data", query)
	return value{}
}

// value is decoded JSON.
type value struct{ any }

// at follows a path of field names and indexes, with dots between.
func (v value) at(path string) value {
	for step := range strings.SplitSeq(path, ".") {
		if index, err := strconv.Atoi(step); err == nil && index < len(v.list()) {
			v = v.list()[index]
			continue
		}
		object, _ := v.any.(map[string]any)
		v = value{object[step]}
	}
	return v
}

func (v value) list() (items []value) {
	list, _ := v.any.([]any)
	for _, item := range list {
		items = append(items, value{item})
	}
	return items
}

func (v value) text(path string) string {
	text, _ := v.at(path).any.(string)
	return text
}

// signInAsOwner passes both steps, and keeps the session as the secret "owner".
func (in *installation) signInAsOwner() {
	in.t.Helper()
	first := in.ask("", `mutation { signIn(input: {email: %q, password: %q}) {
		secondFactorToken userErrors { message } } }`, ownerEmail, password)
	// The next code, since the present one may have been used to turn the second step on.
	code, err := totp.GenerateCode(in.secrets["totp"], time.Now().Add(30*time.Second))
	require.NoError(in.t, err)
	in.secrets["owner"] = in.ask("", `mutation { signInSecondFactor(input: {token: %q, code: %q}) {
		accessToken userErrors { message } } }`, first.text("secondFactorToken"), code).text("accessToken")
}

func (in *installation) mailTo(address string) (mails []string) {
	files, _ := filepath.Glob(filepath.Join(in.outbox, "*.eml"))
	for _, file := range files {
		if mail, err := os.ReadFile(file); err == nil && strings.Contains(string(mail), "<"+address+">") {
			mails = append(mails, string(mail))
		}
	}
	return mails
}

func (in *installation) await(what string, done func() bool) {
	in.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		require.True(in.t, time.Now().Before(deadline), "waited in vain for "+what)
	}
}

func (in *installation) postgres() *pgx.Conn {
	in.t.Helper()
	conn, err := pgx.Connect(in.t.Context(), in.DatabaseURL)
	require.NoError(in.t, err)
	in.t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return conn
}

func (in *installation) redis() *redis.Client {
	in.t.Helper()
	options, err := redis.ParseURL(in.RedisURL)
	require.NoError(in.t, err)
	client := redis.NewClient(options)
	in.t.Cleanup(func() { _ = client.Close() })
	return client
}

func column[T any](t *testing.T, db *pgx.Conn, query string, args ...any) []T {
	t.Helper()
	rows, _ := db.Query(t.Context(), query, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	require.NoError(t, err, query)
	return values
}

// countRows counts each table's rows, but for River's own bookkeeping.
func countRows(t *testing.T, db *pgx.Conn) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for _, table := range column[string](t, db, `SELECT relname::text FROM pg_class
		WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition
			AND (relname NOT LIKE 'river%' OR relname = 'river_job')`) {
		counts[table] = column[int](t, db, `SELECT count(*) FROM `+table)[0]
	}
	return counts
}
