package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"waypost/internal/api/apiclient"
	"waypost/internal/api/rest"
)

type linksQRCommand struct {
	LinksClient
	Tag       []string `help:"Only links with this tag. Repeat it for several."`
	Search    string   `help:"Text to find in the code, destination or title."`
	Domain    string   `help:"Only links on this hostname."`
	Campaign  string   `placeholder:"ID" help:"A campaign's links, in place of those three."`
	Format    string   `enum:"svg,png,pdf" default:"svg" help:"A ZIP of svg or png files, or a pdf."`
	Out       string   `required:"" type:"path" placeholder:"FILE" help:"Where to save it."`
	Style     *string  `placeholder:"NAME" help:"A saved style, in place of your default."`
	Size      *int     `placeholder:"PIXELS" help:"A picture's width."`
	Caption   *string  `placeholder:"TEXT" help:"{title} and {link} stand for each link's own."`
	Layout    string   `enum:"labels,small_labels,cards,poster" default:"labels" help:"For a pdf: ${enum}."`
	Paper     string   `enum:"a4,letter" default:"a4" help:"For a pdf: ${enum}."`
	CropMarks bool     `help:"Add crop marks and a bleed to cards or posters."`
}

func (c linksQRCommand) Run(ctx context.Context) error {
	var made rest.Print
	err := c.call(ctx, http.MethodPost, "/prints", rest.NewPrint{
		Tags: c.Tag, Search: c.Search, Domain: c.Domain, CampaignID: c.Campaign, Format: c.Format, Style: c.Style,
		Size: c.Size, Caption: c.Caption, Layout: c.Layout, Paper: c.Paper, CropMarks: c.CropMarks,
	}, &made)
	for ; err == nil && !made.Finished; err = c.call(ctx, http.MethodGet, "/prints/"+made.ID, nil, &made) {
		time.Sleep(250 * time.Millisecond)
	}
	if err != nil {
		return err
	} else if made.Problem != nil {
		return errors.New(apiclient.Printable(*made.Problem))
	}
	client, err := c.Client()
	if err != nil {
		return err
	}
	var file bytes.Buffer // So that a download which is cut short leaves no file.
	if err := client.JSON(ctx, http.MethodGet, rest.Prefix+"/prints/"+made.ID+"/file", nil, &file); err != nil {
		return err
	}
	if err := os.WriteFile(c.Out, file.Bytes(), 0o666); err != nil { //nolint:gosec // The user's umask decides.
		return err
	}
	for _, warning := range made.Warnings {
		fmt.Fprintln(os.Stderr, apiclient.Printable(warning))
	}
	return c.show(made, []any{fmt.Sprintf("Saved %d codes in %s", made.Codes, c.Out)})
}
