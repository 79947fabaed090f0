package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"waypost/internal/api/apiclient"
	"waypost/internal/api/compat"
	"waypost/internal/api/rest"
	"waypost/internal/core/paging"
)

// callTimeout is a little longer than the server's own.
const callTimeout = 40 * time.Second

// LinksClient is the flags that every `waypost links` command has.
type LinksClient struct {
	apiclient.Flags
	JSON bool `name:"json" help:"Print JSON, as the REST API gives it."`
}

func (c LinksClient) call(ctx context.Context, method, path string, input, result any) error {
	client, err := c.Client()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return client.JSON(ctx, method, rest.Prefix+path, input, result)
}

// show prints the value as JSON, or else the rows in columns.
func (c LinksClient) show(value any, rows ...[]any) error {
	if c.JSON {
		encoded, err := json.Marshal(value)
		if err == nil {
			_, err = fmt.Println(apiclient.PrintableJSON(encoded))
		}
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = apiclient.Printable(fmt.Sprint(cell))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

type linksCreateCommand struct {
	LinksClient
	URL            string     `arg:"" help:"The destination."`
	Alias          string     `help:"The code to use in place of a random one."`
	Domain         string     `help:"A shared or verified hostname, in place of your default."`
	Title          *string    `help:"A name for your own use."`
	Tag            []string   `help:"A tag. Repeat it for several."`
	ExpiresAt      *time.Time `placeholder:"TIME" help:"When it ends, as 2030-01-31T09:00:00Z."`
	IdempotencyKey string     `placeholder:"TEXT" help:"A repeat with the same key gives the first link, free."`
}

func (c linksCreateCommand) Run(ctx context.Context) error {
	var made rest.ChangedLink
	err := c.call(ctx, http.MethodPost, "/links", rest.NewLink{
		URL: &c.URL, Alias: c.Alias, Domain: c.Domain, IdempotencyKey: c.IdempotencyKey,
		LinkOptions: rest.LinkOptions{Title: c.Title, Tags: c.Tag, ExpiresAt: c.ExpiresAt},
	}, &made)
	if err != nil {
		return err
	}
	return c.show(made, []any{made.ShortURL})
}

type linksListCommand struct {
	LinksClient
	Search string   `help:"Text to find in the code, destination or title."`
	Tag    []string `help:"Only links with this tag. Repeat it for several."`
	Limit  uint32   `default:"50" help:"How many to list; 0 lists all."`
}

func (c linksListCommand) Run(ctx context.Context) error {
	query, found := url.Values{"search": {c.Search}, "tag": c.Tag}, []rest.Link{}
	for {
		size := paging.MaxSize
		if c.Limit > 0 {
			size = min(size, int(c.Limit)-len(found))
		}
		if size <= 0 {
			fmt.Fprintln(os.Stderr, "There are more links than these. --limit 0 lists all.")
			break
		}
		query.Set("limit", strconv.Itoa(size))
		var page rest.LinkPage
		if err := c.call(ctx, http.MethodGet, "/links?"+query.Encode(), nil, &page); err != nil {
			return err
		}
		if found = append(found, page.Items...); page.NextCursor == nil {
			break
		}
		query.Set("cursor", *page.NextCursor)
	}
	rows := [][]any{{"SHORT URL", "CLICKS", "STATE", "CREATED", "TITLE", "DESTINATION"}}
	for _, l := range found {
		rows = append(rows,
			[]any{l.ShortURL, l.Clicks, strings.ToLower(l.State), l.CreatedAt.Format(time.DateOnly), *cmp.Or(l.Title,
				new("-")), l.LongURL})
	}
	return c.show(found, rows...)
}

type linksStatsCommand struct {
	LinksClient
	Link     string `arg:"" help:"A code, or a whole short URL."`
	Domain   string `help:"The code's hostname, where you have the code on several."`
	From     string `placeholder:"TIME" help:"The first instant that counts, as 2030-01-31T09:00:00Z."`
	To       string `placeholder:"TIME" help:"The first instant that does not count."`
	Interval string `enum:"hour,day,month" default:"day" help:"The step of the series in JSON: hour, day or month."`
}

const sharesShown = 5

func (c linksStatsCommand) Run(ctx context.Context) error {
	if strings.Contains(c.Link, "://") {
		c.Domain, c.Link = compat.SplitShortURL(compat.Unescaped(c.Link))
	}
	if c.Link == "" {
		return errors.New("give a link's code, or its whole short URL")
	}
	query := url.Values{"domain": {c.Domain}, "from": {c.From}, "to": {c.To}, "interval": {strings.ToUpper(c.Interval)}}
	var stats rest.LinkStats
	if err := c.call(ctx, http.MethodGet, "/links/"+url.PathEscape(c.Link)+"/stats?"+query.Encode(), nil,
		&stats); err != nil {
		return err
	}
	rows := [][]any{{"Link", stats.ShortURL}, {"Clicks", stats.Clicks}, {
		"Visitors (estimated)", stats.EstimatedVisitors,
	}, {"QR scans", stats.Scans}, {"Bots", stats.BotClicks}}
	if stats.ImportedClicks > 0 {
		rows = append(rows, []any{"Imported clicks, besides", stats.ImportedClicks})
	}
	for _, by := range []struct{ name, unknown string }{
		{"country", "unknown"}, {"referrer", "direct"}, {"device", "unknown"},
	} {
		top := stats.Breakdowns[by.name].Top
		var shares []string
		for _, share := range top[:min(len(top), sharesShown)] {
			shares = append(shares, fmt.Sprintf("%s %d", *cmp.Or(share.Value, &by.unknown), share.Clicks))
		}
		if len(shares) > 0 {
			rows = append(rows, []any{"Most by " + by.name, strings.Join(shares, ", ")})
		}
	}
	return c.show(stats, rows...)
}
