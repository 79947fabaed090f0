package recovery_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/cmd/waypost/recovery"
	"waypost/internal/backups/backup"
	"waypost/internal/backups/journal"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/domains"
	"waypost/internal/edge/projection"
	"waypost/internal/identity/apikeys"
	"waypost/internal/links"
	"waypost/internal/platform/store"
	"waypost/internal/testkit/apptest"
)

// installation keeps its journal in a folder of its own, and has a Redis of its own.
type installation struct {
	*apptest.Fixture
	t     *testing.T
	place string
}

func newInstallation(t *testing.T) installation {
	t.Helper()
	place := filepath.Join(t.TempDir(), "backups")
	in := installation{apptest.New(t, "BACKUP_URL="+place), t, place}
	in.flush()
	return in
}

func (in installation) flush() {
	in.t.Helper()
	writer, err := in.Journal.NewWriter(journal.Mark{})
	require.NoError(in.t, err)
	require.NoError(in.t, writer.Flush(in.t.Context()))
}

func (in installation) must(_ any, err error) {
	in.t.Helper()
	require.NoError(in.t, err)
}

func (in installation) finish(s recovery.Statement) recovery.Report {
	in.t.Helper()
	report, err := recovery.Finish(in.t.Context(), in.App, recovery.Options{Statement: s})
	require.NoError(in.t, err)
	require.NoError(in.t, in.Prepare(in.t.Context()))
	return report
}

func (in installation) declare(s recovery.Statement) recovery.Report {
	in.t.Helper()
	report, err := recovery.Declare(in.t.Context(), in.App, s, "")
	require.NoError(in.t, err)
	return report
}

func (in installation) newKey(owner apptest.Person) (uuid.UUID, string) {
	in.t.Helper()
	row, secret, err := in.Keys.Create(owner, apikeys.Input{Name: "Key", Scopes: []access.Scope{access.LinksRead}})
	require.NoError(in.t, err)
	return row.ID, secret
}

func (in installation) keyWorks(secret string) bool {
	_, err := in.Keys.Authenticate(in.t.Context(), secret)
	return err == nil
}

func (in installation) isLive() bool { return in.Count(`SELECT live::integer FROM installation`) == 1 }

// whatMatters is every row that a restore must bring back as it was.
func (in installation) whatMatters() (all []string) {
	in.t.Helper()
	for _, table := range []string{
		"tenants", "wallets", "users", "memberships", "sessions", "mail_tokens", "invitations", "domains", "hosts",
		"links", "reservations", "api_keys", "ledger_transactions", "ledger_entries", "evidence",
		"idempotency_keys",
	} {
		rows, err := store.Rows[struct{ Row string }](in.t.Context(), in.Store.Unscoped, fmt.Sprintf(`
			SELECT '%s ' || (to_jsonb(t) - '{last_used_at,checked_at,findings}'::text[])::text FROM %[1]s t
			ORDER BY 1`, table))
		require.NoError(in.t, err)
		for _, row := range rows {
			all = append(all, row.Row)
		}
	}
	return all
}

