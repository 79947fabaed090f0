package exports

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"time"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/metadata"
	"waypost/internal/edge/routing"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/fair"
)

// click is one stored click. It has no visitor hash, which would let two exports be joined.
type click struct {
	At           time.Time   `json:"at" parquet:"at,timestamp(microsecond)"`
	Domain       string      `json:"domain" parquet:"domain,dict"`
	Code         string      `json:"code" parquet:"code,dict"`
	Bot          bool        `json:"bot" parquet:"bot"`
	QRScan       bool        `json:"qrScan" parquet:"qrScan"`
	Variant      int         `json:"variant" parquet:"variant"`
	Country      string      `json:"country" parquet:"country,dict"`
	Region       string      `json:"region" parquet:"region,dict"`
	City         string      `json:"city" parquet:"city,dict"`
	Referrer     string      `json:"referrer" parquet:"referrer,dict"`
	Language     string      `json:"language" parquet:"language,dict"`
	Device       string      `json:"device" parquet:"device,dict"`
	Browser      string      `json:"browser" parquet:"browser,dict"`
	OS           string      `json:"os" parquet:"os,dict"`
	UserAgent    string      `json:"userAgent" parquet:"userAgent,dict"`
	UTM          routing.UTM `json:"utm,omitzero" parquet:"-"`
	FlatUTM      `json:"-"`
	ID           string          `json:"id" parquet:"id"`
	LinkID       string          `json:"linkId" parquet:"linkId,dict"`
	ExternalID   *string         `json:"externalId" parquet:"externalId"`
	Metadata     metadata.Object `json:"metadata" parquet:"-"`
	MetadataText string          `json:"-" parquet:"metadata,dict"`
}

// FlatUTM is a routing.UTM as columns.
type FlatUTM struct {
	Source   string `parquet:"utmSource,dict"`
	Medium   string `parquet:"utmMedium,dict"`
	Campaign string `parquet:"utmCampaign,dict"`
	Term     string `parquet:"utmTerm,dict"`
	Content  string `parquet:"utmContent,dict"`
}

// UTMHeader names FlatUTM's cells.
var UTMHeader = []string{"utmSource", "utmMedium", "utmCampaign", "utmTerm", "utmContent"}

// Cells are for a CSV file.
func (u FlatUTM) Cells() []string { return []string{u.Source, u.Medium, u.Campaign, u.Term, u.Content} }

func clickTable(to io.Writer, format linkfile.Format, withUTM bool) Table[click] {
	header, utmColumns := []string{
		"at", "domain", "code", "bot", "qrScan", "variant", "country", "region", "city", "referrer", "language",
		"device", "browser", "os", "userAgent",
	}, 0
	if withUTM {
		utmColumns = len(UTMHeader)
	}
	header = slices.Concat(header, UTMHeader[:utmColumns], []string{"id", "linkId", "externalId", "metadata"})
	return NewTable(to, format, header, func(c *click) []string {
		return slices.Concat([]string{
			c.At.Format(time.RFC3339Nano), c.Domain, c.Code, strconv.FormatBool(c.Bot), strconv.FormatBool(c.QRScan),
			strconv.Itoa(c.Variant), c.Country, c.Region, c.City, c.Referrer, c.Language, c.Device, c.Browser, c.OS,
			c.UserAgent,
		}, c.Cells()[:utmColumns], []string{c.ID, c.LinkID, *cmp.Or(c.ExternalID, new("")), c.MetadataText})
	})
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
	table := clickTable(to, format, withUTM)
	query := clicks.Query{Scope: clicks.Scope{Tenant: caller.TenantID}, From: from, To: until}
	if query.Among, err = s.Links.Shown(ctx); err != nil {
		return err
	}
	for after := int64(-1); ; {
		var rows []clicks.Row
		var events []clicks.Event
		err := pages.Do(ctx, fair.Caller(ctx), func() (err error) {
			if rows, err = s.Clicks.List(ctx, query, clicks.Listing{Order: clicks.InPages, After: after}); err == nil {
				events, err = clicks.Describe(ctx, s.Store, rows)
			}
			return err
		})
		for i := 0; i < len(events) && err == nil; i++ {
			after, err = rows[i].Cursor, table.Write(clickOf(&events[i]))
		}
		if err != nil {
			return err
		} else if len(rows) == 0 {
			return table.Close()
		}
	}
}

func clickOf(e *clicks.Event) *click {
	c := &e.Data
	return &click{
		At: e.Timestamp, Domain: c.Domain, Code: c.ShortKey, Bot: c.Bot, QRScan: c.QRScan, Variant: c.Variant,
		Country: c.Country, Region: c.Region, City: c.City, Referrer: c.Referrer, Language: c.Language,
		Device: c.Device, Browser: c.Browser, OS: c.OS, UserAgent: c.UserAgent, UTM: c.UTM, FlatUTM: FlatUTM(c.UTM),
		ID: e.ID, LinkID: c.LinkID, ExternalID: c.ExternalID, Metadata: c.Metadata, MetadataText: c.Metadata.String(),
	}
}
