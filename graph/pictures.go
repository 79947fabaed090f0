package graph

import (
	"context"

	"waypost/internal/core/ids"
	"waypost/internal/links/pictures"
)

func (r linksAPI) SiteIcons(ctx context.Context, named []string) ([]pictures.Icon, error) {
	return r.pictures.Icons(ctx, each(named, ids.Link.Parse))
}

func (r linksAPI) PicturePreview(ctx context.Context, url string) (*string, error) {
	picture, err := r.pictures.Preview(ctx, url)
	return orNull(picture), err
}
