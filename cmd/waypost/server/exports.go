package server

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"waypost/internal/app"
	"waypost/internal/identity/tenants"
	"waypost/internal/platform/problem"
)

// staffExports are the files that analysts and operators download, by name. Each service checks its caller.
func staffExports(a *app.App) map[string]func(context.Context, io.Writer, url.Values) error {
	months := func(query url.Values) int {
		number, _ := strconv.Atoi(cmp.Or(query.Get("months"), "12")) // The service refuses 0.
		return number
	}
	return map[string]func(context.Context, io.Writer, url.Values) error{
		"evidence.csv": func(ctx context.Context, to io.Writer, _ url.Values) error {
			return a.Abuse.ExportEvidence(ctx, to)
		},
		"revenue.csv": func(ctx context.Context, to io.Writer, query url.Values) error {
			return a.Revenue.WriteMonths(ctx, to, months(query))
		},
		"ledger.csv": func(ctx context.Context, to io.Writer, query url.Values) error {
			return a.Revenue.WriteLedger(ctx, to, months(query))
		},
		"tenants.csv": func(ctx context.Context, to io.Writer, query url.Values) error {
			search, err := a.Support.Narrow(ctx, query.Get("search"))
			if err != nil {
				return err
			}
			return a.Tenants.WriteDirectory(ctx, to,
				tenants.Listing{Search: search, Only: query.Get("only"), Sort: query.Get("sort")})
		},
	}
}

func routeExports(mux *http.ServeMux, a *app.App) {
	for name, write := range staffExports(a) {
		mux.HandleFunc("GET /exports/"+name, func(w http.ResponseWriter, r *http.Request) {
			ctx, err := a.Gate.Admit(r)
			if err != nil {
				problem.Write(ctx, w, err)
				return
			}
			ctx, cancel := context.WithTimeout(ctx, problem.DownloadTimeout)
			defer cancel()
			problem.Download(ctx, w, name, problem.CSV, func(to io.Writer) error {
				return write(ctx, to,
					r.URL.Query())
			})
		})
	}
}
