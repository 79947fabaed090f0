package geoupdate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"
)

// IngestPath is where shippers ask for a database that was downloaded after the time in "after".
const IngestPath = "/ingest/geoip"

const originHeader = "Waypost-Geoip-Origin"

// ServeHTTP answers a shipper with the database, or with 204 if there is no newer one.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	after, err := time.Parse(time.RFC3339, r.FormValue("after"))
	if err != nil {
		http.Error(w, "`after` must be a time such as 2026-01-01T00:00:00Z", http.StatusBadRequest)
		return
	}
	switch db, err := s.newerThan(r.Context(), after); {
	case err != nil:
		s.Log.WarnContext(r.Context(), "a shipper was not given the GeoIP database", "error", err)
		http.Error(w, "the GeoIP database cannot be read", http.StatusServiceUnavailable)
	case db == nil:
		w.WriteHeader(http.StatusNoContent)
	default:
		noted, _ := json.Marshal(db.origin) // It was read from JSON or made here.
		w.Header().Set(originHeader, string(noted))
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(db.mmdb)
	}
}

// FollowAPI keeps the file at path the same as the installation's database, until ctx ends.
func FollowAPI(ctx context.Context, path string, api *url.URL, token string, log *slog.Logger) {
	follow(ctx, path, log, fromAPI(api, token))
}

func fromAPI(api *url.URL, token string) supplier {
	return func(ctx context.Context, have origin) (*database, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		address := api.JoinPath(IngestPath)
		address.RawQuery = "after=" + have.Downloaded.UTC().Format(time.RFC3339Nano)
		mmdb, header, err := request(ctx, http.MethodGet, address.String(), "Bearer "+token, maxDatabaseBytes)
		if errors.Is(err, statusError(http.StatusNoContent)) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		db := &database{mmdb: mmdb}
		if err := json.Unmarshal([]byte(header.Get(originHeader)), &db.origin); err != nil {
			return nil, fmt.Errorf("WAYPOST_INGEST_URL answered with something other than a database: %w", err)
		}
		if _, err := verify(mmdb); err != nil {
			return nil, fmt.Errorf("the API's is not a usable database: %w", err)
		}
		return db, nil
	}
}
