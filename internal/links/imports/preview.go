package imports

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/store"
)

const (
	stagedAtOnce = 2000
	mostMoves    = 20
	mostSamples  = 5
)

// preview reads every row, and stores it with what a run would do about it.
func (w *work) preview(ctx context.Context) error {
	standing, err := w.Trust.Current(ctx)
	if w.mostRows, w.mostBytes = linkfile.MaxRows, 4*linkfile.MaxBytes; !standing.TrustedOnOwnDomains {
		w.mostRows, w.mostBytes = untrustedRows, 4*untrustedBytes
	}
	if err != nil {
		return err
	}
	if err := w.dropRows(ctx, w.ID, true); err != nil {
		return err
	}
	if err := w.keepAccount(ctx); err != nil {
		return err
	}
	file, err := w.fetchFile(ctx, w.ID)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if !w.IsFile {
		return w.stageAll(ctx, func(each func(linkfile.Row) error) error { return eachKept(file, each) })
	}
	zone, _ := calendar.Zone(cmp.Or(w.Options.TimeZone, "UTC"))
	options := linkfile.Options{Columns: w.Options.Columns, DateOrder: w.Options.DateOrder, Zone: zone}
	question, err := w.inspect(ctx, file, options)
	if err != nil {
		return err
	} else if question != "" {
		return w.setNow(ctx, `state = $3, message = $4, layout = $5`, NeedsInput, question, w.Layout)
	}
	return w.stageAll(ctx, func(each func(linkfile.Row) error) error { return linkfile.Read(ctx, file, options, each) })
}

// inspect finds the layout, and what must be asked before the rows can be read.
func (w *work) inspect(ctx context.Context, file *os.File, options linkfile.Options) (question string, err error) {
	w.Layout, err = linkfile.Inspect(ctx, file, options)
	if fault.CodeOf(err) == fault.InvalidInput && options.Columns != nil {
		// A wrong choice of columns can be made again, without another upload.
		question, options.Columns = err.Error(), nil
		w.Layout, err = linkfile.Inspect(ctx, file, options)
	} else if w.Layout.NeedsColumns {
		question = "Say what each column holds: we are not sure which has the destinations."
	}
	return cmp.Or(question, w.Layout.AmbiguousDate), err
}

func (w *work) setNow(ctx context.Context, assignments string, args ...any) error {
	return w.Store.InTx(ctx, func(tx *store.Tx) error {
		w.set(ctx, tx, assignments, args...)
		return nil
	})
}

func (w *work) errTooMany() error {
	if w.mostRows == untrustedRows {
		return fault.New(fault.QuotaExceeded,
			"A new workspace can import up to 100,000 rows at once. Add funds, or ask for more in its settings.")
	}
	return fault.New(fault.InvalidInput, "There are more than 5,000,000 links. Import them in parts.")
}

func (w *work) stageAll(ctx context.Context, read func(each func(linkfile.Row) error) error) error {
	w.read.Store(0)
	preview := Preview{Domains: []Move{}, Samples: []Sample{}}
	var chunk []*links.Candidate
	var size int
	err := read(func(row linkfile.Row) (err error) {
		host := hostOf(row)
		c := w.homes.candidate(row, host)
		preview.countMove(host, c)
		chunk, size = append(chunk, c), size+len(row.URL)+len(row.Notes)
		if len(chunk) == stagedAtOnce || size > 4*partBytes {
			err = w.stage(ctx, chunk, &preview)
			chunk, size = chunk[:0], 0
		}
		return err
	})
	if err == nil {
		err = w.stage(ctx, chunk, &preview)
	}
	if err == nil && w.read.Load() == 0 {
		err = fault.New(fault.InvalidInput, "There are no links in it.")
	}
	if err == nil {
		err = w.count(ctx, &preview)
	}
	if err != nil {
		return err
	}
	return w.setNow(ctx, `state = $3, layout = $4, preview = $5, row_count = $6`, Ready, w.Layout,
		preview, w.read.Load())
}

