package graph

import (
	"context"
	"encoding/base64"

	"waypost/graph/generated"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/ids"
	"waypost/internal/links/imports"
	"waypost/internal/links/linkfile"
	"waypost/internal/links/linksource"
)

func presentImport(ctx context.Context, wallets *wallet.Service, i imports.Import) generated.Import {
	shown := generated.Import{
		Row: i, ID: ids.Import.Format(i.ID), Name: i.Name, State: generated.ImportState(i.State),
		Message: orNull(i.Message), CreatedAt: i.CreatedAt,
		Source: orNull(i.Layout.Source), NeedsDateOrder: i.State == imports.NeedsInput && i.Layout.AmbiguousDate != "",
		NeedsEncoding: i.State == imports.NeedsInput && i.Layout.WrongEncoding != "",
		Undecoded:     each(i.Layout.Undecoded, base64.StdEncoding.EncodeToString), Rows: i.Rows, Progress: &i.Progress,
		Columns: each(i.Layout.Columns, func(c linkfile.Column) generated.ImportColumn {
			return generated.ImportColumn{
				Name: c.Name, Field: generated.ImportField(c.Field), Samples: c.Samples, Sheet: orNull(c.Sheet),
			}
		}),
		Options: &generated.ImportOptions{
			Domain: orNull(i.Options.Domain), DateOrder: (*generated.DateOrder)(orNull(string(i.Options.DateOrder))),
			TimeZone: orNull(i.Options.TimeZone), UpdateChanged: i.Options.UpdateChanged,
			Encoding: orNull(i.Options.Encoding), AcceptLosses: i.Options.AcceptLosses,
		},
	}
	if p := i.Preview; p != nil {
		shown.Preview = &generated.ImportPreview{
			New: p.New, Present: p.Present, Changed: p.Changed, Conflicts: p.Conflicts, Invalid: p.Invalid,
			Cost: new(wallets.Shown(ctx, p.Cost)), Domains: p.Domains, Samples: p.Samples,
			Sheets: p.Sheets, Losses: p.Losses, Warnings: p.Warnings,
		}
	}
	if i.Charged != nil {
		shown.Charged = new(wallets.Shown(ctx, *i.Charged))
	}
	return shown
}

func (r importsAPI) importPayload(
	ctx context.Context, changed imports.Import, err error,
) (*generated.ImportPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.ImportPayload{UserErrors: problems}, err
	}
	return &generated.ImportPayload{Import: new(presentImport(ctx, r.wallets, changed))}, nil
}

func (r importsAPI) Imports(ctx context.Context) ([]generated.Import, error) {
	found, err := r.imports.List(ctx)
	return each(found, func(i imports.Import) generated.Import { return presentImport(ctx, r.wallets, i) }), err
}

func (r importsAPI) Import(ctx context.Context, id string) (*generated.Import, error) {
	found, err := r.imports.Get(ctx, ids.Import.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return new(presentImport(ctx, r.wallets, found)), nil
}

func (r importsOfImport) Failures(ctx context.Context, shown *generated.Import) ([]imports.Failure, error) {
	return r.imports.Failures(ctx, shown.Row)
}

func (importsOfLink) ImportedClicks(_ context.Context, link *generated.Link) (int64, error) {
	totals, err := link.Relations.ClickTotals()
	return totals[link.Source.ID].Imported, err
}

func (r importsAPI) ImportFromAccount(
	ctx context.Context, in generated.ImportAccountInput,
) (*generated.ImportPayload, error) {
	account := linksource.Account{Service: string(in.Service), URL: value(in.URL), Token: in.Token}
	options := imports.Options{Domain: value(in.Domain), AcceptLosses: value(in.AcceptLosses)}
	begun, err := r.imports.FromAccount(ctx, account, options)
	return r.importPayload(ctx, begun, err)
}

func (r importsAPI) ImportConfigure(
	ctx context.Context, id string, in generated.ImportOptionsInput,
) (*generated.ImportPayload, error) {
	changed, err := r.imports.Configure(ctx, ids.Import.Parse(id), imports.Options{
		Domain: value(in.Domain), DateOrder: linkfile.DateOrder(value(in.DateOrder)), TimeZone: value(in.TimeZone),
		Encoding: value(in.Encoding), AcceptLosses: value(in.AcceptLosses),
		Columns: each(in.Columns, func(f generated.ImportField) linkfile.Field { return linkfile.Field(f) }),
	})
	return r.importPayload(ctx, changed, err)
}

func (r importsAPI) ImportStart(
	ctx context.Context, id string, updateChanged *bool, maxCost *int64,
) (*generated.ImportPayload, error) {
	started, err := r.imports.Start(ctx, ids.Import.Parse(id), updateChanged, maxCost)
	return r.importPayload(ctx, started, err)
}

func (r importsAPI) ImportCancel(ctx context.Context, id string) (*generated.ImportPayload, error) {
	cancelled, err := r.imports.Cancel(ctx, ids.Import.Parse(id))
	return r.importPayload(ctx, cancelled, err)
}
