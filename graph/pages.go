package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/edge/routing"
)

func presentPage(page *routing.Page) *generated.LinkPage {
	if page == nil {
		return nil
	}
	return &generated.LinkPage{
		Title: page.Title, Text: page.Text, Picture: page.Picture, Contact: page.Contact,
		Buttons: each(page.Buttons, func(b routing.Button) generated.PageButton {
			return generated.PageButton{Number: int(b.Number), Label: b.Label, URL: b.URL}
		}),
	}
}

func (r linksAPI) LinkPagePreview(
	ctx context.Context, page routing.Page, domain *string,
) (*generated.PagePreview, error) {
	html, err := r.links.PreviewPage(ctx, &page, value(domain))
	problems, err := userErrors(ctx, err)
	return &generated.PagePreview{HTML: orNull(html), UserErrors: problems}, err
}
