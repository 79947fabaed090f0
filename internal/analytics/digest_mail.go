package analytics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/brand"
	"waypost/internal/core/calendar"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/identity/authority"
	"waypost/internal/identity/tenants"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// Cadence is how often a digest goes. The values are stored.
type Cadence string

// A week begins on Monday.
const (
	Weekly  Cadence = "weekly"
	Monthly Cadence = "monthly"
)

const (
	// sendingDelay lets a period's last clicks arrive, and makes it morning.
	sendingDelay = 7 * time.Hour
	// confirmWithin is how long after its first date an unconfirmed digest is forgotten.
	confirmWithin = 30 * 24 * time.Hour
	digestLines   = 5
)

// periodOf returns the days of the week or month that holds a date.
func (c Cadence) periodOf(day calendar.Date) Days {
	at := day.Start(time.UTC)
	if c == Weekly {
		monday := day.Plus(-int(at.Weekday()+6) % 7)
		return Days{monday, monday.Plus(6)}
	}
	first := calendar.Month.Floor(at, time.UTC)
	return Days{calendar.DateOf(first, time.UTC), calendar.DateOf(first.AddDate(0, 1, -1), time.UTC)}
}

func (c Cadence) current(now time.Time, zone *time.Location) Days {
	return c.periodOf(calendar.DateOf(now.Add(-sendingDelay), zone))
}

func (c Cadence) nextDue(now time.Time, zone *time.Location) time.Time {
	return c.current(now, zone).Last.Plus(1).Start(zone).Add(sendingDelay)
}

// SendDigests queues each mail that is due, once. One that fails stays due, and holds up no other.
func (s *Service) SendDigests(ctx context.Context) error {
	ctx, now := access.AcrossTenants(ctx), s.Now()
	_, err := s.Store.Exec(ctx, `
		DELETE FROM digests WHERE due_at <= $1 AND NOT (`+isCurrentSQL+`) OR due_at < $2 AND NOT confirmed`,
		now, now.Add(-confirmWithin))
	if err != nil {
		return err
	}
	due, err := store.Rows[Digest](ctx, s.Store, digestSQL+`due_at <= $1 AND confirmed AND `+inGoodStandingSQL+`
		AND NOT EXISTS (SELECT FROM held_credentials h WHERE h.id = digests.id)
		AND NOT EXISTS (SELECT FROM places p
			WHERE p.tenant_id = digests.tenant_id AND p.user_id = digests.user_id AND usable_role IS NULL)
		ORDER BY random()`, now)
	for i := 0; i < len(due) && ctx.Err() == nil; i++ {
		err = errors.Join(err, s.sendDigest(access.InTenant(ctx, due[i].Tenant), due[i], now))
	}
	return err
}

func (s *Service) sendDigest(ctx context.Context, d Digest, now time.Time) error {
	zone, err := s.zoneOf(ctx, d.Tenant)
	if err != nil {
		return err
	}
	// After a move to a zone further west, the period may have yet to end.
	next := d.Cadence.nextDue(now, zone)
	if next.Sub(d.DueAt) < 2*24*time.Hour {
		return nil
	}
	days := d.Cadence.periodOf(d.Cadence.current(now, zone).First.Plus(-1))
	letter, err := s.compose(ctx, d, days)
	if fault.CodeOf(err) == fault.NotFound { // Its member may no longer see its link or campaign.
		_, err = s.Store.Exec(ctx, `DELETE FROM digests WHERE id = $1`, d.ID)
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", ids.Digest.Format(d.ID), err)
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		taken, err := tx.Exec(ctx, `UPDATE digests SET due_at = $3 WHERE id = $1 AND due_at = $2`, d.ID, d.DueAt, next)
		if err != nil || taken.RowsAffected() == 0 {
			return err
		}
		return s.Mail.Enqueue(ctx, tx, letter)
	})
}

var english = message.NewPrinter(language.English)

