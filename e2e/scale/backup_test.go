//go:build scale

package scale

import (
	"bytes"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"waypost/e2e/harness"
	"waypost/internal/testkit/paymentstest"
)

func requireServed(t *testing.T, node string, link harness.Link, status int) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		answer, err := harness.Visit(t.Context(), node, link.ShortURL, nil)
		require.NoError(c, err)
		require.Equal(c, status, answer.Status)
	}, time.Minute, 50*time.Millisecond)
}

func requireCounted(t *testing.T, owner harness.Client, link harness.Link, want int64) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		clicks, err := owner.Clicks(t.Context(), link.ID)
		require.NoError(c, err)
		require.Equal(c, want, clicks)
	}, time.Minute, 50*time.Millisecond)
}

func queryText(t *testing.T, databaseURL, statement string) (text string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, err := conn.Query(t.Context(), statement, pgx.QueryExecModeSimpleProtocol)
	require.NoError(t, err)
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return strings.Join(lines, "\n")
}

const linksClicksAndMoney = `
	SELECT l::text FROM links l WHERE code NOT LIKE '~probe-%' UNION ALL SELECT r::text FROM reservations r
	WHERE code NOT LIKE '~probe-%'
	UNION ALL SELECT c::text FROM clicks c UNION ALL SELECT w::text FROM wallets w
	UNION ALL SELECT t::text FROM ledger_transactions t UNION ALL SELECT e::text FROM ledger_entries e ORDER BY 1`

func TestABackupOfUpIsRestoredIntoANewFolder(t *testing.T) {
	ctx, file, target := t.Context(), filepath.Join(t.TempDir(), "backup"), filepath.Join(t.TempDir(), "new")
	old, err := harness.StartUp(ctx, t.TempDir(), nil)
	require.NoError(t, err)
	defer old.Close()
	link, err := old.Tenant().CreateLink(ctx, harness.Object{"url": "https://example.com/kept"})
	require.NoError(t, err)
	requireServed(t, old.ShortURL, link, http.StatusFound)
	requireCounted(t, old.Tenant(), link, 1)

	_, err = harness.Run(ctx, nil, "backup", "--data", old.Dir, file)
	require.NoError(t, err)
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode().Perm())
	want := queryText(t, old.DatabaseURL, linksClicksAndMoney)
	old.Close()

	content, err := os.ReadFile(file)
	require.NoError(t, err)
	restore := func(content []byte) string {
		cmd, err := harness.Command(ctx, harness.Waypost, []string{"restore", "--data", target, "-"})
		require.NoError(t, err)
		cmd.Stdin = bytes.NewReader(content)
		output, err := cmd.CombinedOutput()
		require.Equal(t, err == nil, bytes.Contains(output, []byte("The restore is finished.")), "%s", output)
		return string(output)
	}
	require.Contains(t, restore(content[:len(content)/2]), "cut short or damaged")
	require.NoDirExists(t, target)
	require.Contains(t, restore(content), "The restore is finished.")
	require.Contains(t, restore(content), "not empty")

	restored, err := harness.StartUp(ctx, target, nil)
	require.NoError(t, err)
	defer restored.Close()
	require.Equal(t, want, queryText(t, restored.DatabaseURL, linksClicksAndMoney))
	require.Equal(t, []string{old.APIKey, old.Password}, []string{restored.APIKey, restored.Password})
	requireServed(t, restored.ShortURL, link, http.StatusFound)
	requireCounted(t, restored.Tenant(), link, 2)
}

