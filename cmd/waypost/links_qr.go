package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"waypost/client"
	"waypost/internal/api/apiclient"
	"waypost/internal/api/rest"
)

type linksQRCommand struct {
	LinksClient
	Link      string   `arg:"" optional:"" help:"One link's code or short URL, for a single picture."`
	Tag       []string `help:"Only links with this tag. Repeat it for several."`
	Search    string   `help:"Text to find in the code, destination or title."`
	Domain    string   `help:"Only links on this hostname."`
	Campaign  string   `placeholder:"ID" help:"A campaign's links, in place of those three."`
	Format    string   `enum:",svg,png,pdf" default:"" placeholder:"svg|png|pdf" help:"By default, as the file's name ends, or else svg."`
	Out       string   `required:"" type:"path" placeholder:"FILE" help:"Where to save it."`
	Style     *string  `placeholder:"NAME" help:"A saved style, in place of your default."`
	Size      *int64   `placeholder:"PIXELS" help:"A picture's width."`
	Caption   *string  `placeholder:"TEXT" help:"{title} and {link} stand for each link's own."`
	Layout    string   `enum:"labels,small_labels,cards,poster" default:"labels" help:"For a pdf: ${enum}."`
	Paper     string   `enum:"a4,letter" default:"a4" help:"For a pdf: ${enum}."`
	CropMarks bool     `help:"Add crop marks and a bleed to cards or posters."`
}

func (c linksQRCommand) Run(ctx context.Context, api *client.Client) error {
	c.Format = cmp.Or(c.Format, map[string]string{".png": "png", ".pdf": "pdf"}[filepath.Ext(c.Out)], "svg")
	if c.Link != "" {
		return c.drawOne(ctx, api)
	}
	made, err := apiclient.Read[rest.Print](api.StartPrint(ctx, client.NewPrint{
		Tags: apiclient.GivenList(c.Tag), Search: apiclient.Given(c.Search), Domain: apiclient.Given(c.Domain),
		CampaignID: apiclient.Given(c.Campaign), Format: client.NewPrintFormat(c.Format), Style: c.Style, Size: c.Size,
		Caption: c.Caption, Layout: new(client.NewPrintLayout(c.Layout)), Paper: new(client.NewPrintPaper(c.Paper)),
		CropMarks: &c.CropMarks,
	}))
	for ; err == nil && !made.Finished; made, err = apiclient.Read[rest.Print](api.GetPrint(ctx, made.ID)) {
		time.Sleep(pollInterval)
	}
	if err != nil {
		return err
	} else if made.Problem != nil {
		return errors.New(apiclient.Printable(*made.Problem))
	}
	if err := saveAs(c.Out, func() (*http.Response, error) { return api.GetPrintFile(ctx, made.ID) }); err != nil {
		return err
	}
	for _, warning := range made.Warnings {
		fmt.Fprintln(os.Stderr, apiclient.Printable(warning))
	}
	return c.show(made, []any{fmt.Sprintf("Saved %d codes in %s", made.Codes, c.Out)})
}

func (c linksQRCommand) drawOne(ctx context.Context, api *client.Client) error {
	code, domain, err := NamedLink{c.Link, c.Domain}.address()
	if err != nil {
		return err
	} else if c.Format == "pdf" || c.Caption != nil || len(c.Tag)+len(c.Search)+len(c.Campaign) > 0 {
		return errors.New("one link's code is an svg or a png, and takes only --size and --style")
	}
	err = saveAs(c.Out, func() (*http.Response, error) {
		return api.GetLinkQR(ctx, code, &client.GetLinkQRParams{
			Domain: domain, Format: new(client.GetLinkQRParamsFormat(c.Format)), Size: c.Size, Style: c.Style,
		})
	})
	if err != nil {
		return err
	}
	return c.show(map[string]string{"file": c.Out}, []any{"Saved " + c.Out})
}
