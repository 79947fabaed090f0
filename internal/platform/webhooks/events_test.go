package webhooks_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/moderation/abuse"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/apptest"
)

func TestEvents(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for name, test := range map[string]func(fixture){
		"a link's life": testLinkLife, "a change that is rolled back": testRollback, "expiry": testExpiry,
		"a wave": testWave,
		"clicks": testClicks, "domains": testDomains, "the wallet": testWallet,
	} {
		t.Run(name, func(t *testing.T) { test(f.in(t)) })
	}
}

func testLinkLife(f fixture) {
	t := f.t
	owner := f.Tenant(100)
	r, deletions, stranger := f.receiver(owner), f.receiver(owner, webhooks.LinkDeleted), f.receiver(f.Tenant(0))
	l := must(f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{
			URL: "https://shop.example/?a=1&b=2", Title: new(`"Été" <b>`), Tags: []string{"print"},
			Password: "open sesame",
		},
		Alias: "spring",
	}))(t)
	created := l.CreatedAt.UTC().Format(time.RFC3339Nano)
	require.JSONEq(t, `{
		"id": "`+ids.Link.Format(l.ID)+
		`", "shortKey": "spring", "shortUrl": "https://wp.example/spring", "longUrl": "https://shop.example/?a=1&b=2",
		"domain": "wp.example", "title": "\"Été\" <b>", "tags": ["print"], "state": "ACTIVE", "redirectStatus": 302,
			"archived": false, "hasPassword": true,
		"linkId": "`+ids.Link.Format(l.ID)+`", "externalId": null, "metadata": {}, "origin": "KEY",
		"clickCap": null, "startsAt": null, "expiresAt": null, "createdAt": "`+created+`", "updatedAt": "`+created+`"
	}`, r.expect("link.created").Raw)

	for range 2 { // The second time changes nothing.
		must(f.Links.Update(owner, l.ID, links.UpdateInput{
			Settings: links.Settings{URL: "https://shop.example/new"},
		}))(t)
		must(f.Links.Deactivate(owner, l.ID))(t)
	}
	data := r.expect("link.updated EDITED", "link.updated DEACTIVATED")
	require.Equal(t, "https://shop.example/new", data.Get("longUrl").Str)
	require.Equal(t, "DEACTIVATED", data.Get("state").Str)

	must(f.Links.Activate(owner, l.ID))(t)
	for range 2 {
		must(f.Abuse.Block(f.Platform, l.ShortURL, projection.Spam, "An analyst's private note"))(t)
	}
	data = r.expect("link.updated ACTIVATED", "link.blocked SPAM")
	require.Equal(t, "BLOCKED", data.Get("state").Str)
	require.NotContains(t, data.Raw, "private note")

	must(f.Abuse.Reinstate(f.Platform, l.ShortURL, ""))(t)
	must(f.Links.Delete(owner, l.ID))(t)
	must(f.Links.Undelete(owner, l.ID))(t)
	must(f.Links.CreateProbe(t.Context(), "https://shop.example/probe"))(t)
	r.expect("link.updated REINSTATED", "link.deleted", "link.updated UNDELETED")
	deletions.expect("link.deleted")
	stranger.expect()
}

func testRollback(f fixture) {
	t := f.t
	owner := f.Tenant(5)
	r := f.receiver(owner)
	input := links.CreateInput{Settings: links.Settings{URL: "https://shop.example"}, IdempotencyKey: "once"}
	l := must(f.Links.Create(owner, input))(t)
	must(f.Links.Create(owner, input))(t)
	r.expect("link.created")

	// The debit comes after the event, in the same batch.
	_, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: "https://shop.example"}})
	require.Equal(t, fault.InsufficientFunds, fault.CodeOf(err))
	changedOurMind := errors.New("changed our mind")
	require.ErrorIs(t, f.Store.InTx(owner, func(tx *store.Tx) error {
		require.Len(t,
			must(f.Links.SetBlock(owner, tx, []uuid.UUID{l.ID}, links.Block{Reason: "spam"}, ""))(t).Changed, 1)
		return changedOurMind
	}), changedOurMind)
	r.expect()
}

func testExpiry(f fixture) {
	t := f.t
	owner := f.Tenant(100)
	r := f.receiver(owner, webhooks.LinkExpired)
	expiring := func(limit *int64) links.Link {
		return must(f.Links.Create(owner, links.CreateInput{
			Settings: links.Settings{
				URL: "https://shop.example", ExpiresAt: new(f.Now().Add(time.Hour)), ClickCap: limit,
			},
		}))(t).Link
	}
	expire := func(l links.Link, in time.Duration) {
		must(f.Links.Update(owner, l.ID, links.UpdateInput{
			Settings: links.Settings{ExpiresAt: new(f.Now().Add(in))},
		}))(t)
	}
	after := func(wait time.Duration) {
		f.Advance(wait)
		var processes errgroup.Group
		for range 3 {
			processes.Go(func() error { return f.Links.AnnounceExpiries(t.Context()) })
		}
		require.NoError(t, processes.Wait())
	}

	l, deleted, unlimited, capped := expiring(nil), expiring(nil), expiring(nil), expiring(new(int64(2)))
	must(f.Links.Delete(owner, deleted.ID))(t)
	must(f.Links.Update(owner, unlimited.ID, links.UpdateInput{Sent: []string{"expiresAt"}}))(t)
	f.Visit(capped, 2)
	f.Visit(capped, 1)
	after(59 * time.Minute)
	require.Equal(t, capped.Code, r.expect("link.expired CLICK_CAP").Get("shortKey").Str)
	after(time.Minute)
	data := r.expect("link.expired TIME")
	require.Equal(t, l.Code, data.Get("shortKey").Str)
	require.Equal(t, "EXPIRED", data.Get("state").Str)

	expire(l, -day)
	after(time.Minute)
	r.expect()

	// An expiry that is lifted before anyone has looked still happened.
	expire(l, time.Minute)
	f.Advance(time.Minute)
	expire(l, day)
	after(time.Minute)
	r.expect("link.expired TIME")

	expire(l, -time.Minute)
	after(0)
	r.expect("link.expired TIME")
	after(2 * day)
	r.expect()
}

