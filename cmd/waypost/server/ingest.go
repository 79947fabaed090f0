package server

import (
	"fmt"
	"net/http"

	"waypost/internal/app"
	"waypost/internal/clicks/geoupdate"
	"waypost/internal/core/settings"
	"waypost/internal/edge/cdnlog"
	"waypost/internal/edge/clicklog"
	"waypost/internal/platform/ingest"
	"waypost/internal/platform/nodes"
)

// routeIngestion opens the endpoints of the mode's one counting authority, so that no click counts from both.
func routeIngestion(mux *http.ServeMux, a *app.App, tokens string) {
	otherMode := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, fmt.Sprintf("the API's WAYPOST_CACHING_MODE is %s, in which this log does not count",
			a.Settings.CachingMode), http.StatusConflict)
	})
	for _, endpoint := range []struct {
		path    string
		ofCDN   bool
		handler http.Handler
	}{
		{clicklog.IngestPath, false, a.Clicks.IngestHandler(tokens)},
		{clicklog.TallyPath, false, ingest.JSON(clicklog.MaxTallyBytes, a.Log, a.Reconciler.Record)},
		{cdnlog.IngestPath, true, ingest.JSON(cdnlog.MaxBatchBytes, a.Log, a.CDNClicks.Ingest)},
	} {
		if endpoint.ofCDN != (a.Settings.CachingMode == settings.CDN) {
			endpoint.handler = otherMode
		}
		mux.Handle("POST "+endpoint.path, ingest.Guard(tokens, endpoint.handler))
	}
	mux.Handle("POST "+clicklog.HistoryPath,
		ingest.Guard(tokens, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if id, err := a.Journal.ID(r.Context()); err != nil {
				ingest.Fail(w, r, a.Log, err)
			} else {
				fmt.Fprint(w, id)
			}
		})))
	mux.Handle("GET "+geoupdate.IngestPath, ingest.Guard(tokens, a.GeoIP))
	mux.Handle("POST "+nodes.ReportPath, ingest.Guard(tokens, ingest.JSON(nodes.MaxReportBytes, a.Log, a.Nodes.Record)))
}
