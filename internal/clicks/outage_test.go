package clicks_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks"
	"waypost/internal/clicks/chclicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/fault"
	"waypost/internal/edge/clicklog"
	"waypost/internal/testkit/testenv"
)

// wire is the network to ClickHouse.
type wire struct {
	address           string
	cut, losesReplies atomic.Bool
}

func newWire(t *testing.T, address string) *wire {
	t.Helper()
	target, err := url.Parse(address)
	require.NoError(t, err)
	w, proxy := &wire{}, httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch {
		case w.cut.Load():
			_, _ = io.Copy(io.Discard, r.Body)
		case w.losesReplies.Load() && strings.Contains(r.URL.Query().Get("query"), "INTO intake"):
			proxy.ServeHTTP(httptest.NewRecorder(), r)
		default:
			proxy.ServeHTTP(out, r)
			return
		}
		panic(http.ErrAbortHandler)
	}))
	t.Cleanup(server.Close)
	target.Scheme, target.Host = "http", server.Listener.Addr().String()
	w.address = target.String()
	return w
}

// overDays is clicks that reach several partitions of every table.
func overDays(link uuid.UUID) (events []clicklog.Event) {
	for _, ago := range []int{0, 0, 1, 40} {
		event := click(link, firefox)
		event.At = noon.AddDate(0, 0, -ago)
		events = append(events, event)
	}
	return events
}

// requireEverywhere checks the total, the raw clicks, the days and the months.
func (f *fixture) requireEverywhere(t *testing.T, link uuid.UUID, want int64) {
	t.Helper()
	require.Equal(t, clicks.Counts{Clicks: want}, f.total(t, link))
	require.Equal(t, want, f.read(t, clicks.Query{Scope: scopeOfLink(link)}).Clicks)
	require.Equal(t, []rollup.Share{{Value: "Firefox", Clicks: want}}, top(f.read(t, ofTenant), rollup.Browser))
	require.Equal(t, "1", testenv.InClickHouse(t, f.address,
		`SELECT (SELECT sum(clicks) FROM days) = (SELECT sum(clicks) FROM months)`))
}

func TestALoadCountsOnceWhereverItStopsAndHoweverLateItIsSentAgain(t *testing.T) {
	t.Parallel()
	address, link := testenv.ClickHouse(t), uuid.New()
	network := newWire(t, address)
	f := newFixture(t, usual, network.address)
	in := func(sql string) { testenv.InClickHouse(t, address, sql) }
	for _, table := range []string{"clicks", "days", "months"} { // Every token has left its window.
		in(`ALTER TABLE ` + table + ` MODIFY SETTING non_replicated_deduplication_window = 0`)
	}
	want := int64(0)
	interrupt := func(stop, mend func()) {
		t.Helper()
		_, err := f.Ingest(t.Context(), segmentOf(overDays(link)...))
		require.NoError(t, err)
		stop()
		require.Error(t, f.load())
		require.Error(t, f.load())
		require.Equal(t, clicks.Counts{Clicks: want}, f.total(t, link))
		mend()
		f.clock, want = f.clock.Add(day), want+4
		f.restart(t, usual, network.address)
		f.requireEverywhere(t, link, want)
	}
	interrupt(func() { network.cut.Store(true) }, func() { network.cut.Store(false) })
	interrupt(func() { network.losesReplies.Store(true) }, func() { network.losesReplies.Store(false) })
	for _, table := range []string{"clicks", "days", "months"} {
		interrupt(func() { in(`ALTER TABLE ` + table + ` ADD CONSTRAINT full CHECK load = 0`) },
			func() { in(`ALTER TABLE ` + table + ` DROP CONSTRAINT full`) })
	}
	interrupt(func() {
		f.exec(t, `CREATE CONSTRAINT TRIGGER crash AFTER INSERT ON uncounted_batches
			INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse_change()`)
	}, func() { f.exec(t, `DROP TRIGGER crash ON uncounted_batches`) })

	// ClickHouse died between the parts of one table: here, the first load into two of its partitions.
	other := newFixture(t, usual, newWire(t, testenv.ClickHouse(t)).address)
	other.exec(t, `CREATE CONSTRAINT TRIGGER crash AFTER INSERT ON uncounted_batches
		INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse_change()`)
	_, err := other.Ingest(t.Context(), segmentOf(overDays(link)...))
	require.NoError(t, err)
	require.Error(t, other.load())
	for _, table := range []string{"clicks", "days", "months"} {
		testenv.InClickHouse(t, other.address, `ALTER TABLE `+table+` MODIFY SETTING non_replicated_deduplication_window = 0`)
		testenv.InClickHouse(t, other.address, `ALTER TABLE `+table+` DELETE WHERE period < today() - 35`)
	}
	other.exec(t, `DROP TRIGGER crash ON uncounted_batches`)
	require.NoError(t, other.load())
	other.requireEverywhere(t, link, 4)
}

