package geoupdate

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"
)

// dbIP publishes DB-IP Lite monthly, to anyone. It gives no checksum to fetch,
// so gzip's own stands in.
type dbIP struct {
	baseURL string
	now     time.Time
}

func (dbIP) credit() string { return "IP Geolocation by DB-IP (https://db-ip.com)" }

func (d dbIP) fetch(ctx context.Context, have string) (*release, error) {
	today := d.now.UTC()
	latest, err := d.fetchMonth(ctx, today, have)
	// A month's file appears some time after the month begins.
	if errors.Is(err, statusError(http.StatusNotFound)) || errors.Is(err, statusError(http.StatusForbidden)) {
		return d.fetchMonth(ctx, today.AddDate(0, 0, -today.Day()), have)
	}
	return latest, err
}

func (d dbIP) fetchMonth(ctx context.Context, day time.Time, have string) (*release, error) {
	month := day.Format("2006-01")
	if month <= have {
		return nil, nil
	}
	address := strings.TrimRight(d.baseURL, "/") + "/free/dbip-country-lite-" + month + ".mmdb.gz"
	zipped, _, err := request(ctx, http.MethodGet, address, "", maxDownloadBytes)
	if err != nil {
		return nil, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	mmdb, err := readAtMost(unzipped, maxDatabaseBytes)
	if err != nil {
		return nil, err
	}
	return &release{id: month, mmdb: mmdb}, nil
}
