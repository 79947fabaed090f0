package yourls

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"waypost/internal/analytics"
	"waypost/internal/api/compat"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links"
)

const maxListed = 5000

var success = field{"message", "success"}

func (a api) act(ctx context.Context, o *compat.Options) (answer, error) {
	action := o.Text("action")
	if action == "url-stats" && o.Has("filter") && !o.Has("shorturl") {
		action = "stats" // The npm client asks for it by the wrong name.
	}
	switch action {
	case "shorturl":
		return a.shorten(ctx, o)
	case "expand":
		return a.expand(ctx, o)
	case "url-stats":
		return a.linkStats(ctx, o)
	case "stats":
		return a.list(ctx, o)
	case "db-stats":
		_, totals, err := a.selectWithTotals(ctx, o, links.Selection{})
		return answer{fields: record{{"db-stats", totals}, success}}, err
	case "update":
		return a.update(ctx, o)
	case "delete":
		return a.remove(ctx, o)
	default:
		return answer{}, fault.At("action", fault.InvalidInput,
			"The action %.40q is not supported here. Use shorturl, expand, url-stats, stats, db-stats, "+
				"update or delete.", action)
	}
}

func (a api) shorten(ctx context.Context, o *compat.Options) (answer, error) {
	in := links.CreateInput{
		Settings: links.Settings{URL: o.Required("url"), Title: o.Optional("title")}, Alias: o.Text("keyword"),
		Domain: o.Text("domain"),
	}
	in.ReuseExisting = in.Alias == "" && in.Title == nil // YOURLS gives one destination one link.
	if err := o.Done(); err != nil {
		return answer{}, err
	}
	l, err := a.Links.Create(ctx, in)
	if err != nil {
		return answer{}, err
	}
	return answer{simple: l.ShortURL, fields: record{
		{"url", record{
			{"keyword", l.Code}, {"url", l.URL}, {"title", titleOf(l.Link)}, {"date", dateOf(l.Link)}, {"ip", ""},
		}},
		{"status", "success"}, {"message", l.URL + " added to database"}, {"title", titleOf(l.Link)},
		{"shorturl", l.ShortURL},
	}}, nil
}

// find is the last to read an option. shorturl is a whole short URL, or a code.
func (a api) find(ctx context.Context, o *compat.Options, scope access.Scope) (links.Link, error) {
	code, domain := o.Required("shorturl"), o.Text("domain")
	if err := o.Done(); err != nil {
		return links.Link{}, err
	}
	if strings.Contains(code, "://") {
		domain, code = compat.SplitShortURL(compat.Unescaped(code))
	}
	return a.Links.Find(ctx, scope, domain, code)
}

func (a api) expand(ctx context.Context, o *compat.Options) (answer, error) {
	l, err := a.find(ctx, o, access.LinksRead)
	if err != nil {
		return answer{}, err
	}
	return answer{
		simple: l.URL, fields: record{
			{"keyword", l.Code}, {"shorturl", l.ShortURL}, {"longurl", l.URL}, {"title", titleOf(l)}, success,
		},
	}, nil
}

func (a api) linkStats(ctx context.Context, o *compat.Options) (answer, error) {
	l, err := a.find(ctx, o, access.LinksRead)
	if err != nil {
		return answer{}, err
	}
	totals, err := compat.Totals(ctx, a.App, l)
	return answer{fields: record{{"link", present(l, totals[l.ID].Clicks)}, success}}, err
}

func (a api) list(ctx context.Context, o *compat.Options) (answer, error) {
	filter := o.Choice("filter", "top", "bottom", "last")
	in := links.Selection{
		Order: links.ByClicks, Descending: filter != "bottom", Offset: o.Number("start", 0, 0, math.MaxInt32),
		Limit: o.Number("limit", 10, 0, maxListed),
	}
	if filter == "last" {
		in.Order = links.ByCreation
	}
	page, overall, err := a.selectWithTotals(ctx, o, in)
	if err != nil {
		return answer{}, err
	}
	totals, err := compat.Totals(ctx, a.App, page...)
	var listed record
	for i, l := range page {
		listed = append(listed, field{"link_" + strconv.Itoa(i+1), present(l, totals[l.ID].Clicks)})
	}
	fields := record{{"links", listed}, {"stats", overall}, success}
	if len(page) == 0 {
		fields = fields[1:] // Scripts stop when links is absent.
	}
	return answer{fields: fields}, err
}

// selectWithTotals also returns the figures of the whole tenant.
func (a api) selectWithTotals(
	ctx context.Context, o *compat.Options, in links.Selection,
) ([]links.Link, record, error) {
	subject, err := analytics.OfTenant(ctx, "")
	if err = cmp.Or(err, o.Done()); err != nil {
		return nil, nil, err
	}
	page, count, err := a.Links.Select(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	report, err := a.Analytics.Report(ctx, subject, analytics.Request{})
	if err != nil {
		return nil, nil, err
	}
	totals, err := report.Totals(ctx)
	return page, record{{"total_links", count}, {"total_clicks", totals.Clicks}}, err
}

// update and remove are as in YOURLS's usual plugins for them.
func (a api) update(ctx context.Context, o *compat.Options) (answer, error) {
	in := links.UpdateInput{Settings: links.Settings{URL: o.Required("url")}}
	switch title := o.Text("title"); title {
	case "", "keep":
	case "auto":
		o.Refuse("title", "is not supported as auto")
	default:
		in.Title = &title
	}
	l, err := a.find(ctx, o, access.LinksWrite)
	if err == nil {
		_, err = a.Links.Update(ctx, l.ID, in)
	}
	return answer{simple: "updated", fields: record{{"message", "success: updated"}}}, err
}

func (a api) remove(ctx context.Context, o *compat.Options) (answer, error) {
	l, err := a.find(ctx, o, access.LinksWrite)
	if err == nil {
		_, err = a.Links.Delete(ctx, l.ID)
	}
	return answer{simple: "deleted", fields: record{{"message", "success: deleted"}}}, err
}

func present(l links.Link, clicks int64) record {
	return record{
		{"shorturl", l.ShortURL}, {"url", l.URL}, {"title", titleOf(l)}, {"timestamp", dateOf(l)}, {"ip", ""},
		{"clicks", clicks},
	}
}

func titleOf(l links.Link) string { return *cmp.Or(l.Title, &l.URL) }

func dateOf(l links.Link) string { return l.CreatedAt.UTC().Format(time.DateTime) }
