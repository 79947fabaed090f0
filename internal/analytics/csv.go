package analytics

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/conversions"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/core/spreadsheet"
	"waypost/internal/links/campaigns"
)

// resultColumns follow a file's others. There is one for each currency of the whole, in major units.
type resultColumns struct{ whole conversions.Results }

func (r *Report) resultColumns(ctx context.Context) (columns resultColumns, err error) {
	if !r.withoutConversions {
		columns.whole, err = r.Results(ctx)
	}
	return columns, err
}

func (c resultColumns) wanted() bool { return !c.whole.IsZero() }

func (c resultColumns) header(before ...string) []string {
	if before[0] = spreadsheet.BOM + before[0]; c.wanted() {
		before = append(before, "leads", "sales", "conversion rate")
	}
	for _, money := range c.whole.Revenue {
		before = append(before, "revenue "+string(money.Currency))
	}
	return before
}

// row has two cells of text, the clicks and the results.
func (c resultColumns) row(first, second string, f Figures) []string {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	cells, rate := []string{spreadsheet.Text(first), spreadsheet.Text(second), number(f.Clicks)}, ""
	if share := f.ConversionRate(); share != nil {
		rate = strconv.FormatFloat(*share, 'f', 4, 64)
	}
	if c.wanted() {
		cells = append(cells, number(f.Leads), number(f.Sales), rate)
	}
	for _, money := range c.whole.Revenue {
		cells = append(cells, wallet.Money{Amount: f.In(money.Currency), Currency: money.Currency}.Decimal())
	}
	return cells
}

// sheet gathers the sections of a report's file.
type sheet struct {
	resultColumns
	rows   [][]string
	clicks int64
}

// count adds a row that has no results.
func (s *sheet) count(section, value string, n int64) {
	row := s.row(section, value, Figures{Clicks: n})
	clear(row[3:])
	s.rows = append(s.rows, row)
}

// section adds lines, and what they leave of the whole.
func (s *sheet) section(name string, lines []Line) {
	rest := Figures{Clicks: s.clicks}
	rest.Add(s.whole)
	for _, line := range lines {
		s.rows = append(s.rows, s.row(name, line.Value, line.Figures))
		rest.Clicks -= line.Clicks
		rest.Subtract(line.Results)
	}
	owed := slices.ContainsFunc(rest.Revenue, func(money wallet.Money) bool { return money.Amount != 0 })
	if len(lines) > 0 && (rest.Clicks > 0 || rest.Leads+rest.Sales > 0 || owed) {
		s.rows = append(s.rows, s.row(name, "(others)", rest))
	}
}

// CSV returns the whole report as one table, with a section for each part. Times are in the tenant's zone.
func (r *Report) CSV(ctx context.Context, by calendar.Interval) (string, error) {
	ctx = access.InTenant(ctx, r.tenant)
	totals, err := r.Totals(ctx)
	if err != nil {
		return "", err
	}
	series, seriesErr := r.Series(ctx, by)
	columns, columnsErr := r.resultColumns(ctx)
	routes, routesErr := r.routeNames(ctx)
	if err := cmp.Or(seriesErr, columnsErr, routesErr); err != nil {
		return "", err
	}
	s := &sheet{columns, [][]string{columns.header("section", "value", "count")}, totals.Clicks}
	for _, selection := range r.selections {
		conditions, err := r.service.inWords(ctx, selection, routes)
		if err != nil {
			return "", err
		}
		for _, condition := range conditions {
			s.count("filter", condition, totals.Clicks)
		}
	}
	s.section("total", []Line{{"clicks", Figures{totals.Clicks, columns.whole}}})
	s.count("total", "QR scans among them", totals.Scans)
	s.count("total", "bot clicks", totals.BotClicks)
	s.count("total", "visitors (estimate)", totals.EstimatedVisitors)
	for _, point := range series {
		s.count(string(by), point.At.In(r.zone).Format(time.RFC3339), point.Clicks)
	}
	if err := cmp.Or(r.addChannels(ctx, s), r.addBreakdowns(ctx, s, routes)); err != nil {
		return "", err
	}
	var file strings.Builder
	err = csv.NewWriter(&file).WriteAll(s.rows)
	return file.String(), err
}

