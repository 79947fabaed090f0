package conversions

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/spreadsheet"
)

const exportPage = 2000

// WriteCSV writes the caller's events from one time until before another, oldest first. Either may be zero.
func (s *Service) WriteCSV(ctx context.Context, to io.Writer, from, until time.Time) error {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	if err != nil {
		return err
	}
	table, rows := csv.NewWriter(to), [][]string{{
		spreadsheet.BOM + "occurredAt", "kind", "eventId", "source", "customerId", "amount", "currency", "shortUrl",
		"clickedAt", "utmSource", "utmMedium", "utmCampaign", "utmTerm", "utmContent",
	}}
	if until.IsZero() {
		until = s.Now().Add(maxLead)
	}
	for after := uuid.Nil; ; rows = nil {
		var page []*Conversion
		err := listings.Do(ctx, caller.TenantID.String(), func() error {
			found, err := findConversions(ctx, s.Store, `at >= $1 AND (at, id) > ($1, $2) AND at < $3 ORDER BY at, id
				LIMIT $4`,
				from, after, until, exportPage)
			for i := range found {
				page = append(page, &found[i])
			}
			return cmp.Or(err, s.nameLinks(ctx, page...))
		})
		if err != nil {
			return err
		}
		for _, c := range page {
			rows, from, after = append(rows, c.cells()), c.OccurredAt, c.ID
		}
		if err := table.WriteAll(rows); err != nil || len(page) < exportPage {
			return err
		}
	}
}

func (c *Conversion) cells() []string {
	p, none := c.Public(), new("")
	var amount, clickedAt string
	if p.Amount != nil {
		amount = strconv.FormatInt(*p.Amount, 10)
	}
	if p.ClickedAt != nil {
		clickedAt = p.ClickedAt.Format(time.RFC3339)
	}
	cells := []string{
		p.OccurredAt.Format(time.RFC3339), p.Kind, p.EventID, p.Source, *cmp.Or(p.CustomerID, none), amount,
		string(c.Currency), *cmp.Or(c.ShortURL, none), clickedAt,
		p.UTM.Source, p.UTM.Medium, p.UTM.Campaign, p.UTM.Term, p.UTM.Content,
	}
	for i := range cells {
		cells[i] = spreadsheet.Text(cells[i])
	}
	return cells
}
