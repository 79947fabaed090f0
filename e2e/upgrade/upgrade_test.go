package upgrade

import (
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/testkit/testenv"
)

// deliberateChanges mend a recorded call, by its name, for a change that CHANGELOG.md announces.
var deliberateChanges = map[string]func(*call){
	// Link exports leave out password hashes, unless an owner asks for them.
	"export links as CSV":        withPasswordHashes,
	"export links as JSON Lines": withPasswordHashes,
	// A code is looked for on every domain, so the refusal no longer speaks of one.
	"read another's link": func(c *call) { c.Answer.Body.(map[string]any)["detail"] = "You have no such link." },
	// Failed rows keep their domain and time zone, and what could not be read.
	"read an import's failures": func(c *call) {
		c.Answer.Body = strings.NewReplacer("unread\n", "externalId,metadata,unread,password,loses,timeZone\n",
			",,broken,", ",short.test,broken,",
			",0,,,", ",,,,", "false,,\n", "false,,,,,,,\n").Replace(c.Answer.Body.(string))
	},
	// The statistics CSV names its filter.
	"filtered clicks": func(c *call) {
		stats := c.Answer.Body
		for _, name := range []string{"data", "link", "stats"} {
			stats = stats.(map[string]any)[name]
		}
		fields := stats.(map[string]any)
		fields["csv"] = strings.Replace(fields["csv"].(string), "\n", "\nfilter,\"city: Kumasi, GH\",3\n", 1)
	},
	// Members may report conversions.
	"owner reads tenant": func(c *call) {
		tenant := c.Answer.Body.(map[string]any)["data"].(map[string]any)["tenant"].(map[string]any)
		scopes := tenant["scopes"].([]any)
		tenant["scopes"] = slices.Insert(scopes, slices.Index(scopes, any("LINKS_WRITE"))+1, any("CONVERSIONS_WRITE"))
	},
	"rest.md: no scope": func(c *call) {
		c.Answer.Body.(map[string]any)["detail"] = "This needs the LINKS_WRITE permission, which you do not have."
	},
}

// appended match what each line of a file has gained at its end, where the values are new and so were not recorded.
var appended = map[string]*regexp.Regexp{
	"export clicks":              regexp.MustCompile(`(?m),(id,linkId,externalId,metadata|evt_\w+,link_\w+,,)($)`),
	"export links as CSV":        regexp.MustCompile(`(?m),(externalId,metadata,id,origin|,,link_\w+,[A-Z]+)($)`),
	"export links as JSON Lines": regexp.MustCompile(`(?m),("externalId":.*)(}$)`),
}

func withPasswordHashes(c *call) {
	c.URL += "&passwordHashes=true"
	c.Header["Authorization"] = "Bearer ${owner}"
}

func readRecording(t *testing.T) *recording {
	t.Helper()
	data, err := os.ReadFile(recordingFile)
	require.NoError(t, err)
	r := &recording{}
	require.NoError(t, json.Unmarshal(data, r))
	return r
}

// withTheReleasesRedis prepares an installation whose Redis is as the release left it.
func withTheReleasesRedis(t *testing.T, stores harness.Stores, r *recording) *installation {
	t.Helper()
	dir := t.TempDir()
	dump, err := os.ReadFile(redisFile)
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "redis"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "redis", "dump.rdb"), dump, 0o600))
	in := prepare(t, dir, stores, r)

	// Redis runs on through an upgrade. This one has restarted, so its markers need its new replication ID.
	client := in.redis()
	info, err := client.InfoMap(t.Context(), "replication").Result()
	require.NoError(t, err)
	markers := client.Keys(t.Context(), "wp{??}ready").Val()
	require.Len(t, markers, 64)
	for _, key := range markers {
		_, word, _ := strings.Cut(client.Get(t.Context(), key).Val(), ":")
		require.NoError(t, client.Set(t.Context(), key, info["Replication"]["master_replid"]+":"+word, 0).Err())
	}
	return in
}