func (r *Report) addChannels(ctx context.Context, s *sheet) error {
	id := cmp.Or(r.selections[0].Campaign, r.selections[1].Campaign)
	if id == nil {
		return nil
	}
	campaign, err := campaigns.Find(ctx, r.service.Store, *id)
	if err != nil {
		return err
	}
	lines, err := r.Channels(ctx, campaign)
	s.section("channel", lines)
	return err
}

func (r *Report) addBreakdowns(ctx context.Context, s *sheet, routes map[string]string) error {
	top, err := r.TopLinks(ctx, new(clicks.MaxTopLinks), s.wanted())
	var lines []Line
	for _, link := range top {
		lines = append(lines, Line{link.ShortURL, link.Figures})
	}
	s.section("link", lines)
	for d := rollup.Link + 1; d < rollup.Dimensions && err == nil; d++ {
		if d == rollup.Variant && r.query.Link == uuid.Nil {
			continue // One link's first rule is not another's.
		}
		lines, _, err = r.lines(ctx, d, 10*rollup.MaxValues, s.wanted())
		if d >= rollup.UTMSource && len(lines) == 1 && lines[0].Value == "" {
			continue
		}
		for i := range lines {
			lines[i].Value = valueName(d, lines[i].Value, routes)
		}
		s.section(NameOf(d), lines)
	}
	for _, d := range []rollup.Dimension{ByDomain, ByTag} {
		if err != nil || r.query.Link != uuid.Nil || d == ByTag && r.public {
			break
		}
		lines, _, err = r.lines(ctx, d, 10*rollup.MaxValues, s.wanted())
		if len(lines) == 1 && (d == ByDomain || lines[0].Value == "") {
			continue
		}
		for _, line := range lines { // Tags overlap, so they leave no remainder to tell of.
			s.rows = append(s.rows, s.row(NameOf(d), valueName(d, line.Value, nil), line.Figures))
		}
	}
	return err
}

// WriteRanking writes every link that had a click or a result, as CSV. The report must be WithShares.
func (r *Report) WriteRanking(ctx context.Context, to io.Writer, rank Rank) error {
	const linksAtOnce = 2000
	all, _, err := r.inRank(ctx, rank)
	columns, columnsErr := r.resultColumns(ctx)
	if err := cmp.Or(err, columnsErr); err != nil {
		return err
	}
	table := csv.NewWriter(to)
	err = table.WriteAll([][]string{columns.header("link", "title", "clicks")})
	for some := range slices.Chunk(all, linksAtOnce) {
		if err := cmp.Or(err, r.name(ctx, some)); err != nil {
			return err
		}
		rows := make([][]string, len(some))
		for i, link := range some {
			rows[i] = columns.row(link.ShortURL, *cmp.Or(link.Title, new("")), link.Figures)
		}
		err = table.WriteAll(rows)
	}
	return err
}

func valueName(d rollup.Dimension, value string, routes map[string]string) string {
	if d == rollup.Variant {
		value = cmp.Or(routes[value], value)
	}
	return cmp.Or(value, "(none)")
}

// routeNames are a link's rules and variants as the screen names them, by number. A shared page shows no destination.
func (r *Report) routeNames(ctx context.Context) (map[string]string, error) {
	routes, err := r.service.Links.Routes(ctx, r.query.Link)
	names := map[string]string{}
	for _, route := range routes {
		if route.Ended {
			route.Name += " (ended)"
		}
		if !r.public {
			route.Name += " · " + route.URL
		}
		names[strconv.Itoa(route.Number)] = route.Name
	}
	return names, err
}
