package shlink

import (
	"context"
	"math"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"waypost/internal/analytics"
	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links"
)

// maxPageSize is what Shlink's own web client asks for.
const maxPageSize = 5000

type page struct {
	number, size int
	// whole is set when everything was asked for at once.
	whole bool
}

func (c call) page(defaultSize int) page {
	p := page{
		number: c.Number("page", 1, 1, math.MaxInt32), size: c.Number("itemsPerPage", defaultSize, -1, maxPageSize),
	}
	if p.whole = p.size < 1; p.whole {
		p.size = maxPageSize
	}
	return p
}

func (p page) offset() int { return (p.number - 1) * p.size }

func (p page) of(name string, items []object, total int) (any, error) {
	if p.whole && total > p.size {
		return nil, fault.At("itemsPerPage", fault.InvalidInput,
			"There are too many for one page. Set itemsPerPage to %d or less.", maxPageSize)
	}
	return object{name: object{"data": items, "pagination": object{
		"currentPage": p.number, "pagesCount": max(1, (total+p.size-1)/p.size), "itemsPerPage": p.size,
		"itemsInCurrentPage": len(items), "totalItems": total,
	}}}, nil
}

var orders = map[string]links.Order{
	"dateCreated": links.ByCreation, "shortCode": links.ByCode, "longUrl": links.ByURL, "title": links.ByTitle,
	"visits": links.ByRequests, "nonBotVisits": links.ByClicks,
}

func (a api) list(ctx context.Context, c call) (_ any, err error) {
	p := c.page(10)
	in := links.Selection{
		Filter: links.Filter{Search: c.Text("searchTerm")}, Since: c.Time("startDate"), Until: c.Time("endDate"),
		Descending: true, Offset: p.offset(), Limit: p.size,
	}
	if c.Choice("tagsMode", "any", "all") == "all" {
		in.Tags = c.List("tags")
	} else {
		in.AnyTags = c.List("tags")
	}
	c.Choice("excludeTagsMode", "any", "all") // It means nothing without excludeTags, which is refused.
	if orderBy := c.Text("orderBy"); orderBy != "" {
		field, direction, _ := strings.Cut(orderBy, "-")
		order, known := orders[field]
		if in.Order, in.Descending = order, direction == "DESC"; !known || (direction != "ASC" && direction != "DESC") {
			c.Refuse("orderBy", "must be a field and a direction, such as dateCreated-ASC")
		}
	}
	if named := c.Text("domain"); named != "" {
		if in.Hostname, err = a.Domains.Named(ctx, strings.TrimPrefix(named, "DEFAULT")); err != nil {
			return nil, err
		}
	}
	if err := c.Done(); err != nil {
		return nil, err
	}
	found, total, err := a.Links.Select(ctx, in)
	if err != nil {
		return nil, err
	}
	shown, err := a.present(ctx, found...)
	if err != nil {
		return nil, err
	}
	return p.of("shortUrls", shown, total)
}

func (a api) visits(ctx context.Context, c call) (any, error) {
	p, request := c.page(maxPageSize), analytics.Request{From: c.Time("startDate"), To: c.Time("endDate")}
	if request.To != nil {
		request.To = new(request.To.Add(time.Second)) // Shlink counts in seconds, and includes the last.
	}
	part := clicks.Listing{Offset: p.offset(), Limit: p.size, PeopleOnly: c.Flag("excludeBots", false)}
	found, err := a.find(ctx, c, access.AnalyticsRead)
	if err != nil {
		return nil, err
	}
	report, err := a.Analytics.LinkReport(ctx, found, request)
	if err != nil {
		return nil, err
	}
	visits, total, err := report.Visits(ctx, part)
	if err != nil {
		return nil, err
	}
	shown := make([]object, len(visits))
	for i, v := range visits {
		shown[i] = object{
			"date": inWords(&v.At), "referer": "", "userAgent": v.UserAgent, "potentialBot": v.Bot(),
			"visitLocation": location(v),
		}
		if v.Referrer != "" {
			shown[i]["referer"] = "https://" + v.Referrer + "/" // Only the host is stored.
		}
	}
	return p.of("visits", shown, total)
}

func location(v clicks.Row) object {
	country, err := language.ParseRegion(v.Country)
	if err != nil {
		return nil
	}
	return object{
		"countryCode": v.Country, "countryName": display.English.Regions().Name(country), "regionName": v.Region,
		"cityName": v.City,
		"latitude": nil, "longitude": nil, "timezone": nil, "isEmpty": false,
	}
}
