package geoupdate

import (
	"log/slog"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/platform/store"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fleet is two machines that run `serve`, and one with a shipper.
type fleet struct {
	t             *testing.T
	first, second *Service
	node          string
	api           *url.URL
}

func newFleet(t *testing.T, settings Settings) fleet {
	t.Helper()
	db, err := store.Open(t.Context(), testenv.Postgres(t))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	first := Service{settings, db, func() time.Time { return today.Add(time.Hour) }, slog.New(slog.DiscardHandler)}
	second := first
	second.Settings.Path = filepath.Join(t.TempDir(), "second.mmdb")
	server := httptest.NewServer(&second)
	t.Cleanup(server.Close)
	api, err := url.Parse(server.URL)
	require.NoError(t, err)
	return fleet{t, &first, &second, filepath.Join(t.TempDir(), "node.mmdb"), api}
}

func (f fleet) sync() {
	f.t.Helper()
	for _, s := range []*Service{f.first, f.second} {
		require.NoError(f.t, updateFile(f.t.Context(), s.Settings.Path, s.sync))
	}
	require.NoError(f.t, updateFile(f.t.Context(), f.node, fromAPI(f.api, "token")))
}

func (f fleet) requireEverywhere(want []byte) {
	f.t.Helper()
	f.sync()
	for _, path := range []string{f.first.Settings.Path, f.second.Settings.Path, f.node} {
		requireInstalled(f.t, path, want)
	}
}

func TestOneDownloadReachesEveryMachine(t *testing.T) {
	for source, requests := range map[string]int{DBIPLite: 1, GeoLite2: 2} { // MaxMind's checksum is a second.
		t.Run(source, func(t *testing.T) {
			p, settings := newPublisher(t)
			if source == GeoLite2 {
				settings.MaxMindAccountID, settings.MaxMindLicenseKey = "42", "secret"
			}
			f, first := newFleet(t, settings), mmdbOf(t, february, "GH")
			p.publish(t, february, first)
			f.sync()
			require.NoError(t, f.second.Refresh(t.Context()))
			require.Zero(t, p.downloaded())

			result, err := Run(t.Context(), settings, today)
			require.NoError(t, err)
			require.NotEmpty(t, result.Credit)
			require.Equal(t, Result{source, result.Credit, february}, result)
			f.requireEverywhere(first)
			require.NoError(t, f.second.Refresh(t.Context()))
			require.Equal(t, requests, p.downloaded())

			march := february.AddDate(0, 1, 0)
			next := mmdbOf(t, march, "TG")
			p.publish(t, march, next)
			require.NoError(t, f.second.Refresh(t.Context()))
			f.requireEverywhere(next)

			have, _, err := localCopy(f.node)
			require.NoError(t, err)
			for _, from := range []supplier{f.first.sync, fromAPI(f.api, "token")} {
				again, err := from(t.Context(), have)
				require.NoError(t, err)
				require.Nil(t, again, "a current copy is not sent again")
			}

			require.NoError(t, os.Remove(settings.Path))
			require.NoError(t, os.WriteFile(f.node, []byte("damaged"), 0o600))
			f.requireEverywhere(next)
			require.Equal(t, 2*requests, p.downloaded())
		})
	}
}

func TestEarlierReleasesFileIsAdoptedAndTheOperatorsOwnIsKept(t *testing.T) {
	p, settings := newPublisher(t)
	f, old, own := newFleet(t, settings), mmdbOf(t, february, "GH"), mmdbOf(t, february, "TG")
	require.NoError(t, replaceFile(settings.Path, old))
	require.NoError(t, replaceFile(originPath(settings.Path),
		[]byte(`{"source":"DB-IP Lite","release":"2026-02","built":"2026-02-01T00:00:00Z"}`)))
	f.requireEverywhere(old)

	require.NoError(t, os.Remove(originPath(f.node)))
	require.NoError(t, replaceFile(f.node, own))
	january := february.AddDate(0, -1, 0)
	other := mmdbOf(t, january, "NG")
	p.publish(t, january, other)
	settings.MaxMindAccountID, settings.MaxMindLicenseKey = "42", "secret"
	_, err := Run(t.Context(), settings, today)
	require.NoError(t, err)
	f.sync()
	requireInstalled(t, f.second.Settings.Path, other)
	requireInstalled(t, f.node, own)
}
