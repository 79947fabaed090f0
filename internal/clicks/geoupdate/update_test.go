package geoupdate

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/testkit/geoiptest"
)

var (
	february = time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)
	today    = time.Date(2026, 3, 31, 12, 0, 0, 1, time.UTC)
)

// publisher stands in for both services, and for the storage MaxMind redirects to.
type publisher struct {
	sync.Mutex
	files     map[string][]byte
	modified  time.Time
	downloads int
}

func newPublisher(t *testing.T) (*publisher, Settings) {
	t.Helper()
	p := &publisher{files: map[string][]byte{}}
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.Lock()
		defer p.Unlock()
		if r.Header.Get("Authorization") != "" {
			t.Error("credentials reached the storage server")
		}
		file, ok := p.files[r.URL.Path]
		if r.URL.Path == "/tar.gz" && !ok {
			panic(http.ErrAbortHandler)
		}
		if !ok {
			http.NotFound(w, r)
			return
		}
		if r.Method == http.MethodGet {
			p.downloads++
		}
		http.ServeContent(w, r, "", p.modified, bytes.NewReader(file))
	}))
	t.Cleanup(storage.Close)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, key, _ := r.BasicAuth(); user != "42" || key != "secret" ||
			r.URL.Path != "/geoip/databases/GeoLite2-Country/download" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, storage.URL+"/"+r.URL.Query().Get("suffix")+"?signature=secret", http.StatusFound)
	}))
	t.Cleanup(front.Close)
	return p, Settings{
		Path: filepath.Join(t.TempDir(), "geoip", "country.mmdb"), MaxMindURL: front.URL, DBIPURL: storage.URL,
	}
}

func (p *publisher) put(name string, data []byte) {
	p.Lock()
	defer p.Unlock()
	p.files[name] = data
}

func (p *publisher) downloaded() int {
	p.Lock()
	defer p.Unlock()
	return p.downloads
}

// publish releases mmdb on both services.
func (p *publisher) publish(t *testing.T, at time.Time, mmdb []byte) {
	t.Helper()
	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "GeoLite2/LICENSE.txt"}))
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "GeoLite2/GeoLite2-Country.mmdb", Size: int64(len(mmdb))}))
	_, err := files.Write(mmdb)
	require.NoError(t, err)
	require.NoError(t, files.Close())
	zipped := zip(t, archive.Bytes())
	p.put("/tar.gz", zipped)
	p.put("/tar.gz.sha256", fmt.Appendf(nil, "%x  GeoLite2-Country.tar.gz\n", sha256.Sum256(zipped)))
	p.put("/free/dbip-country-lite-"+at.Format("2006-01")+".mmdb.gz", zip(t, mmdb))
	p.Lock()
	defer p.Unlock()
	p.modified = at
}

func zip(t *testing.T, data []byte) []byte {
	t.Helper()
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write(data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return zipped.Bytes()
}

func mmdbOf(t *testing.T, built time.Time, country string) []byte {
	t.Helper()
	data, err := geoiptest.Database{Built: built, CountryByCIDR: map[string]string{"203.0.113.0/24": country}}.Bytes()
	require.NoError(t, err)
	return data
}

func requireInstalled(t *testing.T, path string, want []byte) {
	t.Helper()
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestFailureKeepsTheOldDatabase(t *testing.T) {
	for want, spoil := range map[string]func(*publisher, *Settings){
		"published checksum": func(p *publisher, _ *Settings) { p.put("/tar.gz.sha256", []byte("00  x")) },
		"larger than the limit": func(p *publisher, _ *Settings) {
			p.put("/tar.gz.sha256", make([]byte, maxChecksumBytes+1))
		},
		"not a usable database": func(p *publisher, _ *Settings) { p.publish(t, february, []byte("<html>")) },
		"places no address":     func(p *publisher, _ *Settings) { p.publish(t, february, mmdbOf(t, february, "")) },
		"check the MaxMind":     func(_ *publisher, cfg *Settings) { cfg.MaxMindLicenseKey = "old secret" },
		"needs both":            func(_ *publisher, cfg *Settings) { cfg.MaxMindAccountID = "" },
		"cannot download": func(p *publisher, _ *Settings) {
			p.Lock()
			defer p.Unlock()
			clear(p.files)
		},
	} {
		p, cfg := newPublisher(t)
		cfg.MaxMindAccountID, cfg.MaxMindLicenseKey = "42", "secret"
		old := mmdbOf(t, february, "GH")
		p.publish(t, february, old)
		_, err := Run(t.Context(), cfg, today)
		require.NoError(t, err)

		spoil(p, &cfg)
		_, err = Run(t.Context(), cfg, today)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "secret")
		requireInstalled(t, cfg.Path, old)
	}
}
