package webhooks

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/ids"
	"waypost/internal/platform/outbound"
)

const (
	keptResponseBytes = 2048
	defaultSlowDown   = 30 * time.Second
	longestSlowDown   = time.Hour
)

// target is what it takes to send to an endpoint.
type target struct {
	id, tenant uuid.UUID
	url        string
	// keys is empty if the secret cannot be unsealed.
	keys       [][]byte
	skipUntil  *time.Time
	live, held bool
}

// findTarget returns the endpoint that meets a condition, in which $1 is the time and the values are $2 onwards.
func (s *Service) findTarget(ctx context.Context, condition string, values ...any) (to target, err error) {
	var secret, oldSecret []byte
	err = s.Store.QueryRow(ctx, `
		SELECT id, tenant_id, url, secret, CASE WHEN old_secret_until > $1 THEN old_secret END,
			skip_until, `+isLive+`, `+isHeld+`
		FROM webhook_endpoints WHERE deleted_at IS NULL AND `+condition, append([]any{s.Now()}, values...)...,
	).Scan(&to.id, &to.tenant, &to.url, &secret, &oldSecret, &to.skipUntil, &to.live, &to.held)
	for _, sealed := range [][]byte{secret, oldSecret} {
		if key, _, unreadable := s.Keys.Open(secretPurpose, sealed); unreadable == nil {
			to.keys = append(to.keys, key)
		}
	}
	return to, err
}

// attempt is one request, and what came of it. It has a status and a body, or else a problem.
type attempt struct {
	at            time.Time
	took          time.Duration
	status        int
	body, problem string
	// slowDown is how long the endpoint has asked to be left alone.
	slowDown time.Duration
}

func (a attempt) succeeded() bool { return a.status/100 == 2 }

// attemptColumns stores the values of attempt.columns, which are $2 to $7.
const attemptColumns = `attempts = attempts + 1, succeeded = succeeded OR $2, attempted_at = $3, duration_ms = $4,
	response_status = nullif($5, 0), response_body = CASE WHEN $5 > 0 THEN $6 END, problem = nullif($7, '')`

func (a attempt) columns(delivery uuid.UUID) []any {
	return []any{delivery, a.succeeded(), a.at, a.took.Milliseconds(), a.status, a.body, a.problem}
}

func (s *Service) send(ctx context.Context, to target, delivery uuid.UUID, payload string) (made attempt) {
	made.at = s.Now()
	defer func(began time.Time) {
		made.took = time.Since(began)
		s.attempts.WithLabelValues(map[bool]string{true: "delivered", false: "failed"}[made.succeeded()]).Inc()
	}(time.Now())
	if len(to.keys) == 0 {
		made.problem = "The signing secret can no longer be read. Rotate it."
		return made
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url, strings.NewReader(payload))
	if err != nil {
		made.problem = inWords(err)
		return made
	}
	id, timestamp := ids.Delivery.Format(delivery), strconv.FormatInt(made.at.Unix(), 10)
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"Waypost-Webhooks"},
		"Webhook-Id": {id}, "Webhook-Timestamp": {timestamp},
		"Webhook-Signature": {sign(to.keys, id, timestamp, payload)},
		// An empty entry is not sent. It lets the transport try again when a kept connection turns out to be closed.
		"Idempotency-Key": nil,
	}
	response, err := s.Outbound.Do(request)
	if err != nil {
		made.problem = inWords(err)
		return made
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, keptResponseBytes)) // The status has settled the outcome.
	made.status, made.body = response.StatusCode, strings.ReplaceAll(strings.ToValidUTF8(string(body), "\ufffd"),
		"\x00", "\ufffd")
	if !made.succeeded() {
		made.slowDown = slowDownOf(response, made.at)
	}
	return made
}

func slowDownOf(response *http.Response, now time.Time) time.Duration {
	var wait time.Duration
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if until, err := http.ParseTime(header); err == nil {
		wait = until.Sub(now)
	}
	if wait <= 0 && response.StatusCode == http.StatusTooManyRequests {
		return defaultSlowDown
	}
	return min(max(wait, 0), longestSlowDown)
}

// inWords never repeats the error, which can name our own resolver and addresses.
func inWords(err error) string {
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case errors.Is(err, outbound.ErrRefused):
		return "The host's address is not a public one, so it was not contacted."
	case unresolved:
		return "The host's name could not be looked up."
	case untrusted:
		return "The server's certificate is not valid for this host, has expired, or is not from a trusted authority."
	case notTLS:
		return "The server does not speak HTTPS on this port."
	case errors.Is(err, context.DeadlineExceeded), os.IsTimeout(err):
		return "The server did not answer within 10 seconds."
	case errors.Is(err, syscall.ECONNREFUSED):
		return "The server refused the connection."
	default:
		return "The connection failed before the server had answered."
	}
}
