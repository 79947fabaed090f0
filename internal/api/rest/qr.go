package rest

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/core/access"
	"waypost/internal/links/prints"
)

func (a api) qrOperations() {
	file := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	register(a, huma.Operation{
		OperationID: "getLinkQR", Method: http.MethodGet, Path: "/links/{key}/qr", Tags: linksTag,
		Summary:     "Draw a link's QR code",
		Description: "Scans of it are counted apart from other clicks. Needs `LINKS_READ`.",
		Responses: map[string]*huma.Response{"200": {
			Description: "The picture.", Content: map[string]*huma.MediaType{"image/svg+xml": file, "image/png": file},
		}},
	}, a.linkQR)
}

type qrRequest struct {
	LinkAddress
	Format     string        `query:"format" default:"svg" enum:"svg,png" doc:"The kind of file."`
	Size       optional[int] `query:"size" doc:"Its width in pixels, from 128 to 4,096; 512 by default."`
	Margin     optional[int] `query:"margin" doc:"The border, in squares, from 0 to 16; 4 by default."`
	Foreground string        `query:"foreground" doc:"As rrggbb; black by default."`
	Background string        `query:"background" doc:"As rrggbb; white by default."`
	Style      string        `query:"style" doc:"A saved style, which sets the defaults. Without it, your workspace's default style does."`
}

type qrReply struct {
	ContentType string   `header:"Content-Type"`
	Warnings    []string `header:"Waypost-Warning" doc:"Why some phones may not read it, such as low contrast."`
	Body        []byte
}

func (a api) linkQR(ctx context.Context, in *qrRequest) (*qrReply, error) {
	found, err := a.Links.Find(ctx, access.LinksRead, in.Domain, in.Key)
	if err != nil {
		return nil, err
	}
	code, err := a.Prints.Draw(ctx, found, prints.Choice{
		Saved: orNull(in.Style), PNG: in.Format == "png", Size: in.Size.orNil(), Margin: in.Margin.orNil(),
		Foreground: orNull(in.Foreground), Background: orNull(in.Background),
	})
	if err != nil {
		return nil, err
	}
	return &qrReply{ContentType: code.ContentType, Warnings: code.Warnings, Body: code.File}, nil
}
