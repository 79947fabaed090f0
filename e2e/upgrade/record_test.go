//go:build record

package upgrade

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/testkit/pebbletest"
)

// recorder drives the release's programs, which are in WAYPOST_BIN_DIR.
type recorder struct {
	*installation
	*recording
	db   *pgx.Conn
	node *harness.Service
	// links are the IDs of the first workspace's links, by their codes.
	links map[string]string
}

// TestRecord replaces testdata/.
func TestRecord(t *testing.T) {
	require.NotEmpty(t, os.Getenv("WAYPOST_BIN_DIR"), "name the folder of the release's programs")
	dir, r := t.TempDir(), &recorder{links: map[string]string{}}
	r.recording = &recording{Began: time.Now().UTC(), Secrets: map[string]string{}}
	r.installation = prepare(t, dir, harness.Stores{}, r.recording)
	r.db = r.postgres()
	// Newer servers write files that the oldest supported ones cannot read.
	require.Regexp(t, `^15\.`, r.db.PgConn().ParameterStatus("server_version"), "put Postgres 15 first on PATH")
	require.Contains(t, r.redis().Info(t.Context(), "server").Val(), "redis_version:7.0.",
		"put Redis 7.0 first on PATH")
	require.NoError(t, os.RemoveAll("testdata"))
	require.NoError(t, os.Mkdir("testdata", 0o750))

	r.beginWithUp()
	r.makeData()
	r.leaveWorkUndone()

	r.Serve.Close()
	r.sql(`UPDATE river_job SET attempted_by = NULL`) // It names this machine.
	r.BackedUp, r.Rows = time.Now().UTC(), countRows(t, r.db)
	for table, count := range r.Rows {
		// An entry is in unswept_entries only for the moment before its sweep.
		assert.True(t, count > 0 || table == "unswept_entries", "nothing fills %s", table)
	}
	r.run("backup", backupFile)
	require.NoError(t, r.redis().Save(t.Context()).Err())
	require.NoError(t, os.CopyFS(clickLogDir, os.DirFS(r.node.Env["CLICK_DIR"])))
	dump, err := os.ReadFile(filepath.Join(dir, "redis", "dump.rdb"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(redisFile, dump, 0o600))

	r.start(r.Serve)
	r.signInAsOwner()
	r.recordAnswers()
	// A session's token holds its own expiry, which nothing can move on.
	maps.DeleteFunc(r.Secrets, func(_, secret string) bool { return strings.HasPrefix(secret, "eyJ") })
	r.save(recordingFile, r.recording)
}

// beginWithUp starts from the data of `waypost up`, which alone makes a key for the platform.
func (r *recorder) beginWithUp() {
	up, err := harness.StartUp(r.t.Context(), r.t.TempDir(), harness.Env{"DNS_RESOLVER": r.dns.Addr, "NODE_NAME": "up"})
	require.NoError(r.t, err)
	defer up.Close()
	r.Secrets["operator"], r.Secrets["firstKey"] = up.OperatorKey, up.APIKey
	file := filepath.Join(r.t.TempDir(), "up.backup")
	_, err = harness.Run(r.t.Context(), harness.Env{"DATABASE_URL": up.DatabaseURL}, "backup", file)
	require.NoError(r.t, err)
	r.run("restore", file)
}

// makeData runs the API with an authority, probes and short retention, which the test of the upgrade does without.
func (r *recorder) makeData() {
	r.node = r.startNode(harness.Env{})
	address, err := url.Parse(r.node.URL)
	require.NoError(r.t, err)
	port, err := strconv.Atoi(address.Port())
	require.NoError(r.t, err)
	r.setDNS(dnsRecord{"A", harness.ShortHost, "127.0.0.1"})
	authority := pebbletest.Start(r.t, pebbletest.Options{Resolver: r.dns.Addr, HTTPPort: port})
	usual := maps.Clone(r.Serve.Env)
	maps.Copy(r.Serve.Env, harness.Env{
		"ACME_DIRECTORY": authority.Directory, "ACME_ROOTS_FILE": authority.RootsFile, "PROBE_URLS": r.node.URL,
		"OUTBOUND_ALLOW": "127.0.0.1/32", "RAW_CLICK_DAYS": "7", "DAILY_ROLLUP_MONTHS": "1",
	})
	r.start(r.Serve)
	r.runChores("sync_lists")

	r.makePeople()
	r.makeMoney()
	r.makeWebhooks()
	r.makeDomains()
	r.makeLinks()
	r.makeImports()
	r.makeReview()
	r.makeClicks()
	r.deleteWorkspace("Gone", "gone-long-ago")
	r.sql(`UPDATE river_job SET state = 'available', scheduled_at = now() WHERE kind LIKE '%eras%'`)
	r.runChores("announce_expiries", "rescreen_urgent", "probe_bounds")
	r.await("the erasure", func() bool { return r.count(`links WHERE url LIKE '%/gone-long-ago'`) == 0 })
	r.await("the webhooks", func() bool { return r.count(`webhook_deliveries WHERE attempts = 0`) == 0 })
	// The receiver's port will be someone else's.
	r.mutate("key", `webhookUpdate(id: "${webhook}", input: {url: "https://hooks.acme.example/in"})`, "")
	r.Serve.Close()
	r.Serve.Env = usual
}

// leaveWorkUndone queues jobs, and leaves clicks at each stage of their way.
func (r *recorder) leaveWorkUndone() {
	// It speaks no SMTP, so the mail waits for another try.
	mailServer := httptest.NewUnstartedServer(nil)
	mailServer.Config.ReadTimeout = 100 * time.Millisecond
	mailServer.Start()
	defer mailServer.Close()
	r.Serve.Env["SMTP_URL"] = "smtp://" + mailServer.Listener.Addr().String()
	defer delete(r.Serve.Env, "SMTP_URL")
	r.start(r.Serve)

	shipper, err := r.AddShipper(r.node)
	require.NoError(r.t, err)
	shipper.Env["NODE_NAME"] = "first"
	r.start(shipper)
	time.Sleep(10 * time.Second) // The chores of a start run first, and among them is the flush.
	r.visitAll()
	r.await("clicks that are not yet flushed", func() bool { return r.count("uncounted_batches") > 0 })
	time.Sleep(2 * time.Second)
	shipper.Kill()
	r.visitAll()
	r.node.Close()

	r.mutate("key", `walletTopUp(input: {amount: 700, email: "pay@acme.example"})`, "")
	r.mutate("key", `domainAdd(input: {hostname: "unproven.acme.example"})`, "")
	r.mutate("ama", `invitationCreate(input: {email: "late@acme.example", role: VIEWER})`, "")
	r.deleteWorkspace("Going", "erase-me")
	r.await("the stops", func() bool {
		return r.count(`river_job WHERE state IN ('available', 'running') AND queue <> 'mail'`) == 0
	})
}

func (r *recorder) recordAnswers() {
	r.save(openAPIFile, r.answered(r.Serve.URL, rest("", "", http.MethodGet, "/v1/openapi.json", ""))[0].Answer.Body)
	schema := r.ask("key", introspection)
	compact, err := json.Marshal(map[string]any{"__schema": schema.any})
	require.NoError(r.t, err)
	require.NoError(r.t, os.WriteFile(schemaFile, append(compact, '\n'), 0o600))

	r.Reads = r.answered(r.Serve.URL, r.reads(schema)...)
	r.ship(copyClickLog(r.t, 0))
	r.ReadsAfterShipping = r.answered(r.Serve.URL,
		graphQL("every link's clicks", "key", `{ links(first: 100) { edges { node { code clicks } } } }`))

	r.Visits = r.answered(r.startNode(harness.Env{}).URL, visits()...)
	r.Writes = r.answered(r.Serve.URL, writes()...)
}

func (r *recorder) answered(server string, calls ...call) []call {
	for i := range calls {
		calls[i].Answer = calls[i].send(r.t, server, r.Secrets)
		require.Less(r.t, calls[i].Answer.Status, http.StatusInternalServerError, calls[i].Name)
		if calls[i].URL == apiURL+"/graphql" && calls[i].Name != "use a revoked key" {
			require.Empty(r.t, value{calls[i].Answer.Body}.at("errors").any, calls[i].Name)
		}
	}
	return calls
}

func (r *recorder) save(file string, content any) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	require.NoError(r.t, encoder.Encode(content))
	require.NoError(r.t, os.WriteFile(file, text.Bytes(), 0o600))
}