func TestTheJournalAloneBringsBackWhatMatters(t *testing.T) {
	t.Parallel()
	in, random := newInstallation(t), rand.New(rand.NewPCG(15, 9))
	owner, leaver := in.SignUp(), in.SignUp()
	credit := func(tenant uuid.UUID) {
		in.must(in.Wallets.Credit(in.Platform, wallet.Credit{
			TenantID: tenant, Amount: 500, Note: "Credit", IdempotencyKey: uuid.NewString(),
		}))
	}
	credit(owner.TenantID)
	credit(leaver.TenantID)
	in.Link(leaver, "leaving")
	keyID, key := in.newKey(owner)
	in.Invite(owner, access.Member)
	members, err := in.Members.List(owner)
	require.NoError(t, err)
	made := []links.Link{in.Link(owner, "first")}
	prove := func(hostname string) uuid.UUID {
		added, err := in.Domains.Add(owner, hostname, false)
		require.NoError(t, err)
		in.DNS.Set(added.Records[0].Name, "TXT", added.Records[0].Value)
		in.must(in.Domains.Verify(owner, added.ID))
		in.must(in.Domains.Update(owner, added.ID, domains.Edit{IsDefault: new(true)}))
		return added.ID
	}
	first := prove("one.acme.example")
	load := snapshot(t, in.Fixture)

	prove("two.acme.example")
	in.flush()
	in.must(in.Domains.Update(owner, first, domains.Edit{IsDefault: new(true)}))
	for i := range 40 {
		switch link := made[random.IntN(len(made))]; random.IntN(6) {
		case 0:
			_, _ = in.Links.Deactivate(owner, link.ID) // It may have been deleted or blocked.
		case 1:
			_, _ = in.Links.Update(owner, link.ID,
				links.UpdateInput{Settings: links.Settings{URL: fmt.Sprint("https://shop.example/edit/", i)}})
		case 2:
			require.NoError(t, in.Store.InTx(t.Context(), func(tx *store.Tx) error {
				_, err := in.Links.SetBlock(in.Platform, tx, []uuid.UUID{link.ID}, links.Block{Reason: "phishing"}, "")
				return err
			}))
		case 3:
			in.flush()
		default:
			made = append(made, in.Link(owner, fmt.Sprint("Poster", i)))
		}
	}
	newcomer := in.Tenant(100)
	in.must(in.Links.Create(newcomer, links.CreateInput{
		Settings: links.Settings{URL: "https://shop.example/"}, Alias: "Poster", IdempotencyKey: "k",
	}))
	require.NoError(t, in.Keys.Revoke(owner, keyID))
	require.NoError(t, in.Members.Remove(owner, members[1].ID))
	require.NoError(t, in.Accounts.ChangePassword(owner, apptest.Password, "a password chosen since"))
	require.NoError(t, in.Accounts.Delete(leaver, apptest.Password))
	require.NoError(t, in.Links.Erase(t.Context(), leaver.TenantID))
	in.flush()

	restored := newInstallation(t)
	load(restored.Fixture)
	report := restored.finish(recovery.Statement{})
	require.Empty(t, report.Doubts)
	require.Empty(t, report.Journal.Conflicts)
	// The original's count of a deleted workspace's links is never used again.
	in.must(in.Store.Unscoped.Exec(t.Context(), `
		UPDATE wallets SET live_links = 0 WHERE tenant_id = $1`, leaver.TenantID))
	require.Equal(t, in.whatMatters(), restored.whatMatters())
	require.NoError(t, restored.Wallets.Prove(t.Context()))
	require.False(t, restored.keyWorks(key))
	require.True(t, restored.keyWorks(newcomer.Key))
	require.False(t, restored.isLive())
	_, err = restored.Links.Create(restored.Tenant(100),
		links.CreateInput{Settings: links.Settings{URL: "https://stranger.example/"}, Alias: "poster"})
	require.Equal(t, fault.AliasTaken, fault.CodeOf(err))
	const indexed = `SELECT count(*) FROM destinations`
	require.Equal(t, in.Count(indexed), restored.Count(indexed), "what comes back is screened again")
	require.NoError(t, in.Publisher.Rebuild(t.Context(), func(int) {}))
	for key, record := range served(t, in.Fixture) {
		require.Equal(t, record, served(t, restored.Fixture)[key], key)
	}
}

