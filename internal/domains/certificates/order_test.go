package certificates_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mholt/acmez/v3/acme"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/internal/domains/certificates"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/pebbletest"
)

func problem(status int, kind, detail, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/problem+json")
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(acme.Problem{Type: kind, Detail: detail})
	}
}

func TestRenewalFollowsTheAuthoritysAdvice(t *testing.T) {
	t.Parallel()
	f := newManaged(t)
	require.Equal(t, certificates.None, f.status(host).State)
	f.want(host, false)
	require.Equal(t, certificates.Pending, f.status(host).State)
	start := f.Now().Add(40 * day)
	f.ca.Advise(start, start.Add(day))
	issued := f.issue()
	first := f.trusted()
	require.WithinRange(t, *issued.RenewAt, start, start.Add(day))
	require.WithinDuration(t, first.NotAfter, *issued.ExpiresAt, 0)
	require.Contains(t, issued.Issuer, "Pebble")
	require.Zero(t, f.Count(`SELECT count(challenge_token) FROM hosts`))

	f.Advance(7 * time.Hour)
	f.want(host, false)
	require.Equal(t, issued, f.work(host), "the same advice moves nothing")

	f.Advance(7 * time.Hour)
	f.ca.Advise(f.Now().Add(-2*time.Hour), f.Now().Add(-time.Hour))
	require.Equal(t, certificates.Renewing, f.work(host).State)

	var payload atomic.Value
	f.ca.Handle(pebbletest.NewOrder, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var signed struct{ Payload string }
		assert.NoError(t, json.Unmarshal(body, &signed))
		decoded, _ := base64.RawURLEncoding.DecodeString(signed.Payload)
		payload.Store(string(decoded))
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		f.ca.Pebble.ServeHTTP(w, r)
	})
	require.Equal(t, certificates.Active, f.work(host).State)
	require.NotEqual(t, first.PublicKey, f.trusted().PublicKey)
	replaced, err := acme.ARIUniqueIdentifier(first)
	require.NoError(t, err)
	require.Contains(t, payload.Load(), `"replaces":"`+replaced+`"`)

	f.work(host)
	require.Equal(t, 2, f.ca.Requests(pebbletest.NewOrder), "advice that is always in the past starts no loop")
	require.Equal(t, 1, f.ca.Requests(pebbletest.NewAccount))
}

func TestTheOldCertificateServesThroughAnOutage(t *testing.T) {
	t.Parallel()
	f := newManaged(t)
	operator := f.Staff("operator")
	f.ca.Advise(f.Now().Add(60*day), f.Now().Add(61*day))
	issued := f.issue()
	first := f.trusted()

	f.ca.Handle(pebbletest.Anything, pebbletest.HangUp)
	f.advanceTo(*issued.RenewAt)
	failed := f.work(host)
	require.Equal(t, certificates.Renewing, failed.State)
	require.NotEmpty(t, failed.Problem)
	require.Empty(t, f.alarms(operator), "one failure is not yet an alarm")

	f.Advance(day)
	require.Equal(t, certificates.Overdue, f.status(host).State)
	require.Equal(t, first, f.trusted())
	require.Len(t, f.alarms(operator), 1)
	require.Empty(t, f.alarms(f.owner), "the tenant can do nothing about a managed certificate")

	f.ca.Handle(pebbletest.Anything, nil)
	renewed := f.work(host)
	require.Equal(t, certificates.Active, renewed.State)
	require.Empty(t, renewed.Problem)
	require.NotEqual(t, first.SerialNumber, f.trusted().SerialNumber)
}

func TestRetryAfterIsObeyed(t *testing.T) {
	t.Parallel()
	const other = "go.other.example"
	for name, c := range map[string]struct {
		status      int
		detail      string
		holdsOthers bool
	}{
		"a limit on the name":    {http.StatusTooManyRequests, "too many certificates (50) already issued", false},
		"a limit on the account": {http.StatusTooManyRequests, "too many new orders (300) from this account", true},
		"an overload":            {http.StatusServiceUnavailable, "busy", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newManaged(t)
			f.prove(other)
			f.ca.Handle(pebbletest.NewOrder, problem(c.status, acme.ProblemTypeRateLimited, c.detail, "7200"))
			f.want(host, false)
			require.Contains(t, f.work(host).Problem, "asked us to wait")

			f.Advance(119 * time.Minute)
			f.want(host, false)
			f.work(host)
			require.Equal(t, 1, f.ca.Requests(pebbletest.NewOrder))
			f.want(other, false)
			require.Equal(t, c.holdsOthers, f.work(other).Problem == "")

			f.ca.Handle(pebbletest.NewOrder, nil)
			f.Advance(time.Minute)
			require.Equal(t, certificates.Active, f.work(host).State)
		})
	}
}

