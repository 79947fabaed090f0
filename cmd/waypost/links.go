package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"

	"waypost/client"
	"waypost/internal/api/apiclient"
	"waypost/internal/api/compat"
	"waypost/internal/api/rest"
	"waypost/internal/core/metadata"
	"waypost/internal/core/paging"
)

// LinksClient is the flags that every `waypost links` command has.
type LinksClient struct {
	apiclient.Flags
	JSON bool `name:"json" help:"Print JSON, as the REST API gives it."`
}

// AfterApply gives kong the client, for each command that takes one.
func (c LinksClient) AfterApply(parsed *kong.Context) error { return parsed.BindToProvider(c.Client) }

// NamedLink is the argument of a command on one link.
type NamedLink struct {
	Link   string `arg:"" help:"A code, or a whole short URL."`
	Domain string `help:"The code's hostname, where you have the code on several."`
}

func (n NamedLink) address() (code string, domain *string, err error) {
	host, code := compat.Address(n.Link)
	if code == "" {
		return "", nil, errors.New("give a link's code, or its whole short URL")
	}
	return code, apiclient.Given(cmp.Or(host, n.Domain)), nil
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
	ExternalID     string     `placeholder:"TEXT" help:"Your own name for it."`
	Metadata       jsonObject `placeholder:"JSON" help:"Your own object."`
	IdempotencyKey string     `placeholder:"TEXT" help:"A repeat with the same key gives the first link, free."`
}

func (c linksCreateCommand) Run(ctx context.Context, api *client.Client) error {
	wanted := client.NewLink{
		URL: &c.URL, Alias: apiclient.Given(c.Alias), Domain: apiclient.Given(c.Domain), Title: c.Title,
		IdempotencyKey: apiclient.Given(c.IdempotencyKey), Tags: apiclient.GivenList(c.Tag), ExpiresAt: c.ExpiresAt,
		ExternalID: apiclient.Given(c.ExternalID),
	}
	if c.Metadata.fields != nil {
		wanted.Metadata = new(map[string]any(c.Metadata.fields))
	}
	made, err := apiclient.Read[rest.ChangedLink](api.CreateLink(ctx, nil, wanted))
	if err != nil {
		return err
	}
	return c.show(made, []any{made.ShortURL})
}

// jsonObject is a flag's value.
type jsonObject struct{ fields metadata.Object }

func (o *jsonObject) UnmarshalText(text []byte) error { return json.Unmarshal(text, &o.fields) }

type linksListCommand struct {
	LinksClient
	Search string   `help:"Text to find in the code, destination or title."`
	Tag    []string `help:"Only links with this tag. Repeat it for several."`
	Limit  uint32   `default:"50" help:"How many to list; 0 lists all."`
}

func (c linksListCommand) Run(ctx context.Context, api *client.Client) error {
	query, found := client.ListLinksParams{Search: apiclient.Given(c.Search), Tag: apiclient.GivenList(c.Tag)},
		[]rest.Link{}
	for {
		size := paging.MaxSize
		if c.Limit > 0 {
			size = min(size, int(c.Limit)-len(found))
		}
		if size <= 0 {
			fmt.Fprintln(os.Stderr, "There are more links than these. --limit 0 lists all.")
			break
		}
		query.Limit = new(int64(size))
		page, err := apiclient.Read[rest.LinkPage](api.ListLinks(ctx, &query))
		if err != nil {
			return err
		}
		if found, query.Cursor = append(found, page.Items...), page.NextCursor; page.NextCursor == nil {
			break
		}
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
	NamedLink
	From     *time.Time `placeholder:"TIME" help:"The first instant that counts, as 2030-01-31T09:00:00Z."`
	To       *time.Time `placeholder:"TIME" help:"The first instant that does not count."`
	Interval string     `enum:"hour,day,month" default:"day" help:"The step of the series in JSON: hour, day or month."`
}

const sharesShown = 5

func (c linksStatsCommand) Run(ctx context.Context, api *client.Client) error {
	code, domain, err := c.address()
	if err != nil {
		return err
	}
	stats, err := apiclient.Read[rest.LinkStats](api.GetLinkStats(ctx, code, &client.GetLinkStatsParams{
		Domain: domain, From: c.From, To: c.To,
		Interval: new(client.GetLinkStatsParamsInterval(strings.ToUpper(c.Interval))),
	}))
	if err != nil {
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
