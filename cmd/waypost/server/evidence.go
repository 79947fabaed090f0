package server

import (
	"context"
	"io"
	"net/http"

	"waypost/internal/app"
	"waypost/internal/platform/problem"
)

func evidence(a *app.App) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, err := a.Gate.Admit(r)
		if err != nil {
			problem.Write(ctx, w, err)
			return
		}
		ctx, cancel := context.WithTimeout(ctx, problem.DownloadTimeout)
		defer cancel()
		problem.Download(ctx, w, "evidence.csv", problem.CSV, func(to io.Writer) error {
			return a.Abuse.ExportEvidence(ctx, to)
		})
	}
}