func TestAFailedValidationIsExplainedAndBacksOff(t *testing.T) {
	t.Parallel()
	f := newManaged(t)
	f.dns.Set(host, "A")
	f.want(host, false)
	failed := f.work(host)
	require.Equal(t, certificates.Pending, failed.State)
	require.Contains(t, failed.Problem, "refused")
	require.Contains(t, failed.Problem, host)

	f.dns.Set(host, "A", "127.0.0.1")
	f.want(host, false)
	require.Equal(t, failed, f.work(host), "checking again and again spends no more validations")
	f.Advance(time.Minute)
	require.Equal(t, certificates.Active, f.work(host).State)
}

func TestAnOrderThatIsCutShortIsCarriedOn(t *testing.T) {
	t.Parallel()
	for _, step := range []string{pebbletest.Challenge, pebbletest.Finalize} {
		t.Run(strings.Trim(step, "/"), func(t *testing.T) {
			t.Parallel()
			f := newManaged(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			f.ca.Handle(step, func(_ http.ResponseWriter, r *http.Request) {
				f.ca.Pebble.ServeHTTP(httptest.NewRecorder(), r)
				cancel()
			})
			f.want(host, false)
			require.Error(t, f.Certificates.Work(ctx, certificates.Job{Hostname: host}))
			f.ca.Handle(step, nil)

			require.Equal(t, certificates.Active, f.work(host).State)
			f.trusted()
			require.Equal(t, 1, f.ca.Requests(pebbletest.NewOrder))
			require.Equal(t, 1, f.ca.Requests(pebbletest.Finalize))
		})
	}
}

func TestWorkersAtOnceMakeOneOrder(t *testing.T) {
	t.Parallel()
	f := newManaged(t)
	f.want(host, false)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() { assert.NoError(t, f.Certificates.Work(t.Context(), certificates.Job{Hostname: host})) })
	}
	workers.Wait()
	f.trusted()
	require.Equal(t, 1, f.ca.Requests(pebbletest.NewOrder))
}

func TestAnOrderDoesNotOutliveItsOwner(t *testing.T) {
	t.Parallel()
	f := newManaged(t)
	f.ca.Handle(pebbletest.Finalize, func(w http.ResponseWriter, r *http.Request) {
		assert.NoError(t, f.forget())
		f.want(host, false)
		f.ca.Pebble.ServeHTTP(w, r)
	})
	f.want(host, false)
	require.Equal(t, certificates.Pending, f.work(host).State)
	require.True(t, f.hasNoCertificate())
}

func TestAnAccountThatTheAuthorityHasLostIsRegisteredAgain(t *testing.T) {
	t.Parallel()
	f := newManaged(t)
	f.ca.Handle(pebbletest.NewOrder,
		problem(http.StatusBadRequest, acme.ProblemTypeAccountDoesNotExist, "no such account", ""))
	f.want(host, false)
	f.work(host)
	f.ca.Handle(pebbletest.NewOrder, nil)
	f.Advance(time.Minute)
	require.Equal(t, certificates.Active, f.work(host).State)
	require.Equal(t, 2, f.ca.Requests(pebbletest.NewAccount))
}

func TestTheSweepQueuesWhatIsDueOnce(t *testing.T) {
	t.Parallel()
	for shared, jobs := range map[string]int64{
		apptest.Host: 1, "localhost": 0, "wp.localhost": 0, "127.0.0.1": 0, "[::1]": 0,
	} {
		f := newManaged(t, "SHORT_URL=https://"+shared)
		for range 2 {
			require.NoError(t, f.Certificates.WantShared(t.Context()))
			require.NoError(t, f.Certificates.Sweep(t.Context()))
		}
		require.Equal(t, jobs, f.Count(`SELECT count(*) FROM river_job WHERE queue = $1`, certificates.Queue), shared)
	}
}
