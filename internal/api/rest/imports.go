package rest

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/google/uuid"

	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/links/imports"
	"waypost/internal/links/linkfile"
	"waypost/internal/links/linksource"
	"waypost/internal/platform/problem"
)

const uploadTimeout = time.Hour

func (a api) importOperations() {
	register(a, huma.Operation{
		OperationID: "uploadImport", Method: http.MethodPost, Path: "/imports", Tags: movingTag,
		DefaultStatus: http.StatusCreated, Summary: "Upload a file of links",
		Description: "The body is the file: CSV, TSV, xlsx, JSON, an nginx map or `_redirects`, of at most 1 GB and " +
			"5,000,000 rows. Its preview is made in the background, and nothing is charged. Needs `LINKS_WRITE`.",
		Metadata: within(uploadTimeout), MaxBodyBytes: linkfile.MaxBytes,
		RequestBody: &huma.RequestBody{Content: map[string]*huma.MediaType{
			"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
		}},
	}, a.uploadImport)
	register(a, huma.Operation{
		OperationID: "importAccount", Method: http.MethodPost, Path: "/imports/account", Tags: movingTag,
		DefaultStatus: http.StatusCreated, Summary: "Read a Bitly or Shlink account",
		Description: "Like an upload. The token is kept only while the links are read. Needs `LINKS_WRITE`.",
	}, a.importAccount)
	register(a, huma.Operation{
		OperationID: "getImport", Method: http.MethodGet, Path: "/imports/{id}", Tags: movingTag,
		Summary:     "Read an import",
		Description: "Ask again while it is `READING` or `RUNNING`. Needs `LINKS_READ`.",
	}, func(ctx context.Context, in *ImportAddress) (*importReply, error) {
		found, err := a.Imports.Get(ctx, in.id())
		return a.showImport(ctx, found, err)
	})
	register(a, huma.Operation{
		OperationID: "configureImport", Method: http.MethodPost, Path: "/imports/{id}/configure", Tags: movingTag,
		Summary: "Change how an import is read",
		Description: "Replaces the options of one that has not started, and makes its preview again. " +
			"Needs `LINKS_WRITE`.",
	}, func(ctx context.Context, in *configureRequest) (*importReply, error) {
		found, err := a.Imports.Configure(ctx, in.id(), in.options())
		return a.showImport(ctx, found, err)
	})
	register(a, huma.Operation{
		OperationID: "startImport", Method: http.MethodPost, Path: "/imports/{id}/start", Tags: movingTag,
		Summary:     "Start or resume an import",
		Description: "For one that is `READY` or `PAUSED`. Each new link is charged. Needs `LINKS_WRITE`.",
	}, func(ctx context.Context, in *startRequest) (*importReply, error) {
		found, err := a.Imports.Start(ctx, in.id(), in.UpdateChanged.orNil(), in.MaxCost.orNil())
		return a.showImport(ctx, found, err)
	})
	register(a, huma.Operation{
		OperationID: "cancelImport", Method: http.MethodPost, Path: "/imports/{id}/cancel", Tags: movingTag,
		Summary:     "Cancel an import",
		Description: "The links that it has made stay. Needs `LINKS_WRITE`.",
	}, func(ctx context.Context, in *ImportAddress) (*importReply, error) {
		found, err := a.Imports.Cancel(ctx, in.id())
		return a.showImport(ctx, found, err)
	})
	register(a, huma.Operation{
		OperationID: "getImportFailures", Method: http.MethodGet, Path: "/imports/{id}/failures.csv", Tags: movingTag,
		Summary:     "Download an import's failed rows",
		Description: "Each with its line and reason. Needs `LINKS_READ`.", Metadata: within(problem.DownloadTimeout),
		Responses: fileResponse("The file.", "text/csv"),
	}, func(ctx context.Context, in *ImportAddress) (*huma.StreamResponse, error) {
		return ExportFormat{linkfile.CSV}.stream(ctx, "failures", func(to io.Writer) error {
			return a.Imports.WriteFailures(ctx, in.id(), to)
		}), nil
	})
}

// ImportAddress names an import.
type ImportAddress struct {
	ID string `path:"id" doc:"The import's ID."`
}

func (i *ImportAddress) id() uuid.UUID { return ids.Import.Parse(i.ID) }

// ImportOptions say how to read the rows and where they go.
type ImportOptions struct {
	Domain       string   `query:"domain" doc:"The domain for every row. When absent, a row keeps its own if that is one of yours, and otherwise takes your default."`
	Columns      []string `query:"columns" doc:"What each column holds, such as CODE,URL,IGNORED. They are recognised when absent."`
	DateOrder    string   `query:"dateOrder" enum:"DAY_FIRST,MONTH_FIRST" doc:"Settles dates such as 01/02/2024."`
	TimeZone     string   `query:"timeZone" doc:"The IANA zone of dates and times that name none. When absent, a time is in UTC, and a day in the workspace's zone."`
	Encoding     string   `query:"encoding" doc:"A WHATWG label, such as windows-1251; UTF-8 by default. A byte order mark wins over it."`
	AcceptLosses bool     `query:"acceptLosses" doc:"Lets in the links that are counted in the preview's losses. They fail otherwise."`
}