func testWave(f fixture) {
	t := f.t
	first, second := f.Tenant(100), f.Tenant(100)
	one, two := f.receiver(first, webhooks.LinkBlocked), f.receiver(second, webhooks.LinkBlocked)
	f.LinkTo(first, "https://wave.example/1")
	f.LinkTo(first, "https://wave.example/2")
	own := f.LinkTo(second, "https://wave.example/3")
	must(f.Abuse.BlockWave(f.Platform, abuse.WaveFilter{Destination: "wave.example"}, 3, projection.Spam, ""))(t)
	one.expect("link.blocked SPAM", "link.blocked SPAM")
	require.Equal(t, own.ShortURL, two.expect("link.blocked SPAM").Get("shortUrl").Str)
}

func testClicks(f fixture) {
	t := f.t
	owner := f.Tenant(1000)
	r := f.receiver(owner, webhooks.ClicksCounted)
	var visits []clicklog.Event
	want, got := map[string][2]int64{}, map[string][2]int64{}
	for i := range 105 {
		l := f.Link(owner, "")
		for range i%3 + 1 {
			visits = append(visits, clicklog.Event{
				At: f.Now(), TenantID: owner.ID, LinkID: l.ID, UserAgent: []byte(apptest.Browser),
			})
		}
		visits = append(visits, clicklog.Event{
			At: f.Now(), TenantID: owner.ID, LinkID: l.ID, UserAgent: []byte("curl/8.0"),
		})
		want[l.ShortURL] = [2]int64{2 * int64(i%3+1), 2}
	}
	for range 2 {
		f.Deliver(visits...)
		f.Visit(f.Link(f.Tenant(5), ""), 1)
		require.NoError(t, f.Clicks.Flush(t.Context()))
	}
	must(f.Clicks.Recount(t.Context()))(t)

	events := r.events()
	require.Len(t, events, 4)
	for _, event := range events {
		require.LessOrEqual(t, len(event.Get("data.links").Array()), 100)
		for _, l := range event.Get("data.links").Array() {
			sum := got[l.Get("shortUrl").Str]
			got[l.Get("shortUrl").Str] = [2]int64{sum[0] + l.Get("clicks").Int(), sum[1] + l.Get("botClicks").Int()}
		}
	}
	require.Equal(t, want, got)
}

func testDomains(f fixture) {
	t := f.t
	owner, rival := f.Tenant(100), f.Tenant(0)
	r := f.receiver(owner)
	domain := must(f.Domains.Add(owner, "go.brand.example", false))(t)
	proof := domain.Records[0]
	for _, value := range []string{proof.Value, proof.Value, "other", "other", proof.Value} {
		f.DNS.Set(proof.Name, "TXT", value)
		must(f.Domains.Verify(owner, domain.ID))(t)
	}
	require.JSONEq(t, fmt.Sprintf(`{"id": %q, "hostname": "go.brand.example"}`, ids.Domain.Format(domain.ID)),
		r.expect("domain.verified", "domain.failing", "domain.verified").Raw)

	l := must(f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: "https://shop.example"}, Domain: domain.Hostname,
	}))(t)
	require.Equal(t, l.ShortURL, r.expect("link.created").Get("shortUrl").Str)
	must(f.Links.Delete(owner, l.ID))(t)
	require.True(t, strings.HasPrefix(r.expect("link.deleted").Get("shortUrl").Str, "https://go.brand.example/"))

	claim := must(f.Domains.Add(rival, domain.Hostname, false))(t)
	f.DNS.Set(proof.Name, "TXT", claim.Records[0].Value)
	must(f.Domains.Verify(rival, claim.ID))(t)
	require.NoError(t, f.Domains.Remove(owner, domain.ID))
	r.expect("domain.lost", "domain.removed")
}

func testWallet(f fixture) {
	t := f.t
	owner := f.Tenant(10)
	r := f.receiver(owner)
	for range 2 {
		must(f.Wallets.Credit(f.Platform, wallet.Credit{
			TenantID: owner.ID, Amount: 90, Note: "Gift", IdempotencyKey: "gift",
		}))(t)
	}
	credit := r.expect("wallet.credited")
	require.JSONEq(t,
		`{"kind": "CREDIT", "amount": {"amount": 90, "currency": "GHS"}, "balance": {"amount": 100,
			"currency": "GHS"}}`,
		credit.Get("{kind,amount,balance}").Raw)

	must(f.Wallets.SetLowBalance(owner, 50))(t)
	must(f.Wallets.Reverse(f.Platform, owner.ID, ids.Transaction.Parse(credit.Get("transactionId").Str),
		"A mistake"))(t)
	require.EqualValues(t, -90, r.expect("wallet.debited").Get("amount.amount").Int())
	require.NoError(t, f.Wallets.WarnOfLowBalance(t.Context(), wallet.LowBalance{TenantID: owner.ID}))
	require.JSONEq(t, `[10, 50, 2]`,
		r.expect("wallet.low_balance").Get("[balance.amount,lowBalance.amount,linksLeft]").Raw)
}
