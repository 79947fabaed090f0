package rest

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"waypost/internal/links/exports"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/problem"
)

// exportTypes are the media types of the formats.
var exportTypes = map[linkfile.Format]string{
	linkfile.CSV: problem.CSV, linkfile.JSONLines: "application/jsonl",
	linkfile.Parquet: "application/vnd.apache.parquet",
}

func exportResponse() map[string]*huma.Response {
	return fileResponse("The file, streamed.", "text/csv", exportTypes[linkfile.JSONLines],
		exportTypes[linkfile.Parquet])
}

var movingTag = []string{"Import and export"}

func fileResponse(description string, contentTypes ...string) map[string]*huma.Response {
	response := &huma.Response{Description: description, Content: map[string]*huma.MediaType{}}
	for _, contentType := range contentTypes {
		response.Content[contentType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	return map[string]*huma.Response{"200": response}
}

func (a api) exportOperations() {
	register(a, huma.Operation{
		OperationID: "exportLinks", Method: http.MethodGet, Path: "/exports/links", Tags: movingTag,
		Summary:     "Export all links",
		Description: "Oldest first, with every option, in a form that can be imported. Needs `LINKS_READ`.",
		Metadata:    within(problem.DownloadTimeout),
		Responses:   exportResponse(),
	}, a.exportLinks)
	register(a, huma.Operation{
		OperationID: "exportClicks", Method: http.MethodGet, Path: "/exports/clicks", Tags: movingTag,
		Summary:     "Export clicks",
		Description: "One row for each stored click, those of bots included. Needs `ANALYTICS_READ`.",
		Metadata:    within(problem.DownloadTimeout),
		Responses:   exportResponse(),
	}, a.exportClicks)
	register(a, huma.Operation{
		OperationID: "exportRedirects", Method: http.MethodGet, Path: "/exports/redirects", Tags: movingTag,
		Summary:     "Export a domain's links for a web server",
		Description: "So that they can outlive this installation. Needs `LINKS_READ`.",
		Metadata:    within(problem.DownloadTimeout), Responses: fileResponse("The file, streamed.", "text/plain"),
	}, a.exportRedirects)
}

// ExportFormat is exported, since huma reads the parameters of no other embedded struct.
type ExportFormat struct {
	Format linkfile.Format `query:"format" default:"csv" enum:"csv,jsonl,parquet" doc:"CSV, JSON Lines or Parquet."`
}

func (f ExportFormat) stream(ctx context.Context, name string, write func(io.Writer) error) *huma.StreamResponse {
	return download(ctx, name+"."+string(f.Format), exportTypes[f.Format], write)
}

func download(ctx context.Context, name, contentType string, write func(io.Writer) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(request huma.Context) {
		_, w := humago.Unwrap(request)
		problem.Download(ctx, w, name, contentType, write)
	}}
}

type linksExportRequest struct {
	ExportFormat
	PasswordHashes bool `query:"passwordHashes" doc:"Include each password's hash, without which its link will not import. Needs OWNERSHIP_WRITE."`
}

func (a api) exportLinks(ctx context.Context, in *linksExportRequest) (*huma.StreamResponse, error) {
	write := a.Exports.WriteLinks
	if in.PasswordHashes {
		write = a.Exports.WriteLinksWithPasswordHashes
	}
	return in.stream(ctx, "links", func(to io.Writer) error { return write(ctx, to, in.Format) }), nil
}

type clicksExportRequest struct {
	ExportFormat
	From time.Time `query:"from" doc:"The earliest time, which is included."`
	To   time.Time `query:"to" doc:"The latest time, which is not."`
	UTM  bool      `query:"utm" doc:"Add five columns of UTM parameters to a CSV file. The other formats always have them."`
}

func (a api) exportClicks(ctx context.Context, in *clicksExportRequest) (*huma.StreamResponse, error) {
	return in.stream(ctx, "clicks", func(to io.Writer) error {
		return a.Exports.WriteClicks(ctx, to, in.Format, in.From, in.To, in.UTM)
	}), nil
}

type redirectsExportRequest struct {
	Domain string         `query:"domain" doc:"The hostname; your default when absent."`
	Format exports.Server `query:"format" default:"nginx" enum:"nginx,redirects" doc:"A file for nginx's conf.d, or a _redirects file."`
}

func (a api) exportRedirects(ctx context.Context, in *redirectsExportRequest) (*huma.StreamResponse, error) {
	name := map[exports.Server]string{exports.Nginx: "links.conf", exports.StaticHost: "_redirects"}[in.Format]
	return download(ctx, name, "text/plain; charset=utf-8", func(to io.Writer) error {
		return a.Exports.WriteRedirects(ctx, to, in.Domain, in.Format)
	}), nil
}
