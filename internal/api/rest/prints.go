package rest

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/core/ids"
	"waypost/internal/links"
	"waypost/internal/links/prints"
	"waypost/internal/platform/problem"
)

var printsTag = []string{"Prints"}

func (a api) printOperations() {
	register(a, huma.Operation{
		OperationID: "startPrint", Method: http.MethodPost, Path: "/prints", Tags: printsTag,
		DefaultStatus: http.StatusAccepted, Summary: "Ask for a file of many QR codes",
		Description: "A job makes it, of up to 5,000 links. Needs `LINKS_READ`.",
	}, a.startPrint)
	register(a, huma.Operation{
		OperationID: "getPrint", Method: http.MethodGet, Path: "/prints/{id}", Tags: printsTag,
		Summary: "See whether a print is finished", Description: "The last ten are kept for a day. Needs `LINKS_READ`.",
	}, a.getPrint)
	register(a, huma.Operation{
		OperationID: "getPrintFile", Method: http.MethodGet, Path: "/prints/{id}/file", Tags: printsTag,
		Summary: "Download a print", Description: "It is 409 until the print is ready. Needs `LINKS_READ`.",
		Metadata:  within(problem.DownloadTimeout),
		Responses: fileResponse("The file.", "application/zip", "application/pdf"),
	}, a.getPrintFile)
}

// NewPrint takes a campaign's links, or else the links that are not archived and pass its filters.
type NewPrint struct {
	Tags       []string `json:"tags,omitempty" doc:"Only links that have all of these."`
	Search     string   `json:"search,omitempty" doc:"As for the list of links."`
	Domain     string   `json:"domain,omitempty" doc:"Only links on this hostname."`
	CampaignID string   `json:"campaignId,omitempty" doc:"A campaign's links, in place of those three."`
	Format     string   `json:"format" enum:"svg,png,pdf" doc:"The first two come as a ZIP, with a CSV index."`
	Style      *string  `json:"style,omitempty" doc:"A saved style. By default your workspace's default; empty for none."`
	Size       *int     `json:"size,omitempty" doc:"A picture's width in pixels, in place of the style's."`
	Caption    *string  `json:"caption,omitempty" doc:"In place of the style's. {title} and {link} stand for each link's own."`
	Layout     string   `json:"layout,omitempty" enum:"labels,small_labels,cards,poster" doc:"For a PDF; labels by default."`
	Paper      string   `json:"paper,omitempty" enum:"a4,letter" doc:"For a PDF; a4 by default."`
	CropMarks  bool     `json:"cropMarks,omitempty" doc:"For cards and posters: crop marks, and a bleed of 3 mm."`
}

// Print is a file of codes.
type Print struct {
	ID       string   `json:"id" doc:"Opaque."`
	Codes    int      `json:"codes" doc:"How many it has."`
	Warnings []string `json:"warnings" doc:"Why some phones may not read them."`
	Finished bool     `json:"finished" doc:"Whether it is ready, or has failed."`
	Problem  *string  `json:"problem" doc:"Why it failed, if it did."`
}

type printReply struct{ Body Print }

func presentPrint(p prints.Print, err error) (*printReply, error) {
	return &printReply{Print{ids.Print.Format(p.ID), p.Codes, p.Warnings, p.Finished(), p.Problem}}, err
}

func (a api) startPrint(ctx context.Context, in *struct{ Body NewPrint }) (*printReply, error) {
	p := in.Body
	request := prints.Request{
		Format: prints.Format(p.Format), Style: prints.Choice{Saved: p.Style, Size: p.Size, Caption: p.Caption},
		Sheet: prints.Sheet{Layout: prints.Layout(p.Layout), Paper: prints.Paper(p.Paper), CropMarks: p.CropMarks},
	}
	if p.CampaignID != "" {
		request.Campaign = new(ids.Campaign.Parse(p.CampaignID))
	}
	if p.CampaignID == "" || len(p.Tags)+len(p.Search)+len(p.Domain) > 0 {
		request.Filter = &links.Filter{Tags: p.Tags, Search: p.Search, Domain: p.Domain, Archived: new(false)}
	}
	return presentPrint(a.Prints.Start(ctx, request))
}

type printAddress struct {
	ID string `path:"id" doc:"The print's."`
}

func (a api) getPrint(ctx context.Context, in *printAddress) (*printReply, error) {
	return presentPrint(a.Prints.Get(ctx, ids.Print.Parse(in.ID)))
}

func (a api) getPrintFile(ctx context.Context, in *printAddress) (*huma.StreamResponse, error) {
	found, err := a.Prints.Get(ctx, ids.Print.Parse(in.ID))
	name, contentType := found.File()
	return download(ctx, name, contentType, func(to io.Writer) error { return a.Prints.Write(ctx, to, found) }), err
}
