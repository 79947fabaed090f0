package webhooks_test

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/apptest"
)

func TestDelivery(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for name, test := range map[string]func(fixture){
		"retries for a day": testRetries, "a dead endpoint": testDead, "410": testGone, "being slowed": testSlowing,
		"a redirect": testRedirect, "sending by hand": testByHand, "a process that died": testAbandonedLease,
	} {
		t.Run(name, func(t *testing.T) { test(f.in(t)) })
	}
}

// retry moves the clock to the next attempt of the endpoint's one pending delivery, and reports whether there is one.
func (r *receiver) retry() bool {
	r.f.t.Helper()
	pending := r.log(webhooks.Pending)
	if len(pending) == 0 {
		return false
	}
	r.f.Advance(pending[0].DueAt.Sub(r.f.Now()) - time.Second)
	r.f.sendDue()
	require.Equal(r.f.t, pending, r.log(webhooks.Pending), "it is not due yet")
	r.f.Advance(time.Second)
	r.f.sendDue()
	return true
}

func testRetries(f fixture) {
	t := f.t
	r := f.receiver(f.Tenant(5))
	f.Link(r.owner, "")
	r.answers(status(http.StatusInternalServerError))
	f.sendDue()
	var attempts []request
	for more := true; more; more = r.retry() {
		attempts = append(attempts, r.take()...)
		// The endpoint is alive, and refuses only this event.
		r.answers(status(http.StatusOK))
		r.queue(1)
		f.sendDue()
		require.Len(t, r.take(), 1)
		r.answers(status(http.StatusInternalServerError))
	}
	require.Len(t, attempts, 10)
	failed := r.log(webhooks.Failed)
	require.Len(t, failed, 1)
	for _, attempt := range attempts {
		require.NoError(t, attempt.verify(r.secret))
		require.Equal(t, ids.Delivery.Format(failed[0].ID), attempt.header.Get("Webhook-Id"))
		require.Equal(t, failed[0].Payload, string(attempt.body))
	}
	last := time.Unix(must(strconv.ParseInt(attempts[9].header.Get("Webhook-Timestamp"), 10, 64))(t), 0)
	require.WithinRange(t, last, failed[0].CreatedAt.Add(day), failed[0].CreatedAt.Add(28*time.Hour))
	require.Nil(t, r.now().DisabledFor)
}

func disablingMails(f fixture, to apptest.Person) (count int) {
	for _, message := range f.Mails(to.Email) {
		if strings.Contains(message.Subject, "webhook") {
			require.NotContains(f.t, message.Subject+strings.Join(message.Paragraphs, ""), "hidden")
			count++
		}
	}
	return count
}

func testDead(f fixture) {
	t := f.t
	owner := f.SignUp()
	admin, member := f.Invite(owner, access.Admin), f.Invite(owner, access.Member)
	r := f.receiver(owner)
	r.answers(status(http.StatusBadGateway))
	r.queue(1)
	f.sendDue()
	began := *r.now().FailingSince
	for r.now().DisabledFor == nil {
		require.Less(t, f.Now().Sub(began), day)
		require.True(t, r.retry())
	}
	require.GreaterOrEqual(t, f.Now().Sub(began), day)
	require.Equal(t, webhooks.Failing, *r.now().DisabledFor)
	require.Equal(t, []int{1, 1, 0},
		[]int{disablingMails(f, owner), disablingMails(f, admin), disablingMails(f, member)})
	require.Contains(t, f.Mails(owner.Email)[0].Path, ids.Webhook.Format(r.ID))
}

func testGone(f fixture) {
	t := f.t
	owner := f.SignUp()
	r := f.receiver(owner, webhooks.DomainRemoved)
	r.answers(status(http.StatusGone))
	r.queue(50)
	f.sendDue()
	require.Equal(t, webhooks.Gone, *r.now().DisabledFor)
	require.LessOrEqual(t, len(r.take()), webhooks.RequestsAtOnce)
	require.Equal(t, 1, disablingMails(f, owner))

	require.NoError(t, f.Domains.Remove(owner, must(f.Domains.Add(owner, "missed.example", false))(t).ID))
	f.Advance(time.Minute)
	r.expect()

	r.answers(status(http.StatusOK))
	require.Nil(t, must(f.Webhooks.Update(owner, r.ID, webhooks.Input{Enabled: new(true)}))(t).FailingSince)
	require.Len(t, r.events(), 51, "what was waiting is sent, and so is what happened meanwhile")
}

func testSlowing(f fixture) {
	t := f.t
	owner := f.Tenant(0)
	for _, c := range []struct {
		answer func() http.HandlerFunc
		pause  time.Duration
	}{
		{func() http.HandlerFunc { return status(http.StatusTooManyRequests, "Retry-After", "120") }, 2 * time.Minute},
		{func() http.HandlerFunc { return status(http.StatusTooManyRequests) }, 30 * time.Second},
		{func() http.HandlerFunc { return status(http.StatusTooManyRequests, "Retry-After", "99999999") }, time.Hour},
		{func() http.HandlerFunc {
			return status(http.StatusServiceUnavailable, "Retry-After",
				f.Now().Add(5*time.Minute).UTC().Format(http.TimeFormat))
		}, 5 * time.Minute},
		{func() http.HandlerFunc { return status(http.StatusInternalServerError) }, 10 * time.Second},
	} {
		r := f.receiver(owner)
		r.answers(c.answer())
		r.queue(30)
		f.sendDue()
		require.Less(t, len(r.take()), 30)
		r.answers(status(http.StatusOK))
		f.Advance(c.pause - 2*time.Second)
		r.expect()
		f.Advance(3 * time.Second)
		require.Len(t, r.events(), 30)
	}
}