func (p *Preview) countMove(from string, c *links.Candidate) {
	i := slices.IndexFunc(p.Domains, func(m Move) bool { return m.From == from })
	switch {
	case c.Verdict == links.Invalid:
	case i >= 0:
		p.Domains[i].Rows++
	case len(p.Domains) < mostMoves:
		p.Domains = append(p.Domains, Move{From: from, To: c.On.Hostname, Rows: 1})
	}
}

func (w *work) stage(ctx context.Context, chunk []*links.Candidate, preview *Preview) error {
	first := w.read.Add(int64(len(chunk))) - int64(len(chunk))
	if w.read.Load() > w.mostRows {
		return w.errTooMany()
	}
	if err := w.Links.Assess(ctx, chunk, false); err != nil {
		return err
	}
	return w.Store.InTx(ctx, func(tx *store.Tx) error {
		// Holding the import's row keeps a worker that has lost it from adding to the next one's rows.
		w.set(ctx, tx, `touched_at = $3`, w.Now())
		err := tx.CopyFrom(access.AcrossTenants(ctx), "import_rows",
			[]string{"import_id", "number", "line", "url_digest", "claim", "hostname", "verdict", "reason", "content"},
			pgx.CopyFromSlice(len(chunk), func(i int) ([]any, error) {
				c := chunk[i]
				preview.sample(c)
				claim, digest := c.Claim()
				content, err := json.Marshal(c.Source)
				hostname := cmp.Or(c.On, &ent.Domain{}).Hostname
				return []any{
					[16]byte(w.ID), first + int64(i), c.Source.Line, digest, claim, hostname, string(c.Verdict),
					storable(c.Reason), content,
				}, err
			}))
		return err
	})
}

// storable returns a reason as Postgres can hold it, whatever it quotes of the row.
func storable(reason string) pgtype.Text {
	return pgtype.Text{
		String: strings.ReplaceAll(strings.ToValidUTF8(reason, "\ufffd"), "\x00", "\ufffd"), Valid: reason != "",
	}
}

func (p *Preview) sample(c *links.Candidate) {
	if c.Verdict == links.Fresh && len(p.Samples) < mostSamples {
		p.Samples = append(p.Samples,
			Sample{c.On.Hostname, c.Source.Code, c.Link.URL, c.Source.Title, c.Source.CreatedAt, c.Source.Clicks})
	}
}

// count first settles the rows that repeat an earlier one. They lose their claim, so the run leaves them as they are.
func (w *work) count(ctx context.Context, p *Preview) error {
	err := w.Store.InTx(ctx, func(tx *store.Tx) error {
		// The table's statistics know nothing of this import yet.
		if err := tx.Write(ctx, `SET LOCAL enable_nestloop = off`); err != nil {
			return err
		}
		if err := tx.Write(ctx, `
			UPDATE import_rows r SET claim = '', verdict = CASE WHEN same THEN 'present' ELSE 'conflict' END,
				reason = CASE WHEN NOT same THEN 'Line ' || first_line ||
					' has this code too, with another destination.' END
			FROM (
				SELECT number, row_number() OVER claims AS place, first_value(line) OVER claims AS first_line,
					url_digest = first_value(url_digest) OVER claims AS same
				FROM import_rows
				WHERE import_id = $1 AND claim <> '' WINDOW claims AS (PARTITION BY claim ORDER BY number)
			) repeats WHERE place > 1 AND r.import_id = $1 AND r.number = repeats.number`, w.ID); err != nil {
			return err
		}
		w.set(ctx, tx, `touched_at = $3`, w.Now())
		return nil
	})
	if err != nil {
		return err
	}
	err = w.Store.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE verdict = 'new'), count(*) FILTER (WHERE verdict = 'present'),
			count(*) FILTER (WHERE verdict = 'changed'),
			count(*) FILTER (WHERE verdict = 'conflict'), count(*) FILTER (WHERE verdict = 'invalid')
		FROM import_rows WHERE import_id = $1`, w.ID).Scan(&p.New, &p.Present, &p.Changed, &p.Conflicts, &p.Invalid)
	if err != nil {
		return err
	}
	p.Cost, err = w.Wallets.Cost(ctx, p.New)
	return err
}
