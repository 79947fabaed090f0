package analytics

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/problem"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const (
	// digestPath, before a token, is a page to a browser and the one-click unsubscribe to a POST.
	digestPath = "/digests/"
	// UnsubscribePattern is the route of ServeUnsubscribe.
	UnsubscribePattern = "POST " + digestPath + "{token}"

	maxDigests = 200
)

// Asking strangers to confirm must not be a way to send them mail.
var (
	askedByTenant  = ratelimit.Rule{Name: "requests to confirm", Count: 30, Burst: 30, Period: 24 * time.Hour}
	askedOfAddress = ratelimit.Rule{Name: "requests to this address", Count: 5, Burst: 5, Period: 24 * time.Hour}

	errNoDigest = fault.At("id", fault.NotFound, "There is no such mail. It may have been stopped already.")
)

// Digest is a selection's figures, mailed to one address every week or month.
type Digest struct {
	ID, Tenant                 uuid.UUID
	Selection                  Selection
	Cadence                    Cadence
	Email, Token               string
	Member                     *uuid.UUID
	Confirmed, WithConversions bool
	DueAt                      time.Time
	Caption                    Caption `db:"-"`
}

const digestSQL = `
	SELECT id, tenant_id, selection, cadence, email, token, user_id, confirmed, with_conversions, due_at FROM digests
	WHERE `

// isCurrentSQL is false once a digest's link has been deleted, or its member has left.
const isCurrentSQL = `(user_id IS NULL OR EXISTS (
		SELECT FROM places m WHERE m.tenant_id = digests.tenant_id AND m.user_id = digests.user_id))
	AND NOT EXISTS (SELECT FROM links WHERE id = (selection ->> 'link')::uuid AND deleted_at IS NOT NULL)`

func (s *Service) findDigests(ctx context.Context, condition string, args ...any) ([]Digest, error) {
	found, err := store.Rows[Digest](ctx, s.Store, digestSQL+isCurrentSQL+` AND `+condition, args...)
	for i := 0; i < len(found) && err == nil; i++ {
		found[i].Caption, err = s.caption(ctx, found[i].Tenant, found[i].Selection)
	}
	return found, err
}

// Digests returns those that go to the caller, or all for one who can change the settings.
func (s *Service) Digests(ctx context.Context) ([]Digest, error) {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	if err != nil {
		return nil, err
	}
	return s.findDigests(ctx, `($1 OR user_id = $2) ORDER BY created_at DESC`, caller.Holds(access.SettingsWrite),
		caller.UserID)
}

// Subscribe has a selection's figures mailed to an address, or with none to the caller. An address that is no member's
// is first asked to confirm. Asking again changes only whether it has conversions.
func (s *Service) Subscribe(ctx context.Context, d Digest) (Digest, error) {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	if err != nil {
		return d, err
	}
	if err := cmp.Or(s.address(ctx, caller, &d), s.toKeep(ctx, d.Tenant, &d.Selection)); err != nil {
		return d, err
	}
	zone, zoneErr := s.zoneOf(ctx, d.Tenant)
	d.Caption, err = s.caption(ctx, d.Tenant, d.Selection)
	if err := cmp.Or(zoneErr, err, s.Mail.CanDeliver()); err != nil {
		return d, err
	}
	selected, _ := shareID(d.Tenant, d.Selection)
	d.ID, d.DueAt = uuid.NewSHA1(selected, []byte(string(d.Cadence)+" "+d.Email)), d.Cadence.nextDue(s.Now(), zone)
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, store.LockSQL, "digests "+d.Tenant.String())
		tx.Queue(ctx, `DELETE FROM digests WHERE NOT (`+isCurrentSQL+`)`)
		var others int
		err := tx.QueryRow(ctx, `
			INSERT INTO digests AS d (id, tenant_id, selection, cadence, email, token, user_id, confirmed,
				with_conversions, due_at, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $7::uuid IS NOT NULL, $8, $9, $10)
			ON CONFLICT (id) DO UPDATE SET with_conversions = $8, user_id = $7, confirmed = d.confirmed
				OR excluded.confirmed
			RETURNING token, confirmed, due_at, (SELECT count(*) FROM digests WHERE id <> $1)`,
			d.ID, d.Tenant, d.Selection, d.Cadence, d.Email, newToken(), d.Member, d.WithConversions, d.DueAt, s.Now()).
			Scan(&d.Token, &d.Confirmed, &d.DueAt, &others)
		if err == nil && others >= maxDigests {
			err = fault.New(fault.QuotaExceeded, "A workspace has at most %d such mails. Stop one first.", maxDigests)
		} else if err == nil && !d.Confirmed {
			err = s.askToConfirm(ctx, tx, d)
		}
		return cmp.Or(err, s.Audit.Record(ctx, tx, audit.Event{Action: audit.DigestCreate, Subject: d.ID}))
	})
	return d, err
}

