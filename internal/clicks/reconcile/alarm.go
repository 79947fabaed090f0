package reconcile

import (
	"context"
	"time"

	"waypost/internal/core/access"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// keep stores the comparison, and sends one mail about the days that alarm for the first time.
func (s *Service) keep(ctx context.Context, tx *store.Tx, days []Day) error {
	var news []string
	for _, d := range days {
		date := d.Date.Format(time.DateOnly)
		// The row's lock makes two runs take turns, so that only one of them reports.
		err := tx.Write(ctx,
			`INSERT INTO click_reconciliations (day, served, stored, shown, drift, checked_at)
				VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (day) DO UPDATE SET served = $2, stored = $3, shown = $4, drift = $5, checked_at = $6`,
			date, d.Served, d.Stored, d.Shown, d.Drift(), s.Now())
		if err != nil {
			return err
		}
		if !d.Alarming() {
			continue
		}
		first, err := store.Column[bool](ctx, tx, `
			UPDATE click_reconciliations SET reported = true WHERE day = $1 AND NOT reported RETURNING true`, date)
		if err != nil {
			return err
		}
		if len(first) > 0 {
			news = append(news, d.String())
		}
	}
	if len(news) == 0 {
		return nil
	}
	return s.Mail.EnqueueToAdmins(ctx, tx, access.PlatformTenant, mail.Message{
		Subject: "Clicks do not add up",
		Paragraphs: append(news,
			"If fewer were stored than served, a shipper is behind or a node has dropped clicks: see their metrics. "+
				"If what is shown differs from what was stored, run `waypost clicks recount`.",
			"`waypost clicks reconcile` compares the days again."),
	})
}
