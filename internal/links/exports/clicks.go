package exports

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/spreadsheet"
	"waypost/internal/edge/routing"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/fair"
	"waypost/internal/platform/store"
)

// click is one stored click. It has no visitor hash, which would let two exports be joined.
type click struct {
	At        time.Time   `json:"at"`
	Domain    string      `json:"domain"`
	Code      string      `json:"code"`
	Bot       bool        `json:"bot"`
	QRScan    bool        `json:"qrScan"`
	Variant   int         `json:"variant"`
	Country   string      `json:"country"`
	Region    string      `json:"region"`
	City      string      `json:"city"`
	Referrer  string      `json:"referrer"`
	Language  string      `json:"language"`
	Device    string      `json:"device"`
	Browser   string      `json:"browser"`
	OS        string      `json:"os"`
	UserAgent string      `json:"userAgent"`
	UTM       routing.UTM `json:"utm,omitzero"`
	Cursor    int64       `json:"-"`
}

var clickHeader = []string{
	spreadsheet.BOM + "at", "domain", "code", "bot", "qrScan", "variant", "country", "region", "city", "referrer",
	"language", "device", "browser", "os", "userAgent",
}

// utmHeader follows only when asked for, since a warehouse's table may have just the other columns.
var utmHeader = []string{"utmSource", "utmMedium", "utmCampaign", "utmTerm", "utmContent"}

func (c *click) cells() []string {
	cells := []string{
		c.At.Format(time.RFC3339Nano), c.Domain, c.Code, strconv.FormatBool(c.Bot), strconv.FormatBool(c.QRScan),
		strconv.Itoa(c.Variant),
		c.Country, c.Region, c.City, c.Referrer, c.Language, c.Device, c.Browser, c.OS, c.UserAgent,
		c.UTM.Source, c.UTM.Medium, c.UTM.Campaign, c.UTM.Term, c.UTM.Content,
	}
	for i := range cells {
		cells[i] = spreadsheet.Text(cells[i])
	}
	return cells
}

// WriteClicks writes the clicks that are still stored one by one.
// From is included and until is not; either may be zero.
func (s *Service) WriteClicks(
	ctx context.Context, to io.Writer, format linkfile.Format, from, until time.Time, withUTM bool,
) error {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	if err != nil {
		return err
	}
	if until.IsZero() {
		until = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if !from.Before(until) {
		return fault.At("to", fault.InvalidInput, "The range ends before it begins.")
	}
	release, err := downloads.Take(ctx, fair.Caller(ctx))
	if err != nil {
		return err
	}
	defer release()
	buffered := bufio.NewWriterSize(to, 64<<10)
	lines, table := json.NewEncoder(buffered), csv.NewWriter(buffered)
	write := func(c *click) error { return lines.Encode(c) }
	if format == linkfile.CSV {
		header := clickHeader
		if withUTM {
			header = slices.Concat(header, utmHeader)
		}
		write, err = func(c *click) error { return table.Write(c.cells()[:len(header)]) }, table.Write(header)
	}
	for after := int64(-1); err == nil; {
		var page []click
		if page, err = s.clicksAfter(ctx, caller.TenantID, after, from, until); len(page) == 0 {
			break
		}
		for i := 0; i < len(page) && err == nil; i++ {
			page[i].At, after = page[i].At.UTC(), page[i].Cursor
			err = write(&page[i])
		}
	}
	if err != nil {
		return err
	}
	table.Flush()
	if err := table.Error(); err != nil {
		return err
	}
	return buffered.Flush()
}

func (s *Service) clicksAfter(
	ctx context.Context, tenant uuid.UUID, cursor int64, from, until time.Time,
) (page []click, err error) {
	release, err := pages.Take(ctx, fair.Caller(ctx))
	if err != nil {
		return nil, err
	}
	defer release()
	rows, err := s.Clicks.List(ctx, clicks.Query{Scope: clicks.Scope{Tenant: tenant}, From: from, To: until},
		clicks.Listing{Order: clicks.InPages, After: cursor})
	if err != nil {
		return nil, err
	}
	type name struct {
		ID             uuid.UUID
		Hostname, Code string
	}
	names := map[uuid.UUID]name{}
	for i := range rows {
		names[rows[i].Link] = name{}
	}
	found, err := store.Rows[name](ctx, s.Store, `SELECT id, hostname, code FROM links WHERE id = ANY($1)`,
		slices.Collect(maps.Keys(names)))
	if err != nil {
		return nil, err
	}
	for _, link := range found {
		names[link.ID] = link
	}
	for i := range rows {
		r := &rows[i]
		page = append(page, click{
			At: r.At, Domain: names[r.Link].Hostname, Code: names[r.Link].Code, Bot: r.Bot(), QRScan: r.Scanned,
			Variant: int(r.Variant), Country: r.Country, Region: r.Region, City: r.City, Referrer: r.Referrer,
			Language: r.Language, Device: r.Device, Browser: r.Browser, OS: r.OS, UserAgent: r.UserAgent,
			UTM: clicks.SplitUTM(r.UTM), Cursor: r.Cursor,
		})
	}
	return page, nil
}