func testRedirect(f fixture) {
	t := f.t
	r, elsewhere := f.receiver(f.Tenant(0)), f.receiver(f.Tenant(0))
	r.answers(status(http.StatusTemporaryRedirect, "Location", elsewhere.URL))
	r.queue(1)
	f.sendDue()
	require.Zero(t, elsewhere.count())
	require.Equal(t, http.StatusTemporaryRedirect, *r.log(webhooks.Pending)[0].ResponseStatus)
}

func testByHand(f fixture) {
	t := f.t
	r := f.receiver(f.Tenant(5))
	r.answers(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusGone)
		_, _ = io.WriteString(w, "no\x00\xff"+strings.Repeat("x", 1<<20))
	})
	sent := must(f.Webhooks.SendTest(r.owner, r.ID))(t)
	require.Equal(t, webhooks.Failed, sent.Status)
	require.Equal(t, "no\ufffd\ufffd"+strings.Repeat("x", 2044), *sent.ResponseBody)
	require.Equal(t, ids.Webhook.Format(r.ID), r.expect("webhook.test").Get("webhookId").Str)
	require.Equal(t, r.DisabledFor, r.now().DisabledFor, "a test does not count against the endpoint")

	r.answers(status(http.StatusInternalServerError))
	f.Link(r.owner, "")
	f.sendDue()
	pending := r.log(webhooks.Pending)[0]
	require.Equal(t, pending.DueAt, must(f.Webhooks.Resend(r.owner, pending.ID))(t).DueAt)
	r.answers(status(http.StatusOK))
	resent := must(f.Webhooks.Resend(r.owner, pending.ID))(t)
	require.Equal(t, webhooks.Delivered, resent.Status)
	require.Equal(t, 3, resent.Attempts)
	require.Nil(t, r.now().FailingSince)
	for _, attempt := range r.take() {
		require.Equal(t, ids.Delivery.Format(pending.ID), attempt.header.Get("Webhook-Id"))
	}
	f.Advance(day)
	r.expect()
}

func testAbandonedLease(f fixture) {
	t := f.t
	r := f.receiver(f.Tenant(0))
	r.queue(1)
	lease := func(left time.Duration) {
		must(f.Store.Unscoped.Exec(t.Context(), `
			UPDATE webhook_endpoints SET leased_until = now() + $2 WHERE id = $1`, r.ID, left))(t)
	}
	lease(time.Hour)
	r.expect()
	lease(-time.Second)
	require.Len(t, r.events(), 1)
}

func TestSlowEndpointsDelayNobodyElse(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(1000)
	prompt := f.receiver(owner, webhooks.LinkCreated)
	var slow []*receiver
	for i := range 40 {
		of, backlog := owner, 20_000
		if i > 0 {
			of, backlog = f.Tenant(0), 20
		}
		r := f.receiver(of, webhooks.LinkCreated)
		r.answers(func(_ http.ResponseWriter, got *http.Request) { <-got.Context().Done() })
		r.queue(backlog)
		slow = append(slow, r)
	}

	ctx, stop := context.WithCancel(t.Context())
	var processes sync.WaitGroup
	defer processes.Wait()
	defer stop()
	for range 2 {
		options := f.Webhooks.Options
		// This client never gives up, so whatever waited for a slow endpoint would wait for ever.
		options.Metrics, options.Outbound = prometheus.NewRegistry(), &http.Client{}
		processes.Go(func() { webhooks.New(options).Dispatch(ctx) })
	}
	for _, r := range slow {
		require.Eventually(t, func() bool {
			return r.count() >= webhooks.RequestsAtOnce
		}, time.Minute, 10*time.Millisecond)
	}

	for range 20 {
		f.Link(owner, "")
	}
	require.Eventually(t, func() bool {
		return len(prompt.log(webhooks.Delivered)) == 20
	}, time.Minute, 20*time.Millisecond)
	stop()
	processes.Wait()

	for _, r := range slow {
		require.Equal(t, webhooks.RequestsAtOnce, r.count(),
			"none of its first requests had ended, and the two processes made no more")
	}
	require.EqualValues(t, 20, f.Count(`SELECT sum(attempts) FROM webhook_deliveries`),
		"a request that stopping cut short is no attempt")
	received := prompt.take()
	require.Len(t, received, 20)
	verifier := must(standardwebhooks.NewWebhook(prompt.secret))(t)
	for _, got := range received {
		require.NoError(t, verifier.Verify(got.body, got.header))
		require.Error(t, verifier.Verify(append(got.body, ' '), got.header))
		require.Equal(t, "application/json", got.header.Get("Content-Type"))
	}
}

func TestLoopbackIsNotReachedUnlessAllowed(t *testing.T) {
	t.Parallel()
	f := fixture{apptest.New(t), t}
	r := f.receiver(f.Tenant(5))
	f.Link(r.owner, "")
	f.sendDue()
	must(f.Webhooks.SendTest(r.owner, r.ID))(t)
	f.DNS.Set("hooks.example", "A", "127.0.0.1")
	must(f.Webhooks.Update(r.owner, r.ID, webhooks.Input{
		URL: new(strings.Replace(r.URL, "127.0.0.1", "hooks.example", 1)),
	}))(t)
	must(f.Webhooks.SendTest(r.owner, r.ID))(t)

	require.Zero(t, r.count())
	require.Len(t, r.log(""), 3)
	for _, delivery := range r.log("") {
		require.Contains(t, *delivery.Problem, "not a public one")
	}
}
