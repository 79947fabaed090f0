package recovery_test

import (
	"bytes"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/cmd/waypost/recovery"
	"waypost/internal/backups/backup"
	"waypost/internal/core/fault"
	"waypost/internal/core/vault"
	"waypost/internal/domains"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/testkit/apptest"
	"waypost/migrations"
)

// snapshot takes a backup, and returns what loads it in place of a database.
func snapshot(t *testing.T, of *apptest.Fixture) (load func(into *apptest.Fixture)) {
	t.Helper()
	var file bytes.Buffer
	_, err := backup.Take(t.Context(), of.Settings.Backup, &file)
	require.NoError(t, err)
	return func(f *apptest.Fixture) {
		_, err := f.Store.Unscoped.Exec(t.Context(), `DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
		require.NoError(t, err)
		f.Store.Unscoped.Reset()
		archive, err := backup.Open(bytes.NewReader(file.Bytes()), func(string) vault.Keys {
			return f.Settings.Backup.Vault.Keys()
		})
		require.NoError(t, err)
		defer archive.Close()
		require.NoError(t, archive.Load(t.Context(), f.Settings.DatabaseURL, f.Settings.ClickHouse))
		require.NoError(t, migrations.Apply(t.Context(), f.Settings.DatabaseURL))
	}
}

// served is what Redis holds, without the versions.
func served(t *testing.T, f *apptest.Fixture) map[projection.Key]string {
	t.Helper()
	writer, all := projection.NewWriter(projection.Redis(f.Redis)), map[projection.Key]string{}
	require.NoError(t, writer.EachKey(t.Context(), func(keys []projection.Key) error {
		records, err := writer.Stored(t.Context(), keys)
		for i, record := range records {
			all[keys[i]] = string(record[7:])
		}
		return err
	}))
	return all
}

func TestWithOnlyRedisVisitorsGetWhatTheyGotBeforeTheRestore(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	must := func(_ any, err error) { require.NoError(t, err) }
	moderate := func(change func(*store.Tx) (publisher.Change, error)) {
		var made publisher.Change
		require.NoError(t, f.Store.InTx(t.Context(), func(tx *store.Tx) (err error) {
			made, err = change(tx)
			return err
		}))
		f.Publisher.Deliver(t.Context(), made)
	}
	prove := func(owner apptest.Tenant, hostname string) domains.Domain {
		added, err := f.Domains.Add(owner, hostname, false)
		require.NoError(t, err)
		f.DNS.Set(added.Records[0].Name, "TXT", added.Records[0].Value)
		must(f.Domains.Verify(owner, added.ID))
		must(f.Links.Create(owner, links.CreateInput{
			Settings: links.Settings{URL: "https://shop.example/"}, Domain: hostname, Alias: "Sale",
		}))
		return added
	}
	owner, suspended, deleted := f.Tenant(0), f.Tenant(0), f.Tenant(0)
	paused, removed, blocked, locked := f.Link(owner, "paused"), f.Link(owner, "removed"), f.Link(owner, "banned"),
		f.Link(owner, "locked")
	givenUp := prove(owner, "old.acme.example")
	load := snapshot(t, f)

	must(f.Links.Deactivate(owner, paused.ID))
	must(f.Links.Delete(owner, removed.ID))
	must(f.Links.Update(owner, locked.ID, links.UpdateInput{Settings: links.Settings{Password: "open sesame"}}))
	moderate(func(tx *store.Tx) (publisher.Change, error) {
		done, err := f.Links.SetBlock(f.Platform, tx, []uuid.UUID{blocked.ID},
			links.Block{Reason: "phishing", Credit: "urlhaus"}, "")
		return done.Change, err
	})
	moderate(func(tx *store.Tx) (publisher.Change, error) {
		return f.Tenants.SetSuspended(f.Platform, tx, suspended.ID, true, "")
	})
	moderate(func(tx *store.Tx) (publisher.Change, error) { return f.Tenants.DeleteIn(deleted, tx) })
	require.NoError(t, f.Domains.Remove(owner, givenUp.ID))
	newcomer := f.Tenant(0)
	f.Link(owner, "")
	f.Link(newcomer, "Printed")
	must(f.Links.Delete(owner, f.Link(owner, "brief").ID))
	must(f.Domains.Update(newcomer, prove(newcomer, "new.acme.example").ID,
		domains.Edit{RootURL: new("https://shop.example/home")}))
	before := served(t, f)

	for _, epoch := range []int{2, 3} {
		load(f)
		require.ErrorIs(t, f.Prepare(t.Context()), backup.ErrUnfinished)
		report, err := recovery.Finish(t.Context(), f.App,
			recovery.Options{Statement: recovery.Statement{NothingHappened: true}})
		require.NoError(t, err)
		report.Journal.After = nil
		require.Equal(t, recovery.Report{
			Epoch: epoch, LostLinks: 4, ChangedLinks: 4, LostTenants: 1, ChangedTenants: 2, Hosts: 2,
		}, report)
		require.NoError(t, f.Prepare(t.Context()))
		require.Equal(t, before, served(t, f))
		verified, err := f.Publisher.Verify(t.Context())
		require.NoError(t, err)
		require.Equal(t, publisher.Report{Checked: len(before)}, verified)
		require.Equal(t, f.Count(`SELECT count(*) FROM links WHERE deleted_at IS NULL`),
			f.Count(`SELECT sum(live_links) FROM wallets`))
	}
	for _, alias := range []string{"printed", "brief"} {
		_, err := f.Links.Create(owner, links.CreateInput{
			Settings: links.Settings{URL: "https://stranger.example/"}, Alias: alias,
		})
		require.Equal(t, fault.AliasTaken, fault.CodeOf(err))
	}
}

func TestARecordOfANewerFormatStopsTheRestoreAndIsKept(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	name, newer := projection.LinkKey(apptest.Host, "later", false).
		RedisName(), "\x02\x00\x01\x00\x00\x00\x01 of a newer release"
	require.NoError(t, projection.Redis(f.Redis).Set(t.Context(), name, newer, 0).Err())
	_, err := recovery.Finish(t.Context(), f.App, recovery.Options{})
	require.ErrorIs(t, err, projection.ErrUnreadable)
	require.ErrorContains(t, err, name)
	require.Equal(t, newer, projection.Redis(f.Redis).Get(t.Context(), name).Val())
	require.EqualValues(t, 1, f.Count(`SELECT epoch FROM installation`))
}
