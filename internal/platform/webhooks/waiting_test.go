package webhooks_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

func (r *receiver) update(in webhooks.Input) webhooks.Endpoint {
	r.f.t.Helper()
	return must(r.f.Webhooks.Update(r.owner, r.ID, in))(r.f.t)
}

func TestADisabledEndpointKeepsItsEventsWithinBounds(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(100)
	r := f.receiver(owner, webhooks.LinkCreated, webhooks.LinkDeleted)
	r.update(webhooks.Input{Enabled: new(false)})
	f.Link(owner, "too-old")
	f.Advance(8 * day)
	f.Link(owner, "too-many")
	must(f.Links.Delete(owner, f.Link(owner, "kept").ID))(t)
	f.Webhooks.SetBounds(2, 100)
	require.NoError(t, f.Webhooks.Purge(t.Context()))
	r.expect()
	require.Equal(t, []int{2, 2}, []int{*r.now().Waiting, r.now().Dropped})

	enabled := r.update(webhooks.Input{Enabled: new(true)})
	require.Nil(t, enabled.Waiting)
	require.Zero(t, enabled.Dropped)
	require.Equal(t, "kept", r.expect("link.created", "link.deleted").Get("shortKey").Str)
}

func TestEnablingCanSkipWhatWaits(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(100)
	r := f.receiver(owner, webhooks.LinkCreated)
	_, err := f.Webhooks.Update(owner, r.ID, webhooks.Input{SkipWaiting: true})
	require.Equal(t, fault.InvalidInput, fault.CodeOf(err))

	r.update(webhooks.Input{Enabled: new(false)})
	r.queue(10_001)
	require.Equal(t, 10_000, *r.now().Waiting)
	r.update(webhooks.Input{Enabled: new(true), SkipWaiting: true})
	f.Link(owner, "after")
	require.Equal(t, 1, *r.update(webhooks.Input{Enabled: new(false)}).Waiting)
	r.update(webhooks.Input{Enabled: new(true)})
	for len(r.log(webhooks.Pending)) > 0 {
		f.sendDue()
	}
	require.Equal(t, "after", r.expect("link.created").Get("shortKey").Str)
	require.Contains(t, *r.log(webhooks.Failed)[0].Problem, "skipped")
}

func TestARestoredCopySendsNothingUntilItMay(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(100)
	held, free := f.receiver(owner, webhooks.LinkCreated), f.receiver(owner, webhooks.LinkCreated)
	refusesByHand := func(r *receiver, why string) {
		_, err := f.Webhooks.SendTest(owner, r.ID)
		require.ErrorContains(t, err, why)
		_, err = f.Webhooks.Resend(owner, r.log("")[0].ID)
		require.ErrorContains(t, err, why)
		r.expect()
		require.True(t, r.now().Held)
		log := r.log("")
		require.Equal(t, []any{1, webhooks.Pending, 0}, []any{len(log), log[0].Status, log[0].Attempts})
	}
	f.Count(`UPDATE installation SET live = false RETURNING 1`)
	f.Count(`INSERT INTO held_credentials VALUES ($1, 'webhook', $2) RETURNING 1`, held.ID, owner.ID)
	f.Link(owner, "")
	f.Advance(2 * day)
	refusesByHand(free, "declares it the live one")

	f.Count(`UPDATE installation SET live = true RETURNING 1`)
	free.expect("link.created")
	refusesByHand(held, "until it is confirmed")

	f.Count(`DELETE FROM held_credentials RETURNING 1`)
	held.expect("link.created")
	require.False(t, held.now().Held)
}

func TestAnEventThatIsFoundAgainKeepsItsID(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(0)
	r, other := f.receiver(owner), f.receiver(owner)
	emit := func(kind webhooks.Type, key string) string {
		require.NoError(t, f.Store.InTx(owner, func(tx *store.Tx) error {
			return webhooks.Emit(owner, tx, owner.ID, f.Now(), webhooks.Event{Type: kind, Key: key})
		}))
		return r.log("")[0].ID.String()
	}
	first := emit(webhooks.LinkExpired, "a")
	require.NotEqual(t, first, other.log("")[0].ID.String())
	require.Equal(t, first, emit(webhooks.LinkExpired, "a"), "one that is still in the log is not queued again")
	f.Count(`WITH restored AS (DELETE FROM webhook_deliveries) SELECT 1`)
	f.Advance(time.Hour)
	require.Equal(t, first, emit(webhooks.LinkExpired, "a"))

	emit(webhooks.LinkExpired, "b")
	emit(webhooks.LinkBlocked, "a")
	emit(webhooks.LinkExpired, "")
	emit(webhooks.LinkExpired, "")
	require.Len(t, r.log(""), 5)

	must(f.Wallets.Credit(f.Platform, wallet.Credit{
		TenantID: owner.ID, Amount: 5, Note: "Gift", IdempotencyKey: "gift",
	}))(t)
	require.Equal(t, r.log("")[0].ID.String(), emit(webhooks.WalletCredited, "credit gift"))
}