func (r *recorder) sql(statement string, args ...any) {
	_, err := r.db.Exec(r.t.Context(), statement, args...)
	require.NoError(r.t, err)
}

func (r *recorder) count(rows string) int {
	return column[int](r.t, r.db, `SELECT count(*) FROM `+rows)[0]
}

// runChores runs scheduled work now, one after another.
func (r *recorder) runChores(names ...string) {
	for _, name := range names {
		id := column[int](r.t, r.db, `INSERT INTO river_job (kind, args, max_attempts)
			VALUES ('chore', jsonb_build_object('name', $1::text), 1) RETURNING id`, name)[0]
		r.await(name, func() bool { return r.count(`river_job WHERE state = 'completed' AND id = `+jsonOf(id)) == 1 })
	}
}

// jsonOf also writes a GraphQL string or number.
func jsonOf(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

const introspection = `{ __schema {
	queryType { name } mutationType { name }
	directives { name isRepeatable locations args { ...Input } }
	types {
		kind name interfaces { ...Type } possibleTypes { ...Type } inputFields { ...Input }
		enumValues(includeDeprecated: true) { name }
		fields(includeDeprecated: true) { name args { ...Input } type { ...Type } }
	} } }
	fragment Input on __InputValue { name defaultValue type { ...Type } }
	fragment Type on __Type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }`