// address settles whom a digest goes to, and whether the caller may send it there.
func (s *Service) address(ctx context.Context, caller access.Principal, d *Digest) (err error) {
	if d.Tenant = caller.TenantID; d.Email != "" || caller.UserID == uuid.Nil {
		if d.Email, err = mail.Address(d.Email); err != nil {
			return err
		}
	}
	err = s.Store.QueryRow(ctx, `
		SELECT u.id, u.email FROM places m JOIN users u ON u.id = m.user_id
		WHERE u.email = $1 OR $1 = '' AND u.id = $2`, d.Email, caller.UserID).Scan(&d.Member, &d.Email)
	if store.NoRows(err) || err == nil && *d.Member != caller.UserID {
		_, err = access.Require(ctx, access.SettingsWrite)
	}
	return err
}

func (s *Service) askToConfirm(ctx context.Context, tx *store.Tx, d Digest) error {
	if err := cmp.Or(s.Limits.Take(ctx, askedByTenant, d.Tenant.String()),
		s.Limits.Take(ctx, askedOfAddress, d.Email)); err != nil {
		return err
	}
	return s.Mail.Enqueue(ctx, tx, mail.Message{
		To: d.Email, Subject: fmt.Sprintf("Do you want a %s report?", d.Cadence),
		Paragraphs: []string{fmt.Sprintf("You have been offered a %s report on the clicks of “%s”.", d.Cadence,
			d.Caption.Title)},
		Button: "Look, and confirm", Path: digestPath + d.Token,
		Footnote: "If you do nothing, no report is sent.",
	})
}

// StopDigest ends one of those that Digests gives the caller.
func (s *Service) StopDigest(ctx context.Context, id uuid.UUID) error {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		ended, err := tx.Exec(ctx, `DELETE FROM digests WHERE id = $1 AND ($2 OR user_id = $3)`, id,
			caller.Holds(access.SettingsWrite), caller.UserID)
		if err != nil || ended.RowsAffected() == 0 {
			return cmp.Or(err, error(errNoDigest))
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.DigestDelete, Subject: id})
	})
}

// DigestWithToken is for its recipient, as are the next two. They need no caller.
func (s *Service) DigestWithToken(ctx context.Context, token string) (Digest, error) {
	if fault.CheckText("token", token, maxValueChars) != nil {
		return Digest{}, errNoDigest
	}
	found, err := s.findDigests(access.AcrossTenants(ctx), `token = $1`, token)
	if len(found) == 0 {
		return Digest{}, cmp.Or(err, error(errNoDigest))
	}
	return found[0], err
}

// ConfirmDigest lets the mail begin.
func (s *Service) ConfirmDigest(ctx context.Context, token string) error {
	d, err := s.DigestWithToken(ctx, token)
	if err != nil || d.Confirmed {
		return err
	}
	zone, err := s.zoneOf(ctx, d.Tenant)
	if err == nil {
		_, err = s.Store.Exec(access.InTenant(ctx, d.Tenant), `
			UPDATE digests SET confirmed = true, due_at = $2 WHERE id = $1`, d.ID, d.Cadence.nextDue(s.Now(), zone))
	}
	return err
}

// Unsubscribe ends the mail, if it has not ended already.
func (s *Service) Unsubscribe(ctx context.Context, token string) error {
	err := fault.CheckText("token", token, maxValueChars)
	if err == nil {
		_, err = s.Store.Exec(access.AcrossTenants(ctx), `DELETE FROM digests WHERE token = $1`, token)
	}
	return err
}

// ServeUnsubscribe answers a mail program's one-click request, as RFC 8058 has it.
func (s *Service) ServeUnsubscribe(w http.ResponseWriter, r *http.Request) {
	if err := s.Unsubscribe(r.Context(), r.PathValue("token")); err != nil {
		problem.Write(r.Context(), w, err)
	}
}
