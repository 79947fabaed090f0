package geoupdate

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"time"
)

const maxChecksumBytes = 4096

// maxMind publishes GeoLite2 twice a week, to account holders.
type maxMind struct {
	baseURL, accountID, licenseKey string
}

func (maxMind) credit() string {
	return "This product includes GeoLite2 data created by MaxMind, available from https://www.maxmind.com."
}

func (m maxMind) fetch(ctx context.Context, have string) (*release, error) {
	if have != "" {
		// A HEAD does not count towards the daily download limit.
		_, header, err := m.request(ctx, http.MethodHead, "tar.gz", 0)
		if err != nil {
			return nil, err
		}
		if id := releaseID(header); id != "" && id <= have {
			return nil, nil
		}
	}
	archive, header, err := m.request(ctx, http.MethodGet, "tar.gz", maxDownloadBytes)
	if err != nil {
		return nil, err
	}
	published, _, err := m.request(ctx, http.MethodGet, "tar.gz.sha256", maxChecksumBytes)
	if err != nil {
		return nil, fmt.Errorf("fetching its checksum: %w", err)
	}
	sum := sha256.Sum256(archive)
	if fields := strings.Fields(string(published)); len(fields) == 0 ||
		!strings.EqualFold(fields[0], hex.EncodeToString(sum[:])) {
		return nil, errors.New("the archive does not match its published checksum")
	}
	mmdb, err := extractDatabase(archive)
	if err != nil {
		return nil, err
	}
	return &release{id: releaseID(header), mmdb: mmdb}, nil
}

func (m maxMind) request(ctx context.Context, method, suffix string, limit int64) ([]byte, http.Header, error) {
	address := strings.TrimRight(m.baseURL, "/") + "/geoip/databases/GeoLite2-Country/download?suffix=" + suffix
	login := "Basic " + base64.StdEncoding.EncodeToString([]byte(m.accountID+":"+m.licenseKey))
	body, header, err := request(ctx, method, address, login, limit)
	switch {
	case errors.Is(err, statusError(http.StatusUnauthorized)):
		err = fmt.Errorf("%w; check the MaxMind account ID and licence key", err)
	case errors.Is(err, statusError(http.StatusTooManyRequests)):
		err = fmt.Errorf("%w; the account has used its downloads for today", err)
	}
	return body, header, err
}

func releaseID(header http.Header) string {
	modified, err := http.ParseTime(header.Get("Last-Modified"))
	if err != nil {
		return ""
	}
	return modified.UTC().Format(time.RFC3339)
}

func extractDatabase(archive []byte) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files := tar.NewReader(io.LimitReader(unzipped, 2*maxDatabaseBytes))
	for {
		file, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the archive holds no .mmdb file")
		}
		if err != nil {
			return nil, err
		}
		if file.Typeflag == tar.TypeReg && path.Ext(file.Name) == ".mmdb" {
			return readAtMost(files, maxDatabaseBytes)
		}
	}
}
