package imports

// This file sums up the staged rows for a person who must decide whether to go ahead.

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"waypost/internal/edge/destination"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/store"
)

const (
	mostMoves   = 20
	mostLosses  = 20
	mostSamples = 5
)

// Preview is what a run would do. Its JSON form is stored.
type Preview struct {
	New       int `json:"new"`
	Present   int `json:"present"`
	Changed   int `json:"changed"`
	Conflicts int `json:"conflicts"`
	Invalid   int `json:"invalid"`
	// Cost is the most that the run charges, in minor units.
	Cost     int64    `json:"cost"`
	Domains  []Move   `json:"domains"`
	Samples  []Sample `json:"samples"`
	Sheets   []Sheet  `json:"sheets,omitempty"`
	Losses   []Loss   `json:"losses,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	withoutClicks, withoutCodes, inExactCase, repeats int
}

// Move is where the rows of one short domain at the source go.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
	Rows int    `json:"rows"`
}

// Sample is a link as it will be made.
type Sample struct {
	Hostname  string     `json:"hostname"`
	Code      string     `json:"code"`
	URL       string     `json:"url"`
	Title     string     `json:"title"`
	CreatedAt *time.Time `json:"createdAt,omitempty"`
	Clicks    *int64     `json:"clicks,omitempty"`
}

// Sheet is one of a workbook's that holds links.
type Sheet struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
}

// Loss is something that links do at their source, and would not do here.
type Loss struct {
	What string `json:"what"`
	Rows int    `json:"rows"`
}

func newPreview(layout linkfile.Layout) Preview {
	p := Preview{Domains: []Move{}, Samples: []Sample{}}
	for _, name := range layout.Sheets {
		p.Sheets = append(p.Sheets, Sheet{Name: name})
	}
	return p
}

func (p *Preview) countRow(from string, c *links.Candidate) {
	if len(p.Sheets) > 0 {
		p.Sheets[max(0, slices.IndexFunc(p.Sheets, func(s Sheet) bool { return s.Name == c.Source.Sheet }))].Rows++
	}
	if c.Source.Shortfall {
		p.Warnings = append(p.Warnings, c.Source.Problem)
	}
	if c.Source.UnreadTotal != "" {
		p.withoutClicks++
	}
	i := slices.IndexFunc(p.Domains, func(m Move) bool { return m.From == from })
	switch {
	case c.Verdict == links.Invalid:
	case i >= 0:
		p.Domains[i].Rows++
	case len(p.Domains) < mostMoves:
		p.Domains = append(p.Domains, Move{From: from, To: c.On.Hostname, Rows: 1})
	}
}

// countAssessed notes what only the database could tell.
func (p *Preview) countAssessed(c *links.Candidate) {
	if c.Verdict == links.Fresh && c.Source.Code == "" {
		p.withoutCodes++
	}
	if c.Difference.ExactCase {
		p.inExactCase++
	}
}

// weighLosses leaves out a new link that would not act as at its source, unless that has been accepted.
func (p *Preview) weighLosses(c *links.Candidate, accepted bool) {
	if c.Verdict != links.Fresh || len(c.Source.Losses) == 0 {
		return
	}
	for _, what := range c.Source.Losses {
		if i := slices.IndexFunc(p.Losses, func(l Loss) bool { return l.What == what }); i >= 0 {
			p.Losses[i].Rows++
		} else if len(p.Losses) < mostLosses {
			p.Losses = append(p.Losses, Loss{storable(what).String, 1})
		}
	}
	if !accepted {
		c.Verdict, c.Reason = links.Invalid, "The link would lose "+strings.Join(c.Source.Losses, ", and ")+"."
	}
}

// summarise comes once every row is staged.
func (w *work) summarise(ctx context.Context, p *Preview) error {
	if err := w.settleRepeats(ctx); err != nil {
		return err
	}
	err := w.Store.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE verdict = 'new'), count(*) FILTER (WHERE verdict = 'present'),
			count(*) FILTER (WHERE verdict = 'changed'), count(*) FILTER (WHERE verdict = 'conflict'),
			count(*) FILTER (WHERE verdict = 'invalid'), count(*) FILTER (WHERE verdict = 'present' AND claim = '')
		FROM import_rows WHERE import_id = $1`, w.ID,
	).Scan(&p.New, &p.Present, &p.Changed, &p.Conflicts, &p.Invalid, &p.repeats)
	if err != nil {
		return err
	}
	if p.Samples, err = w.samples(ctx); err != nil {
		return err
	}
	room, err := w.Wallets.Room(ctx)
	p.Cost, p.Warnings = room.Quote(p.New), append(p.Warnings, w.warnings(p, room.Quota)...)
	return err
}

