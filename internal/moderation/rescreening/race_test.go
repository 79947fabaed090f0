package rescreening_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"waypost/internal/links"
	"waypost/internal/links/imports"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
)

// A link passes screening, and is held up on its way into the database while its host is listed and swept.
func TestAnEntryCatchesALinkThatWasBeingMade(t *testing.T) {
	t.Parallel()
	create := func(f *apptest.Fixture, owner apptest.Tenant) error {
		_, err := f.Links.Create(owner, links.CreateInput{
			Settings: links.Settings{URL: "https://a.bad.example/x?id=1"}, Alias: "slow-one",
		})
		return err
	}
	importing := func(f *apptest.Fixture, owner apptest.Tenant) error {
		file := strings.NewReader("alias,url\nslow-one,https://a.bad.example/x?id=1\n")
		begun, err := f.Imports.Upload(owner, "links.csv", file, -1, imports.Options{})
		if err == nil {
			_, err = f.Imports.Work(owner, imports.Job{ID: begun.ID})
		}
		if err == nil {
			_, err = f.Imports.Start(owner, begun.ID, nil, nil)
		}
		if err == nil {
			_, err = f.Imports.Work(owner, imports.Job{ID: begun.ID})
		}
		return err
	}
	const beforeIndexing, afterIndexing = `LOCK reservations IN SHARE MODE`, `SELECT FROM wallets FOR UPDATE`
	for name, c := range map[string]struct {
		write         func(*apptest.Fixture, apptest.Tenant) error
		holdUp, entry string
	}{
		"made, before indexing":     {create, beforeIndexing, "bad.example"},
		"made, after indexing":      {create, afterIndexing, "bad.example"},
		"imported, before indexing": {importing, beforeIndexing, "a.bad.example/x?id=1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := apptest.New(t)
			owner := f.Tenant(100)
			holder, err := f.Store.Unscoped.Begin(t.Context())
			require.NoError(t, err)
			defer func() { _ = holder.Rollback(t.Context()) }()
			_, err = holder.Exec(t.Context(), c.holdUp)
			require.NoError(t, err)

			var writing errgroup.Group
			writing.Go(func() error { return c.write(f, owner) })
			require.Eventually(t, func() bool {
				return f.Count(`SELECT count(*) FROM pg_stat_activity
					WHERE datname = current_database() AND wait_event_type = 'Lock'`) > 0
			}, time.Minute, 10*time.Millisecond)
			require.NoError(t, f.Screener.AddEntry(f.Platform, screening.BlockList, c.entry, "phishing", ""))
			_, err = f.Screener.SweepSome(t.Context(), func(matches []screening.Match) error {
				require.Empty(t, matches)
				return nil
			})
			require.NoError(t, err)
			require.NoError(t, holder.Rollback(t.Context()))
			require.NoError(t, writing.Wait())

			require.NoError(t, f.Rescreening.Sweep(t.Context()))
			require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM links WHERE block_reason = 'phishing'`))
		})
	}
}