func (o *ImportOptions) options() imports.Options {
	options := imports.Options{
		Domain: o.Domain, DateOrder: linkfile.DateOrder(o.DateOrder), TimeZone: o.TimeZone, Encoding: o.Encoding,
		AcceptLosses: o.AcceptLosses,
	}
	for _, column := range o.Columns {
		options.Columns = append(options.Columns, linkfile.Field(strings.ToUpper(strings.TrimSpace(column))))
	}
	return options
}

type configureRequest struct {
	ImportAddress
	ImportOptions
}

type startRequest struct {
	ImportAddress
	UpdateChanged optional[bool]  `query:"updateChanged" doc:"Gives links that are here already the file's destinations and click totals, free."`
	MaxCost       optional[int64] `query:"maxCost" doc:"The cost that was shown for the remaining links, in minor units. If it has risen, the import does not start."`
}

type uploadRequest struct {
	Name string `query:"name" doc:"The file's name, to show in the list of imports."`
	ImportOptions
	request *http.Request
}

// Resolve implements huma.Resolver, and keeps the body as a stream.
func (u *uploadRequest) Resolve(request huma.Context) []error {
	u.request, _ = humago.Unwrap(request)
	return nil
}

func (a api) uploadImport(ctx context.Context, in *uploadRequest) (*importReply, error) {
	if strings.HasPrefix(in.request.Header.Get("Content-Type"), "multipart/") {
		return nil, fault.New(fault.InvalidInput,
			"Send the file itself as the body, not a form: curl --data-binary @FILE.")
	}
	found, err := a.Imports.Upload(ctx, in.Name, in.request.Body, in.request.ContentLength, in.options())
	return a.showImport(ctx, found, err)
}

// ImportAccount is an account at another shortener.
type ImportAccount struct {
	Service      string `json:"service" enum:"BITLY,SHLINK"`
	URL          string `json:"url,omitempty" doc:"The Shlink server's address."`
	Token        string `json:"token" doc:"Bitly's access token, or Shlink's API key."`
	Domain       string `json:"domain,omitempty" doc:"As for an upload."`
	AcceptLosses bool   `json:"acceptLosses,omitempty" doc:"As for an upload."`
}

func (a api) importAccount(ctx context.Context, in *struct{ Body ImportAccount }) (*importReply, error) {
	account := linksource.Account{Service: in.Body.Service, URL: in.Body.URL, Token: in.Body.Token}
	options := imports.Options{Domain: in.Body.Domain, AcceptLosses: in.Body.AcceptLosses}
	found, err := a.Imports.FromAccount(ctx, account, options)
	return a.showImport(ctx, found, err)
}

// Import is links on their way in.
type Import struct {
	ID             string            `json:"id"`
	Name           string            `json:"name"`
	State          imports.State     `json:"state" enum:"READING,NEEDS_INPUT,READY,RUNNING,PAUSED,DONE,CANCELLED,FAILED"`
	Message        string            `json:"message,omitempty" doc:"What it is asking, or why it paused or failed."`
	CreatedAt      time.Time         `json:"createdAt"`
	Source         string            `json:"source,omitempty" doc:"The shortener that the rows were recognised as coming from."`
	Columns        []linkfile.Column `json:"columns,omitempty" doc:"The file's columns, as they are being read."`
	Rows           int               `json:"rows" doc:"How many have been read."`
	Preview        *imports.Preview  `json:"preview,omitempty" doc:"What a run would do. Its cost is in minor units."`
	CostText       string            `json:"costText,omitempty" doc:"The preview's cost, with its currency."`
	Progress       imports.Progress  `json:"progress" doc:"What the run has done. Its figures add up to rows at the end."`
	Charged        *int64            `json:"charged,omitempty" doc:"What the run has charged, in minor units."`
	ChargedText    string            `json:"chargedText,omitempty" doc:"The same, with its currency."`
	Options        imports.Options   `json:"options" doc:"The options in force."`
	NeedsEncoding  bool              `json:"needsEncoding,omitempty" doc:"True while it needs the encoding option."`
	NeedsDateOrder bool              `json:"needsDateOrder,omitempty" doc:"True while it needs the dateOrder option."`
}

type importReply struct{ Body Import }

func (a api) showImport(ctx context.Context, i imports.Import, err error) (*importReply, error) {
	shown := Import{
		ID: ids.Import.Format(i.ID), Name: i.Name, State: i.State, Message: i.Message, CreatedAt: i.CreatedAt.UTC(),
		Source: i.Layout.Source, Columns: i.Layout.Columns, Rows: i.Rows, Preview: i.Preview, Progress: i.Progress,
		Options: i.Options, NeedsEncoding: i.State == imports.NeedsInput && i.Layout.WrongEncoding != "",
		NeedsDateOrder: i.State == imports.NeedsInput && i.Message == i.Layout.AmbiguousDate,
	}
	if i.Charged != nil {
		charged := a.Wallets.Shown(ctx, *i.Charged)
		shown.Charged, shown.ChargedText = &charged.Amount, charged.String()
	}
	if i.Preview != nil {
		cost := a.Wallets.Shown(ctx, i.Preview.Cost)
		shown.Preview.Cost, shown.CostText = cost.Amount, cost.String()
	}
	return &importReply{shown}, err
}
