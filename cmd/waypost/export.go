package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"waypost/client"
	"waypost/internal/api/apiclient"
)

type exportCommand struct {
	apiclient.Flags
	What   string     `arg:"" enum:"links,clicks,conversions" help:"One of ${enum}."`
	Format string     `enum:",csv,jsonl,parquet" default:"" placeholder:"csv|jsonl|parquet" help:"By default, as the file's name ends, or else csv."`
	Out    string     `placeholder:"FILE" help:"Where to save it, in place of standard output."`
	From   *time.Time `placeholder:"TIME" help:"The earliest click or conversion, as 2030-01-31T09:00:00Z."`
	To     *time.Time `placeholder:"TIME" help:"The first time that is left out."`
}

func (c exportCommand) Run(ctx context.Context) error {
	api, err := c.Client()
	if err != nil {
		return err
	} else if c.What == "links" && (c.From != nil || c.To != nil) {
		return errors.New("--from and --to are for clicks and conversions")
	}
	format := cmp.Or(c.Format, map[string]string{".jsonl": "jsonl", ".parquet": "parquet"}[filepath.Ext(c.Out)], "csv")
	download := func() (*http.Response, error) {
		switch c.What {
		case "links":
			return api.ExportLinks(ctx, &client.ExportLinksParams{Format: new(client.ExportLinksParamsFormat(format))})
		case "clicks":
			return api.ExportClicks(ctx, &client.ExportClicksParams{
				Format: new(client.ExportClicksParamsFormat(format)), From: c.From, To: c.To, Utm: new(true),
			})
		default:
			return api.ExportConversions(ctx, &client.ExportConversionsParams{
				Format: new(client.ExportConversionsParamsFormat(format)), From: c.From, To: c.To,
			})
		}
	}
	if c.Out == "" {
		return apiclient.Save(os.Stdout)(download())
	}
	return saveAs(c.Out, download)
}

// saveAs leaves no file of a download that was cut short.
func saveAs(name string, download func() (*http.Response, error)) error {
	return replaceFile(name, func(file io.Writer) error { return apiclient.Save(file)(download()) })
}

func replaceFile(name string, write func(io.Writer) error) error {
	file, err := os.Create(name + ".part")
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), name)
}