func TestWithoutItsWholeJournalARestoreFailsClosed(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	owner := in.SignUp()
	member := in.Invite(owner, access.Admin)
	revokedID, revoked := in.newKey(owner)
	keptID, kept := in.newKey(owner)
	in.flush()
	load := snapshot(t, in.Fixture)
	require.NoError(t, in.Keys.Revoke(owner, revokedID))
	in.flush()
	in.Tenant(0)
	in.flush()
	entries, err := filepath.Glob(filepath.Join(in.place, "journal/*/*/*"))
	require.NoError(t, err)
	revocation, aside := entries[len(entries)-2], filepath.Join(t.TempDir(), "aside")

	restored := newInstallation(t)
	for _, lost := range []string{in.place, revocation} {
		require.NoError(t, os.Rename(lost, aside))
		load(restored.Fixture)
		require.Len(t, restored.finish(recovery.Statement{}).Doubts, 1)
		require.False(t, restored.keyWorks(revoked) || restored.keyWorks(kept))
		_, err = restored.Sessions.Refresh(t.Context(), owner.RefreshToken)
		require.Error(t, err)
		_, err = restored.Accounts.SignIn(t.Context(), owner.Email, apptest.Password)
		require.ErrorContains(t, err, "Reset it by mail")
		require.NoError(t, os.Rename(aside, lost))
	}

	signInByMail := func(email string) apptest.Person {
		require.NoError(t, restored.Accounts.RequestReset(t.Context(), email))
		require.NoError(t,
			restored.Accounts.ResetPassword(t.Context(), restored.MailedToken(email), "a password chosen since"))
		entry, err := restored.Accounts.SignIn(t.Context(), email, "a password chosen since")
		require.NoError(t, err)
		return restored.Again(apptest.Person{Grant: entry.Grant}, &owner.TenantID)
	}
	member, owner = signInByMail(member.Email), signInByMail(owner.Email)
	require.Empty(t, member.Scopes, "they may have been removed")
	require.Equal(t, fault.Forbidden, fault.CodeOf(restored.Holds.Confirm(member, []uuid.UUID{keptID})))
	require.Equal(t, fault.NotFound, fault.CodeOf(restored.Holds.Confirm(restored.SignUp(), []uuid.UUID{keptID})))
	held, err := restored.Holds.List(owner)
	require.NoError(t, err)
	require.Len(t, held, 3)
	require.NoError(t, restored.Holds.Confirm(owner, []uuid.UUID{keptID}))
	require.True(t, restored.keyWorks(kept))
	require.False(t, restored.keyWorks(revoked))

	// The journal turns up after all, and undoes nothing that was done meanwhile.
	restored.flush()
	require.Empty(t, restored.declare(recovery.Statement{Live: true}).Doubts)
	require.Zero(t, restored.Count(`SELECT count(*) FROM held_credentials`))
	require.False(t, restored.keyWorks(revoked))
}

func TestAnOperatorMayStateThatNothingHappened(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.SignUp()
	in := installation{Fixture: f, t: t}
	_, key := in.newKey(owner)
	snapshot(t, f)(f)
	require.NotEmpty(t, in.finish(recovery.Statement{Live: true}).Doubts)
	require.Equal(t, "Please confirm your account", f.Mails(owner.Email)[0].Subject)
	require.False(t, in.keyWorks(key))
	require.Empty(t, in.declare(recovery.Statement{NothingHappened: true}).Doubts)
	require.True(t, in.keyWorks(key))
	in.must(f.Accounts.SignIn(t.Context(), owner.Email, apptest.Password))
}

func TestOnlyTheLiveCopyContinuesAJournal(t *testing.T) {
	t.Parallel()
	original, trial, successor := newInstallation(t), newInstallation(t), newInstallation(t)
	tenant := original.Tenant(1000)
	link := original.Link(tenant, "poster")
	load := snapshot(t, original.Fixture)
	original.flush()
	for _, in := range []installation{trial, successor} {
		load(in.Fixture)
		in.finish(recovery.Statement{})
	}
	trial.must(trial.Links.Delete(tenant, link.ID))
	trial.flush()
	original.Link(tenant, "meanwhile")
	original.must(original.Links.Update(tenant, link.ID, links.UpdateInput{
		Settings: links.Settings{Title: new("Earlier")},
	}))
	original.flush()
	successor.must(successor.Links.Deactivate(tenant, link.ID))
	successor.flush()

	require.Len(t, successor.declare(recovery.Statement{Live: true}).Journal.Conflicts,
		1, "the later change of the link stands")
	successor.Link(tenant, "afterwards")
	successor.flush()
	original.flush()
	require.True(t, successor.isLive())
	require.False(t, original.isLive())

	load(trial.Fixture)
	require.NoError(t, projection.Redis(trial.Redis).FlushAll(t.Context()).Err())
	require.Empty(t, trial.finish(recovery.Statement{}).Doubts)
	require.Equal(t, successor.whatMatters(), trial.whatMatters())
	require.EqualValues(t, 3, trial.Count(`SELECT count(*) FROM links WHERE deleted_at IS NULL`))
	require.EqualValues(t, 1, trial.Count(`SELECT count(*) FROM links WHERE deactivated`))
}