// settleRepeats takes the claim from each row that repeats an earlier one, so that the run leaves it as it is.
func (w *work) settleRepeats(ctx context.Context) error {
	return w.Store.InTx(ctx, func(tx *store.Tx) error {
		// The table's statistics know nothing of this import yet.
		tx.Queue(ctx, `SET LOCAL enable_nestloop = off`)
		tx.Queue(ctx, `
			UPDATE import_rows r SET claim = '', verdict = CASE WHEN same THEN 'present' ELSE 'conflict' END,
				reason = CASE WHEN NOT same THEN 'Line ' || first_line || CASE WHEN $2 THEN (
					SELECT ' of “' || (convert_from(content, 'UTF8')::json ->> 'sheet') || '”' FROM import_rows
					WHERE import_id = $1 AND number = first_number
				) ELSE '' END || ' has this code too, with another destination.' END
			FROM (
				SELECT number, row_number() OVER claims AS place, first_value(line) OVER claims AS first_line,
					first_value(number) OVER claims AS first_number,
					url_digest = first_value(url_digest) OVER claims AS same
				FROM import_rows
				WHERE import_id = $1 AND claim <> '' WINDOW claims AS (PARTITION BY claim ORDER BY number)
			) repeats WHERE place > 1 AND r.import_id = $1 AND r.number = repeats.number`,
			w.ID, len(w.Layout.Sheets) > 1)
		w.set(ctx, tx, `touched_at = $3`, w.Now())
		return nil
	})
}

func (w *work) samples(ctx context.Context) ([]Sample, error) {
	staged, err := store.Rows[stagedRow](ctx, w.Store, `
		SELECT claim, hostname, verdict, content FROM import_rows WHERE import_id = $1 AND verdict = 'new'
		ORDER BY number LIMIT $2`, w.ID, mostSamples)
	samples := make([]Sample, len(staged))
	for i := 0; i < len(staged) && err == nil; i++ {
		var row linkfile.Row
		err = json.Unmarshal(staged[i].Content, &row)
		parsed, _ := destination.ParseAny(row.URL) // It has been parsed before, unless it is no redirect's.
		location := cmp.Or(parsed.Location, row.URL)
		samples[i] = Sample{staged[i].Hostname, row.Code, location, row.Title, row.CreatedAt, row.Clicks}
	}
	return samples, err
}

// notInCSV is what a service leaves out of its CSV, so that no row can show it.
var notInCSV = map[string]string{
	linkfile.Shlink: "Shlink's CSV has no redirect rules, validity dates or visit limits. " +
		"If your links have any, read the Shlink account instead.",
	linkfile.Dub: "Dub's CSV has no targeting, expiry dates or passwords. " +
		"If your links have any, import the JSON that Dub's API gives instead.",
}

func (w *work) warnings(p *Preview, quota *int64) (warnings []string) {
	warn := func(holds bool, format string, args ...any) {
		if holds {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	if quota != nil {
		warn(int64(p.New) > *quota, "The workspace's quota has room for %d of the %d new links, so the import will "+
			"pause there. Delete some links, or ask the operator for more.", *quota, p.New)
	}
	warn(p.withoutClicks > 0, "%s refused the click totals of %d of the links, which will start from 0. "+
		"A later import with updating turned on can bring them.", w.Layout.Source, p.withoutClicks)
	warn(p.withoutCodes > 0, "Rows with no code: %d. Each gets a new one, so no old address leads to it.",
		p.withoutCodes)
	warn(p.inExactCase > 0, "Links that match in any case at their source, but are here already in one exact case: "+
		"%d. An import cannot change that.", p.inExactCase)
	warn(p.repeats > 0, "Rows that repeat an earlier row: %d. They are counted as here already.", p.repeats)
	warn(len(w.Layout.OtherSheets) > 0, "No links are read from these sheets: %s.", quoted(w.Layout.OtherSheets))
	var ignored []string
	hasMore := false // than its source's CSV has
	for _, column := range w.Layout.Columns {
		hasMore = hasMore || column.Field == linkfile.FieldExpiresAt || column.Name == "key"
		if column.Field == linkfile.FieldIgnored && len(column.Samples) > 0 {
			ignored = append(ignored, column.Name)
		}
	}
	warn(len(ignored) > 0 && w.Layout.Source != linkfile.Own, "These columns are left out: %s.", quoted(ignored))
	warn(w.IsFile && !hasMore && notInCSV[w.Layout.Source] != "", "%s", notInCSV[w.Layout.Source])
	return warnings
}

func quoted(names []string) string {
	if len(names) > 12 {
		return fmt.Sprintf("%s and %d more", quoted(names[:10]), len(names)-10)
	}
	return "“" + strings.Join(names, "”, “") + "”"
}
