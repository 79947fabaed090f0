package imports

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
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

const stagedAtOnce = 2000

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
	options, err := w.fileOptions(ctx)
	if err != nil {
		return err
	}
	question, err := w.inspect(ctx, file, options)
	if err != nil {
		return err
	} else if question != "" {
		return w.setNow(ctx, `state = $3, message = $4, layout = $5`, NeedsInput, question, w.Layout)
	}
	return w.stageAll(ctx, func(each func(linkfile.Row) error) error { return linkfile.Read(ctx, file, options, each) })
}

func (w *work) fileOptions(ctx context.Context) (linkfile.Options, error) {
	o := linkfile.Options{
		Columns: w.Options.Columns, DateOrder: w.Options.DateOrder, Encoding: w.Options.Encoding, Now: w.Now(),
	}
	if w.Options.TimeZone != "" {
		o.Zone, _ = calendar.Zone(w.Options.TimeZone)
	}
	workspace, err := w.Store.Ent.Tenant.Get(ctx, w.TenantID)
	if err == nil {
		o.HomeZone, _ = calendar.Zone(workspace.TimeZone)
	}
	return o, err
}

// inspect finds the layout, and what must be asked before the rows can be read.
func (w *work) inspect(ctx context.Context, file *os.File, options linkfile.Options) (question string, err error) {
	w.Layout, err = linkfile.Inspect(ctx, file, options)
	if fault.CodeOf(err) == fault.InvalidInput && options.Columns != nil {
		// A wrong choice of columns can be made again, without another upload.
		question, options.Columns = err.Error(), nil
		w.Layout, err = linkfile.Inspect(ctx, file, options)
	} else if w.Layout.NeedsColumns {
		question = "Say what each column holds: we are not sure which has the destinations, the codes or the expiry."
	}
	return cmp.Or(w.Layout.WrongEncoding, question, w.Layout.AmbiguousDate), err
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
	preview := newPreview(w.Layout)
	var chunk []*links.Candidate
	var size int
	err := read(func(row linkfile.Row) (err error) {
		host := hostOf(row)
		c := w.homes.candidate(row, host)
		preview.countRow(host, c)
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
		err = w.summarise(ctx, &preview)
	}
	if err != nil {
		return err
	}
	return w.setNow(ctx, `state = $3, layout = $4, preview = $5, row_count = $6`, Ready, w.Layout,
		preview, w.read.Load())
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
				preview.weighLosses(c, w.Options.AcceptLosses)
				preview.countAssessed(c)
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