func TestAnOlderBackupIsRestoredBesideALiveRedis(t *testing.T) {
	ctx, file, paystack, env := t.Context(), filepath.Join(t.TempDir(), "backup"), paymentstest.Start(t), harness.Env{}
	for _, setting := range paystack.Settings("paystack") {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	env["BACKUP_URL"] = t.TempDir()
	c, err := harness.StartCluster(ctx, t.TempDir(), env)
	require.NoError(t, err)
	defer c.Close()
	start := func(service *harness.Service, err error) *harness.Service {
		require.NoError(t, err)
		require.NoError(t, service.Start(ctx))
		return service
	}
	node := start(c.AddNode(nil))
	start(c.AddShipper(node))
	owner, err := c.Operator.NewTenant(ctx, "Shop", 1000)
	require.NoError(t, err)
	create := func(alias string) harness.Link {
		link, err := owner.CreateLink(ctx, harness.Object{"url": "https://example.com/" + alias, "alias": alias})
		require.NoError(t, err)
		requireServed(t, node.URL, link, http.StatusFound)
		requireCounted(t, owner.Client, link, 1)
		return link
	}
	stopped := create("stopped")
	_, err = harness.Run(ctx, c.Serve.Env, "backup", file)
	require.NoError(t, err)

	printed := create("printed")
	require.NoError(t, owner.MutateID(ctx, "linkDeactivate", stopped.ID))
	require.NoError(t, owner.Mutate(ctx, "walletTopUp", "WalletTopUpInput",
		harness.Object{"amount": 2000, "email": "payer@example.com"}))
	paystack.Pay(queryText(t, c.DatabaseURL, `SELECT checkout_url FROM top_ups`))
	c.Serve.Close()
	// A hosted Postgres gives no superuser.
	queryText(t, c.DatabaseURL, `CREATE ROLE plain LOGIN PASSWORD 'p@ss word'`)
	queryText(t, c.DatabaseURL, `CREATE DATABASE restored OWNER plain`)
	address, err := url.Parse(c.DatabaseURL)
	require.NoError(t, err)
	address.User, address.Path = url.UserPassword("plain", "p@ss word"), "/restored"
	c.Serve.Env["DATABASE_URL"] = address.String() + "&pool_max_conns=12"
	_, err = harness.Run(ctx, c.Serve.Env, "restore", file)
	require.NoError(t, err)
	output, err := harness.Run(ctx, c.Serve.Env, "restore", "--finish", "--live")
	require.NoError(t, err)
	require.NotContains(t, output, "Recovered from Redis")
	require.Contains(t, output, "The restore is finished.")
	start(c.Serve, nil)

	requireServed(t, node.URL, stopped, http.StatusGone)
	requireServed(t, node.URL, printed, http.StatusFound)
	requireCounted(t, owner.Client, printed, 2)
	requireCounted(t, owner.Client, stopped, 1)
	_, err = owner.CreateLink(ctx, harness.Object{"url": "https://example.com/other", "alias": "printed"})
	require.ErrorContains(t, err, "ALIAS_TAKEN")
	balance, err := owner.Balance(ctx)
	require.NoError(t, err)
	require.EqualValues(t, 1000-2*5+2000, balance)
	_, err = harness.Run(ctx, c.Serve.Env, "wallet", "verify")
	require.NoError(t, err)
	require.NoError(t, owner.MutateID(ctx, "linkDeactivate", printed.ID))
	requireServed(t, node.URL, printed, http.StatusGone)
}

func TestMigrationsTakeTurnsAndANewerSchemaIsRefused(t *testing.T) {
	ctx := t.Context()
	c, err := harness.StartCluster(ctx, t.TempDir(), nil)
	require.NoError(t, err)
	defer c.Close()
	queryText(t, c.DatabaseURL, `CREATE DATABASE empty`)
	empty := maps.Clone(c.Serve.Env)
	empty["DATABASE_URL"] = strings.Replace(c.DatabaseURL, "/waypost?", "/empty?", 1)
	var migrations errgroup.Group
	for range 2 {
		migrations.Go(func() error {
			_, err := harness.Run(ctx, empty, "migrate")
			return err
		})
	}
	require.NoError(t, migrations.Wait())
	const applied = `SELECT version_id::text FROM goose_db_version ORDER BY id`
	require.Equal(t, queryText(t, c.DatabaseURL, applied), queryText(t, empty["DATABASE_URL"], applied))

	queryText(t, c.DatabaseURL, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`)
	for _, command := range []string{"serve", "migrate", "projection verify", "restore --finish"} {
		_, err := harness.Run(ctx, c.Serve.Env, strings.Fields(command)...)
		require.ErrorContains(t, err, "the database has schema version 99999, and this release reads up to", command)
	}
	_, err = c.Operator.NewTenant(ctx, "Made by a process that was already running", 0)
	require.NoError(t, err)
}