// visitEveryLink starts a node, which must answer as the release's did, and open the stored certificate.
func (in *installation) visitEveryLink(r *recording) {
	in.t.Helper()
	tlsAddr := fmt.Sprintf("127.0.0.1:%d", testenv.FreePort(in.t))
	node := in.startNode(harness.Env{"REDIRECT_TLS_ADDR": tlsAddr})
	in.replay(node.URL, r.Visits, exactly)

	roots := x509.NewCertPool()
	require.True(in.t, roots.AppendCertsFromPEM([]byte(r.Secrets["certificate"])))
	got, _, err := harness.VisitSecurely(in.t.Context(), tlsAddr, "https://"+securedHost+"/padlock", roots)
	require.NoError(in.t, err)
	require.Equal(in.t, "https://shop.example/padlock", got.Location)
}

func TestANodeServesFromTheReleasesRedisAlone(t *testing.T) {
	t.Parallel()
	r := readRecording(t)
	withTheReleasesRedis(t, harness.Stores{DatabaseURL: "none"}, r).visitEveryLink(r)
}

func TestTheReleasesDataOpensWholeAndGivesTheSameAnswers(t *testing.T) {
	t.Parallel()
	r := readRecording(t)
	in := withTheReleasesRedis(t, harness.Stores{}, r)
	in.run("restore", "--live", "--nothing-happened", backupFile)
	db := in.postgres()
	rows := countRows(t, db)
	for table, count := range r.Rows {
		assert.GreaterOrEqual(t, rows[table], count, "the rows of %s", table)
	}
	age := time.Since(r.BackedUp).Truncate(time.Second)
	moveDatabaseOn(t, db, r, age)
	in.Serve.Env["OUTBOUND_ALLOW"] = "127.0.0.1/32"
	in.start(in.Serve)

	in.signInAsOwner()
	in.replay(in.Serve.URL, r.Reads, movedOn(age))
	// The log begins with clicks that the release had delivered. All of it is sent twice.
	for range 2 {
		in.ship(copyClickLog(t, age))
		in.replay(in.Serve.URL, r.ReadsAfterShipping, exactly)
	}
	in.run("clicks", "recount")
	in.replay(in.Serve.URL, r.ReadsAfterShipping, exactly)
	in.run("wallet", "verify")

	require.NoError(t, in.redis().FlushAll(t.Context()).Err())
	in.run("projection", "rebuild")
	in.visitEveryLink(r)

	in.replay(in.Serve.URL, r.Writes, apartFromGenerated)
	in.requireTheWebhooksSecretSigns()

	// The release left a mail to send, a workspace to erase, a payment to ask after and a domain to check.
	_, err := db.Exec(t.Context(), `UPDATE river_job SET state = 'available', scheduled_at = now()
		WHERE state IN ('scheduled', 'retryable') AND created_at <= $1`, r.BackedUp.Add(age))
	require.NoError(t, err)
	in.await("the queued mail", func() bool { return len(in.mailTo("late@acme.example")) > 0 })
	in.await("the queued erasure", func() bool {
		return column[int](t, db, `SELECT count(*) FROM links WHERE url LIKE '%/erase-me'`)[0] == 0
	})
	assert.Empty(t, column[string](t, db, `SELECT DISTINCT kind FROM river_job
		WHERE errors::text LIKE '%not registered%' OR errors::text LIKE '%unmarshal%'`), "jobs that no worker can read")
}

func (in *installation) requireTheWebhooksSecretSigns() {
	in.t.Helper()
	verifier, err := standardwebhooks.NewWebhook(in.secrets["webhookSecret"])
	require.NoError(in.t, err)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if body, _ := io.ReadAll(req.Body); verifier.Verify(body, req.Header) != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer receiver.Close()
	in.ask("key", `mutation { webhookUpdate(id: "${webhook}", input: {url: %q}) { userErrors { message } } }`,
		receiver.URL)
	sent := in.ask("key", `mutation { webhookTest(id: "${webhook}") { delivery { status } userErrors { message } } }`)
	assert.Equal(in.t, "DELIVERED", sent.text("delivery.status"))
}
