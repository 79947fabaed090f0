package graph

import (
	"cmp"
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/links"
	"waypost/internal/links/prints"
	"waypost/internal/links/qr"
)

func styleChoice(in generated.QRStyle) prints.Choice {
	return prints.Choice{
		Saved: in.Saved, PNG: value(in.Format) == generated.QRFormatPng, Size: in.Size, Margin: in.Margin,
		Foreground: in.Foreground, Background: in.Background, Logo: in.Logo, Caption: in.Caption, Frame: in.Frame,
	}
}

func (r linksOfLink) QRCode(ctx context.Context, link *generated.Link, style *generated.QRStyle) (*qr.Code, error) {
	return r.prints.Draw(ctx, link.Source, styleChoice(value(style)))
}

func (r linksOfTenant) QRStyles(ctx context.Context, _ *generated.Tenant) ([]generated.SavedQRStyle, error) {
	saved, err := r.prints.Styles(ctx)
	return each(saved, func(s prints.SavedStyle) generated.SavedQRStyle {
		style := s.Style.WithDefaults()
		return generated.SavedQRStyle{
			Name: s.Name, IsDefault: s.IsDefault, Size: *style.Size, Margin: *style.Margin,
			Foreground: style.Foreground,
			Background: style.Background, Logo: style.Logo, Frame: style.Frame, Caption: style.Caption,
		}
	}), err
}

func (r linksAPI) QRStyleSave(
	ctx context.Context, name string, style generated.QRStyle, isDefault *bool,
) (*generated.Outcome, error) {
	return outcome(ctx, r.prints.SaveStyle(ctx, name, styleChoice(style), value(isDefault)))
}

func (r linksAPI) QRStyleDelete(ctx context.Context, name string) (*generated.Outcome, error) {
	return outcome(ctx, r.prints.DeleteStyle(ctx, name))
}

func printRequest(in generated.PrintInput) prints.Request {
	request := prints.Request{
		IDs: each(in.Ids, ids.Link.Parse), Except: each(in.ExceptIds, ids.Link.Parse),
		Format: fromEnum[prints.Format](in.Format), Style: styleChoice(value(in.Style)),
		Sheet: prints.Sheet{
			Layout: fromEnum[prints.Layout](value(in.Layout)), Paper: fromEnum[prints.Paper](value(in.Paper)),
			CropMarks: value(in.CropMarks),
		},
	}
	if in.CampaignID != nil {
		request.Campaign = new(ids.Campaign.Parse(*in.CampaignID))
	}
	if in.Filter != nil {
		request.Filter = new(linkFilter(*in.Filter))
	}
	return request
}

func presentPrint(p prints.Print) generated.Print {
	return generated.Print{
		ID: ids.Print.Format(p.ID), Format: toEnum[generated.PrintFormat](p.Format), Codes: p.Codes,
		Warnings: p.Warnings, Finished: p.Finished(), Bytes: p.Bytes, Problem: p.Problem, CreatedAt: p.CreatedAt,
	}
}

func (r linksAPI) Prints(ctx context.Context) ([]generated.Print, error) {
	found, err := r.prints.List(ctx)
	return each(found, presentPrint), err
}

func (r linksAPI) PrintPreview(ctx context.Context, in generated.PrintInput) (*generated.PrintPreview, error) {
	plan, err := r.prints.Plan(ctx, printRequest(in))
	plan = cmp.Or(plan, &prints.Plan{})
	problems, err := userErrors(ctx, err)
	return &generated.PrintPreview{
		Codes: len(plan.Entries), Pages: plan.Pages(), Warnings: plan.Warnings, UserErrors: problems,
	}, err
}

func (r linksAPI) PrintStart(ctx context.Context, in generated.PrintInput) (*generated.PrintPayload, error) {
	started, err := r.prints.Start(ctx, printRequest(in))
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.PrintPayload{UserErrors: problems}, err
	}
	return &generated.PrintPayload{Print: new(presentPrint(started))}, nil
}

func (r linksAPI) LinksReserve(ctx context.Context, batch links.Batch) (*generated.LinksReservePayload, error) {
	made, err := r.links.CreateUnassigned(ctx, batch)
	problems, err := userErrors(ctx, err)
	return &generated.LinksReservePayload{Ids: each(made, ids.Link.Format), UserErrors: problems}, err
}