func TestADatabaseThatWentBackIsNoticedUnasked(t *testing.T) {
	t.Parallel()
	for _, whoKnows := range []string{"the journal", "Redis", "the process"} {
		t.Run(whoKnows, func(t *testing.T) {
			t.Parallel()
			in := newInstallation(t)
			owner := in.SignUp()
			id, key := in.newKey(owner)
			in.flush()
			load := snapshot(t, in.Fixture)
			require.NoError(t, in.Keys.Revoke(owner, id))
			writer, err := recovery.Resume(t.Context(), in.App, journal.Mark{})
			require.NoError(t, err)
			require.EqualValues(t, 1, in.Count(`SELECT epoch FROM installation`))

			load(in.Fixture)
			require.NoError(t, backup.MarkFinished(t.Context(), in.Store)) // as if from a disk's snapshot
			var seen journal.Mark
			if whoKnows != "Redis" {
				require.NoError(t, projection.Redis(in.Redis).FlushAll(t.Context()).Err())
			}
			if whoKnows != "the journal" {
				require.NoError(t, os.RemoveAll(in.place))
			}
			if whoKnows == "the process" {
				in.Store.Guard(writer.Vet)
				in.Store.Unscoped.Reset()
				_, err := in.Keys.Authenticate(t.Context(), key)
				require.True(t, store.Unreachable(err), "no request is served from it meanwhile: %v", err)
				require.ErrorIs(t, writer.Flush(t.Context()), journal.ErrBehind)
				in.Store.Guard(func(context.Context, store.DB) error { return nil })
				seen = writer.Seen()
			}
			in.must(recovery.Resume(t.Context(), in.App, seen))
			require.False(t, in.keyWorks(key))
			require.Equal(t, whoKnows == "the process", in.isLive())
			require.Equal(t, whoKnows == "the journal", in.Count(`SELECT count(*) FROM held_credentials`) == 0)
		})
	}
}

func TestAnOutageOfThePlaceOnlyDelaysTheJournal(t *testing.T) {
	t.Parallel()
	in := newInstallation(t)
	tenant := in.Tenant(1000)
	load := snapshot(t, in.Fixture)
	writer, err := recovery.Resume(t.Context(), in.App, journal.Mark{})
	require.NoError(t, err)
	require.NoError(t, os.Rename(in.place, in.place+" unmounted"))
	for range 3 {
		in.Link(tenant, "")
		require.ErrorContains(t, writer.Flush(t.Context()), "is missing")
	}
	in.must(in.Store.Unscoped.Exec(t.Context(), `UPDATE journal SET unsent_since = unsent_since - interval '1 minute'`))
	status, err := in.Holds.Status(in.Platform)
	require.NoError(t, err)
	require.Len(t, status.Alarms(), 1)

	require.NoError(t, os.Rename(in.place+" unmounted", in.place))
	require.NoError(t, writer.Flush(t.Context()))
	status, err = in.Holds.Status(in.Platform)
	require.NoError(t, err)
	require.Zero(t, status.JournalLag)

	// It then moves, and its earlier backups follow it.
	in.Journal.Vault.URL = t.TempDir()
	in.Link(tenant, "")
	in.flush()
	restored := newInstallation(t)
	load(restored.Fixture)
	require.Empty(t, restored.finish(recovery.Statement{}).Doubts)
	require.Equal(t, in.whatMatters(), restored.whatMatters())

	in.Journal.Vault.URL = ""
	_, err = recovery.Resume(t.Context(), in.App, journal.Mark{})
	require.ErrorIs(t, err, journal.ErrNoPlace)
}
