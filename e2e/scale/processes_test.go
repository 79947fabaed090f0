//go:build scale

package scale

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

func TestWhatOneProcessBeginsAnotherCarriesOn(t *testing.T) {
	t.Parallel()
	f := startFleet(t, harness.Stores{}, harness.Env{"RATE_LIMITS": "on"})
	first, second := f.Serve, f.addServe()
	said, err := harness.Run(t.Context(), first.Env, "operator", "add", "ama@example.com")
	require.NoError(t, err)
	password := regexp.MustCompile(`the password (\w+)`).FindStringSubmatch(said)[1]
	signIn := func(at *harness.Service, password string) (string, error) {
		var session struct{ AccessToken string }
		err := harness.Client{APIURL: at.URL}.Do(t.Context(),
			`mutation($input: SignInInput!) { signIn(input: $input) { accessToken userErrors { code message } } }`,
			harness.Object{"input": harness.Object{"email": "ama@example.com", "password": password}}, &session)
		return session.AccessToken, err
	}

	// A session is begun on one, used and ended on the other, and is then over on the first.
	token, err := signIn(first, password)
	require.NoError(t, err)
	for _, serve := range f.serves {
		var viewer struct{ Email string }
		require.NoError(t,
			harness.Client{APIURL: serve.URL, Key: token}.Do(t.Context(), `{ viewer { email } }`, nil, &viewer))
		require.Equal(t, "ama@example.com", viewer.Email)
	}
	require.NoError(t, harness.Client{APIURL: second.URL, Key: token}.Do(t.Context(),
		`mutation { signOut { userErrors { code message } } }`, nil, nil))
	require.ErrorContains(t, harness.Client{APIURL: first.URL, Key: token}.Do(t.Context(), `{ viewer { email } }`, nil,
		nil), "UNAUTHENTICATED")

	// An account bears ten wrong passwords in all, not ten on each.
	for i := range 10 {
		_, err := signIn(f.serves[i%2], "not the password")
		require.ErrorContains(t, err, "INVALID_CREDENTIALS")
	}
	for _, serve := range f.serves {
		_, err := signIn(serve, "not the password")
		require.ErrorContains(t, err, "RATE_LIMITED")
	}

	// The process that takes an upload is gone before the next call.
	owner := f.newTenant()
	var uploaded atomic.Bool
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			to, _ := url.Parse(map[bool]string{false: first.URL, true: second.URL}[uploaded.Load()])
			r.SetURL(to)
		},
		ModifyResponse: func(answer *http.Response) error {
			if answer.Request.URL.Path != "/graphql" && !uploaded.Swap(true) {
				first.Close()
			}
			return nil
		},
	})
	defer balancer.Close()
	f.importAndVisit(harness.Client{APIURL: balancer.URL, Key: owner.Key}, f.addNode(nil), f.addNode(nil))
	require.True(t, uploaded.Load())
}

// importAndVisit imports one link with the command, and waits until the nodes serve it.
func (f *fleet) importAndVisit(owner harness.Client, nodes ...*harness.Service) {
	f.t.Helper()
	file := filepath.Join(f.t.TempDir(), "links.csv")
	require.NoError(f.t, os.WriteFile(file, []byte("alias,url\nspring,https://shop.example/sale\n"), 0o600))
	_, err := harness.Run(f.t.Context(), harness.Env{"API_URL": owner.APIURL, "API_KEY": owner.Key},
		"import", file, "--yes")
	require.NoError(f.t, err)
	for _, node := range nodes {
		f.awaitAnswer(node, "http://"+harness.ShortHost+"/spring", harness.Answer{
			Status: http.StatusFound, Location: "https://shop.example/sale",
		})
	}
}

func TestSchedulesRunOnceAmongSeveralProcessesAndOutliveTheirLeader(t *testing.T) {
	t.Parallel()
	ctx, f := t.Context(), startFleet(t, harness.Stores{}, nil)
	leader := func(c require.TestingT) (id string) {
		runSQL(ctx, c, f.DatabaseURL, `SELECT leader_id FROM river_leader`, &id)
		return id
	}
	// Each leader runs every schedule as it takes office. Only the ten-second ones come round again in this test.
	requireRuns := func(terms int) {
		var before int
		const frequent = `
			SELECT count(*) FROM river_job WHERE args->>'name' = 'announce_expiries' AND state = 'completed'`
		f.await(func(c require.TestingT) {
			var fewest, most int
			runSQL(ctx, c, f.DatabaseURL, `SELECT min(runs), max(runs)
				FROM (SELECT count(*) FILTER (WHERE state = 'completed') runs FROM river_job
				WHERE args->>'name' IN ('verify_ledger', 'purge', 'merge_rollups', 'age_clicks')
				GROUP BY args->>'name') chores`, &fewest, &most)
			require.Equal(c, []int{terms, terms}, []int{fewest, most})
		})
		runSQL(ctx, t, f.DatabaseURL, frequent, &before)
		f.await(func(c require.TestingT) {
			var runs int
			runSQL(ctx, c, f.DatabaseURL, frequent, &runs)
			require.Greater(c, runs, before)
		})
		// The nth run of a term cannot be queued before n periods have passed, unless a second process queues it too.
		var early, daily int
		runSQL(ctx, t, f.DatabaseURL, `SELECT count(*) FILTER (WHERE since < (n - 1.5) * interval '10 s'),
				(SELECT count(*) FROM river_job WHERE args->>'name' = 'verify_ledger')
			FROM (SELECT row_number() OVER (ORDER BY id) n, created_at - elected_at since FROM river_job, river_leader
				WHERE args->>'name' = 'announce_expiries' AND created_at >= elected_at) runs`, &early, &daily)
		require.Equal(t, []int{0, terms}, []int{early, daily})
	}

	var first string
	f.await(func(c require.TestingT) { first = leader(c) })
	f.addServe()
	f.addServe()
	requireRuns(1)
	require.Equal(t, first, leader(t))
	f.Serve.Kill()
	requireRuns(2)
	require.NotEqual(t, first, leader(t))
}