func TestWhileClickHouseIsDownLogsWaitAndTotalsAnswer(t *testing.T) {
	t.Parallel()
	network, link := newWire(t, testenv.ClickHouse(t)), uuid.New()
	f := newFixture(t, usual, network.address)
	f.deliver(t, segmentOf(overDays(link)...))
	network.cut.Store(true)
	require.Error(t, f.Flush(t.Context()))
	require.Equal(t, 4, f.count(t, `SELECT clicks FROM click_totals`))
	require.Zero(t, f.metric(t, "waypost_clickhouse_up"))

	waiting := segmentOf(click(link, firefox))
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/?"+waiting.Query().Encode(),
		strings.NewReader(string(waiting.Data)))
	request.Header.Set("Authorization", "Bearer secret")
	answer := httptest.NewRecorder()
	f.IngestHandler("secret").ServeHTTP(answer, request)
	require.Equal(t, http.StatusServiceUnavailable, answer.Code)
	_, err := f.Read(t.Context(), ofTenant, true)
	require.Equal(t, fault.Unavailable, fault.CodeOf(err))
	require.ErrorContains(t, err, "ClickHouse cannot be reached")

	network.cut.Store(false)
	require.NoError(t, f.load())
	f.deliver(t, waiting)
	f.requireEverywhere(t, link, 5)
	require.EqualValues(t, 1, f.metric(t, "waypost_clickhouse_up"))
}

func TestClicksThatPostgresHasForgottenCountOnceWhenSentAgain(t *testing.T) {
	t.Parallel()
	f, link := newFixture(t, usual, testenv.ClickHouse(t)), uuid.New()
	f.deliver(t, segmentOf(overDays(link)...))
	require.NoError(t, f.Flush(t.Context()))
	tables := []string{"click_store", "click_segments", "click_totals"}
	for _, table := range tables {
		f.exec(t, `CREATE TABLE saved_`+table+` AS TABLE `+table)
	}
	goBack := func() {
		for _, table := range tables {
			f.exec(t, `DELETE FROM `+table+`; INSERT INTO `+table+` TABLE saved_`+table)
		}
	}
	events := overDays(link)
	events[0].At = noon.AddDate(0, 0, -75) // Its day and its month have no other click.
	later := segmentOf(events...)
	sendAgain := func() {
		f.deliver(t, later)
		require.NoError(t, f.Flush(t.Context()))
		f.requireEverywhere(t, link, 8)
	}
	sendAgain()
	goBack() // a failover that loses commits
	sendAgain()

	goBack() // a restore, which is a copy at first
	f.exec(t, `UPDATE journal SET id = gen_random_uuid(); UPDATE installation SET live = false`)
	require.ErrorIs(t, f.load(), chclicks.ErrCopy)
	require.ErrorIs(t, f.Erase(t.Context(), uuid.UUID{1}), chclicks.ErrCopy)
	require.EqualValues(t, 8, f.read(t, ofTenant).Clicks, "the original's clicks are untouched")
	f.exec(t, `UPDATE installation SET live = true`)
	f.clock = noon.Add(clicklog.DeliveredLifetime + time.Hour)
	require.ErrorContains(t, f.load(), "the nodes cannot send them again")
	f.clock = noon
	require.NoError(t, f.load())
	f.requireEverywhere(t, link, 4)
	sendAgain()

	require.ErrorContains(t, newFixture(t, usual, f.address).load(), "belongs to another installation")
	f.restart(t, usual, testenv.ClickHouse(t))
	require.ErrorContains(t, f.load(), "is empty, and should hold")
	_, err := f.Read(t.Context(), ofTenant, true)
	require.Equal(t, fault.Unavailable, fault.CodeOf(err), "and not a dashboard of zeros")
}

