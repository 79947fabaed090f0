package webhooks

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// retryGaps come to a little over a day.
var retryGaps = []time.Duration{
	5 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 4 * time.Hour,
	8 * time.Hour, 9 * time.Hour,
}

// deadAfter is how long an endpoint may do nothing but fail.
const deadAfter = day

// nextTry is nil for a delivery that is over. Jitter only lengthens a gap, so the whole is never under a day.
func (t tried) nextTry() *time.Time {
	if t.succeeded() || t.Retries >= len(retryGaps) {
		return nil
	}
	gap := retryGaps[t.Retries]
	return new(t.at.Add(max(gap+rand.N(gap/10), t.slowDown)))
}

// record stores a round's attempts and what they say of the endpoint, and disables one that is dead.
func (s *Service) record(ctx context.Context, r *round) error {
	if len(r.done) == 0 {
		return nil
	}
	var abandoned float64
	now, anySucceeded := s.Now(), r.failures < len(r.done)
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		for _, t := range r.done {
			due := t.nextTry()
			if due == nil && !t.succeeded() {
				abandoned++
			}
			// One that was resent by hand meanwhile may be over already.
			tx.Queue(ctx, `UPDATE webhook_deliveries SET `+attemptColumns+
				`, due_at = $8, retries = retries + 1 WHERE id = $1 AND due_at IS NOT NULL`,
				append(t.columns(t.ID), due)...)
		}
		// What the old URL answered says nothing of a new one.
		tx.Queue(ctx, `
		UPDATE webhook_endpoints
		SET failing_since = CASE WHEN NOT $3 THEN coalesce(failing_since, $4) END, paused_until = $5
		WHERE id = $1 AND url = $2`, r.to.id, r.to.url, anySucceeded, now, pauseEnd(now, r.pause))
		return nil
	})
	if err != nil {
		return err
	}
	s.abandoned.Add(abandoned)
	switch {
	case r.gone:
		return s.disable(ctx, r.to, Gone, now)
	case !anySucceeded:
		return s.disable(ctx, r.to, Failing, now)
	}
	return nil
}

func pauseEnd(now time.Time, pause time.Duration) *time.Time {
	if pause == 0 {
		return nil
	}
	return new(now.Add(pause))
}

// disable mails the admins, once. An endpoint that is Failing is left alone until it has been for a day.
func (s *Service) disable(ctx context.Context, to target, reason Reason, now time.Time) error {
	var disabled []int
	err := s.Store.InTx(ctx, func(tx *store.Tx) (err error) {
		disabled, err = store.Column[int](ctx, tx, `
			UPDATE webhook_endpoints SET disabled_for = $3
			WHERE id = $1 AND url = $2 AND disabled_for IS NULL AND ($4 OR failing_since <= $5) RETURNING 1`,
			to.id, to.url, reason, reason == Gone, now.Add(-deadAfter))
		if err != nil || len(disabled) == 0 {
			return err
		}
		if err := s.Audit.Record(access.AsPlatform(ctx), tx, audit.Event{
			Action: audit.WebhookDisable, Subject: to.id, Label: hostOf(to.url), Detail: string(reason),
			Over: to.tenant,
		}); err != nil {
			return err
		}
		why := map[Reason]string{Gone: "answered 410 Gone", Failing: "has failed every request for a day"}[reason]
		return s.Mail.EnqueueToAdmins(ctx, tx, to.tenant, mail.Message{
			Subject: "Your webhook at " + hostOf(to.url) + " was disabled",
			Paragraphs: []string{
				fmt.Sprintf("The endpoint at %s %s, so nothing more is sent to it.", hostOf(to.url), why),
				"Its events are kept for seven days. Once it is mended, send it a test and enable it to get them.",
			},
			Button: "See the delivery log",
			Path:   "/w/" + ids.Tenant.Format(to.tenant) + "/webhooks/" + ids.Webhook.Format(to.id),
		})
	})
	if err == nil {
		s.stopped.Add(float64(len(disabled)))
	}
	return err
}