func (s *Service) compose(ctx context.Context, d Digest, days Days) (letter mail.Message, err error) {
	subject := Subject{tenant: d.Tenant, selection: d.Selection, public: true, withoutConversions: !d.WithConversions}
	if subject.hidden, err = authority.HiddenFrom(ctx, s.Store, d.Tenant, d.Member); err != nil {
		return letter, err
	} else if d.Member != nil {
		ctx = access.Hiding(ctx, subject.hidden)
	}
	r, err := s.Report(ctx, subject, Request{Days: &days})
	if err != nil {
		return letter, err
	}
	r.WithShares = true
	caption, captionErr := s.caption(ctx, d.Tenant, d.Selection)
	series, seriesErr := r.Series(ctx, calendar.Day)
	headline, headlineErr := r.headline(ctx)
	if err := cmp.Or(captionErr, seriesErr, headlineErr); err != nil {
		return letter, err
	}
	period := days.First.Start(time.UTC).Format("2 January to ") + days.Last.Start(time.UTC).Format("2 January 2006")
	letter = mail.Message{
		To: d.Email, Subject: caption.Title + ": " + period, Paragraphs: headline, Unsubscribe: digestPath + d.Token,
		Footnote: fmt.Sprintf("Days are in %s. This report comes %s.", r.zone, d.Cadence),
	}
	if len(caption.Narrowing) > 0 {
		letter.Paragraphs = append([]string{"Only " + strings.Join(caption.Narrowing, "; ") + "."}, headline...)
	}
	if d.Member != nil {
		letter.Button, letter.Path = "Open Analytics", "/w/"+ids.Tenant.Format(d.Tenant)+"/analytics"
	}
	for _, point := range series {
		letter.Chart = append(letter.Chart, mail.Bar{Label: point.At.In(r.zone).Format("Mon 2"), Value: point.Clicks})
	}
	letter.Lists, err = r.leaders(ctx)
	return letter, cmp.Or(err, s.brand(ctx, d.Tenant, &letter))
}

// brand puts a workspace's name on a mail if it has a look of its own.
func (s *Service) brand(ctx context.Context, tenant uuid.UUID, letter *mail.Message) (err error) {
	if letter.Look, err = tenants.LookOf(ctx, s.Store, tenant); err != nil || letter.Look == (brand.Look{}) {
		return err
	}
	return s.Store.QueryRow(ctx, `SELECT name FROM tenants WHERE id = $1`, tenant).Scan(&letter.Sender)
}

func (r *Report) headline(ctx context.Context) ([]string, error) {
	totals, err := r.Totals(ctx)
	columns, columnsErr := r.resultColumns(ctx)
	words := []string{english.Sprintf("Clicks: %d. Visitors, as an estimate: %d.", totals.Clicks,
		totals.EstimatedVisitors)}
	if results := columns.whole; columns.wanted() {
		words = append(words, english.Sprintf("Leads: %d. Sales: %d.", results.Leads, results.Sales))
		for _, money := range results.Revenue {
			words[1] += " Revenue: " + money.String() + "."
		}
	}
	return words, cmp.Or(err, columnsErr)
}

// leaders are the busiest links, sources and countries.
func (r *Report) leaders(ctx context.Context) (lists []mail.List, err error) {
	item := func(name string, f Figures) mail.Item {
		figure := english.Sprintf("%d", f.Clicks)
		for _, money := range f.Revenue {
			figure += " · " + money.String()
		}
		return mail.Item{Name: name, Figure: figure}
	}
	top, err := r.TopLinks(ctx, new(digestLines), !r.withoutConversions)
	links := mail.List{Title: "Clicks by link"}
	for _, link := range top {
		links.Items = append(links.Items, item(link.ShortURL, link.Figures))
	}
	lists = append(lists, links)
	for _, by := range []struct {
		rollup.Dimension
		title string
	}{{rollup.UTMSource, "By UTM source"}, {rollup.Referrer, "By referrer"}, {rollup.Country, "By country"}} {
		lines, _, failure := r.lines(ctx, by.Dimension, digestLines, !r.withoutConversions)
		list := mail.List{Title: by.title}
		for _, line := range lines {
			list.Items = append(list.Items, item(valueName(by.Dimension, line.Value, nil), line.Figures))
		}
		if err = cmp.Or(err, failure); len(lines) > 1 || len(lines) == 1 && lines[0].Value != "" {
			lists = append(lists, list)
		}
	}
	return lists, err
}
