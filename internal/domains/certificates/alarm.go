package certificates

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/ent/user"
	"waypost/internal/core/access"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

const (
	firstAlarmDays = 30
	alarmsPerMail  = 200
)

// alarmDays are the days before expiry at which an overdue certificate alarms, nearest first.
var alarmDays = []int{0, 7, 14, firstAlarmDays}

type overdue struct {
	ID        uuid.UUID
	Hostname  string
	Tenant    *uuid.UUID
	Domain    *uuid.UUID
	Uploaded  bool
	ExpiresAt time.Time
	Problem   string
	Alarmed   *int
}

func (s *Service) findOverdue(ctx context.Context, now time.Time) ([]overdue, error) {
	return store.Rows[overdue](access.AcrossTenants(ctx), s.store, `
		SELECT c.id, c.hostname, d.tenant_id, d.id, c.uploaded, c.expires_at, c.problem, c.alarmed_days
		FROM certificates c JOIN hosts h USING (hostname) LEFT JOIN domains d ON d.id = h.domain_id
		WHERE c.overdue_at <= $1 AND c.expires_at <= $2 ORDER BY c.expires_at, c.id`, now, now.Add(firstAlarmDays*day))
}

// Alarm mails about each overdue certificate that has crossed another threshold.
func (s *Service) Alarm(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	now := s.now()
	all, err := s.findOverdue(ctx, now)
	if err != nil {
		return err
	}
	return s.store.InTx(ctx, func(tx *store.Tx) error {
		var lines []string
		for _, certificate := range all {
			if len(lines) == alarmsPerMail {
				break
			}
			raised, err := s.raise(ctx, tx, certificate, now)
			if err != nil {
				return err
			}
			if raised {
				lines = append(lines, certificate.describe(now))
			}
		}
		return s.tellOperators(ctx, tx, lines)
	})
}

// raise reports whether this process is the one to raise the certificate's next alarm.
func (s *Service) raise(ctx context.Context, tx *store.Tx, certificate overdue, now time.Time) (bool, error) {
	days := certificate.threshold(now)
	if certificate.Alarmed != nil && *certificate.Alarmed <= days {
		return false, nil
	}
	result, err := tx.Exec(ctx, `
		UPDATE certificates SET alarmed_days = $2
		WHERE id = $1 AND expires_at = $3 AND (alarmed_days IS NULL OR alarmed_days > $2)`,
		certificate.ID, days, certificate.ExpiresAt)
	if err != nil {
		return false, err
	}
	if result.RowsAffected() == 0 {
		return false, nil
	}
	s.log.ErrorContext(ctx, "a certificate is overdue for renewal", "hostname", certificate.Hostname, "expires",
		certificate.ExpiresAt)
	err = s.announce(ctx, tx, webhooks.CertificateExpiring, certificate.Hostname)
	if err != nil || !certificate.Uploaded || certificate.Tenant == nil {
		return true, err
	}
	return true, s.mail.EnqueueToAdmins(ctx, tx, *certificate.Tenant, mail.Message{
		Subject: "Replace the certificate for " + certificate.Hostname,
		Paragraphs: []string{
			certificate.describe(now),
			"An uploaded certificate is not renewed for you, and browsers refuse HTTPS links once it has expired. " +
				"Upload a new one.",
		},
		Button: "See the domain", Path: mail.DomainPath(*certificate.Tenant, *certificate.Domain),
	})
}

// tellOperators sends one mail for them all, since an outage makes many overdue together.
func (s *Service) tellOperators(ctx context.Context, tx *store.Tx, lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	message := mail.Message{Subject: "A certificate is overdue for renewal", Paragraphs: lines}
	if len(lines) > 1 {
		message.Subject = fmt.Sprintf("%d certificates are overdue for renewal", len(lines))
	}
	addresses, err := tx.Ent.User.Query().Where(user.PlatformRole(access.Operator)).Select(user.FieldEmail).Strings(ctx)
	for _, message.To = range addresses {
		err = errors.Join(err, s.mail.Enqueue(ctx, tx, message))
	}
	return err
}

func (o overdue) threshold(now time.Time) int {
	for _, days := range alarmDays {
		if o.ExpiresAt.Sub(now) <= time.Duration(days)*day {
			return days
		}
	}
	return firstAlarmDays
}

func (o overdue) describe(now time.Time) string {
	source, verb := "managed", "expires"
	if o.Uploaded {
		source = "uploaded"
	}
	if now.After(o.ExpiresAt) {
		verb = "expired"
	}
	return strings.TrimSpace(fmt.Sprintf("The %s certificate for %s %s on %s. %s", source, o.Hostname, verb,
		date(o.ExpiresAt), o.Problem))
}