func TestAnInterruptedRecountIsFinishedAndALossIsNotHidden(t *testing.T) {
	t.Parallel()
	f, link := newFixture(t, usual, testenv.ClickHouse(t)), uuid.New()
	f.deliver(t, segmentOf(overDays(link)...))
	for _, sql := range []string{ // as a crash in the middle of an exchange leaves it
		`INSERT INTO days_anew SELECT * FROM days WHERE toDate(period) = today()`,
		`INSERT INTO exchanges SELECT 'days', toDateTime(today(), 'UTC')`,
		`ALTER TABLE days DELETE WHERE toDate(period) = today()`,
	} {
		testenv.InClickHouse(t, f.address,
			strings.ReplaceAll(sql, "today()", "toDate('"+noon.Format(time.DateOnly)+"')"))
	}
	require.NoError(t, f.load())
	f.requireEverywhere(t, link, 4)

	f.exec(t, `UPDATE click_store SET loaded = loaded + 1`) // ClickHouse has gone back to before a load.
	require.ErrorContains(t, f.load(), "lacks clicks that Postgres has counted")
	_, err := f.Recount(t.Context())
	require.ErrorContains(t, err, "--accept-loss")
	_, err = f.Read(t.Context(), ofTenant, true)
	require.Equal(t, fault.Unavailable, fault.CodeOf(err))
	require.NoError(t, f.clickHouse.AcceptLoss(t.Context()))
	require.NoError(t, f.load())
	f.requireEverywhere(t, link, 4)
}

func TestAChangedRetentionReachesTheTables(t *testing.T) {
	t.Parallel()
	f, link := newFixture(t, aWeek, testenv.ClickHouse(t)), uuid.New()
	f.deliver(t, segmentOf(overDays(link)...))
	require.NoError(t, f.Age(t.Context()))
	f.restart(t, clicks.Retention{RawDays: 60, DailyMonths: 30, MonthlyYears: 100}, f.address)
	require.NoError(t, f.Age(t.Context()))
	require.Contains(t, testenv.InClickHouse(t, f.address, `SHOW CREATE TABLE days`), "toIntervalMonth(33)")
	filtered := clicks.Query{Scope: ofTenant.Scope, Where: map[rollup.Dimension][]string{rollup.OS: {"Linux"}}}
	got := f.read(t, filtered)
	require.Equal(t, []any{int64(3), true}, []any{got.Clicks, got.CutAt != nil}, "what had expired stays so")
	f.requireEverywhere(t, link, 4)

	for _, table := range []string{"days", "months"} {
		testenv.InClickHouse(t, f.address,
			`INSERT INTO `+table+` SELECT * REPLACE (period - INTERVAL 51 YEAR AS period) FROM `+table)
		testenv.InClickHouse(t, f.address, `OPTIMIZE TABLE `+table+` FINAL`)
		require.Equal(t, "0", testenv.InClickHouse(t, f.address, `SELECT count() FROM `+table+` WHERE toYear(period) < 2000`))
	}
}

// No cluster runs here, so ClickHouse only parses what would make one.
func TestAClustersSchemaIsSoundSQL(t *testing.T) {
	t.Parallel()
	f := newFixture(t, usual, testenv.ClickHouse(t))
	cluster, err := chclicks.Settings{URL: f.address, Cluster: "main"}.Open()
	require.NoError(t, err)
	schema := cluster.Schema(usual)
	for _, sql := range schema {
		require.Contains(t, sql, " ON CLUSTER main")
		require.Contains(t, testenv.InClickHouse(t, f.address, "EXPLAIN AST "+sql), "CreateQuery")
	}
	require.Contains(t, strings.Join(schema, "\n"), "clicks_local, cityHash64(link))")
}
