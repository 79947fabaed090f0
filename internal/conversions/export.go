package conversions

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/links/exports"
	"waypost/internal/links/linkfile"
)

const exportPage = 2000

// exported is a row of an export.
type exported struct {
	OccurredAt      time.Time  `json:"occurredAt" parquet:"occurredAt,timestamp(microsecond)"`
	Kind            string     `json:"kind" parquet:"kind,dict"`
	EventID         string     `json:"eventId" parquet:"eventId"`
	Source          string     `json:"source" parquet:"source,dict"`
	CustomerID      *string    `json:"customerId" parquet:"customerId"`
	Amount          *int64     `json:"amount" parquet:"amount"`
	Currency        *string    `json:"currency" parquet:"currency"`
	ShortURL        *string    `json:"shortUrl" parquet:"shortUrl"`
	ClickedAt       *time.Time `json:"clickedAt" parquet:"clickedAt,timestamp(microsecond)"`
	UTM             SentUTM    `json:"utm" parquet:"-"`
	exports.FlatUTM `json:"-"`
	ID              string  `json:"id" parquet:"id"`
	LinkID          *string `json:"linkId" parquet:"linkId"`
	ExternalID      *string `json:"externalId" parquet:"externalId"`
}

var exportHeader = slices.Concat(
	[]string{"occurredAt", "kind", "eventId", "source", "customerId", "amount", "currency", "shortUrl", "clickedAt"},
	exports.UTMHeader, []string{"id", "linkId", "externalId"})

// Export writes the caller's events from one time until before another, oldest first. Either may be zero.
func (s *Service) Export(ctx context.Context, to io.Writer, format linkfile.Format, from, until time.Time) error {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	if err != nil {
		return err
	}
	table := exports.NewTable(to, format, exportHeader, (*exported).cells)
	if until.IsZero() {
		until = s.Now().Add(maxLead)
	}
	for after := uuid.Nil; ; {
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
		for i := 0; i < len(page) && err == nil; i++ {
			c, p := page[i], page[i].Public()
			from, after, err = c.OccurredAt, c.ID, table.Write(&exported{
				p.OccurredAt, p.Kind, p.EventID, p.Source, p.CustomerID, p.Amount, p.Currency, c.ShortURL, p.ClickedAt,
				p.UTM, exports.FlatUTM(p.UTM), p.ID, p.LinkID, p.ExternalID,
			})
		}
		if err != nil {
			return err
		} else if len(page) < exportPage {
			return table.Close()
		}
	}
}

func (e *exported) cells() []string {
	text := func(optional *string) string { return *cmp.Or(optional, new("")) }
	var amount, clickedAt string
	if e.Amount != nil {
		amount = strconv.FormatInt(*e.Amount, 10)
	}
	if e.ClickedAt != nil {
		clickedAt = e.ClickedAt.Format(time.RFC3339)
	}
	return slices.Concat([]string{
		e.OccurredAt.Format(time.RFC3339), e.Kind, e.EventID, e.Source, text(e.CustomerID), amount, text(e.Currency),
		text(e.ShortURL), clickedAt,
	}, e.Cells(), []string{e.ID, text(e.LinkID), text(e.ExternalID)})
}
