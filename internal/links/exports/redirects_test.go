package exports_test

import (
	"cmp"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/exports"
	"waypost/internal/links/imports"
	"waypost/internal/testkit/apptest"
)

func TestNginxServesAnExportedDomain(t *testing.T) {
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.Tenant(0)
	f.Link(f.Tenant(0), "theirs")
	want := map[string]string{"/theirs": "", "/never": ""}
	for location, settings := range map[string]links.Settings{
		`https://shop.example/$uri;"a"'?b=\c#{d}`:            {},
		"https://shop.example/" + strings.Repeat("$x", 3000): {},
		"https://shop.example/a?utm_source=poster": {URL: "shop.example/a",
			UTM: &routing.UTM{Source: "poster"}},
		"": {URL: "shop.example/secret", Password: "x"},
	} {
		settings.URL = cmp.Or(settings.URL, location)
		made, err := f.Links.Create(owner, links.CreateInput{Settings: settings})
		require.NoError(t, err)
		want["/"+made.Code] = location
	}
	// An import can bring codes that differ only by case.
	begun, err := f.Imports.Upload(owner, "links.csv", strings.NewReader(
		"code,url,anyCase\ntwinAb,https://shop.example/1,false\ntwinaB,https://shop.example/2,false\n"), -1,
		imports.Options{})
	require.NoError(t, err)
	work := func() {
		for again := time.Second; again > 0; {
			again, err = f.Imports.Work(t.Context(), imports.Job{ID: begun.ID})
			require.NoError(t, err)
		}
	}
	work()
	_, err = f.Imports.Start(owner, begun.ID, nil, nil)
	require.NoError(t, err)
	work()
	want["/twinAb"], want["/twinaB"] = "https://shop.example/1", "https://shop.example/2"
	want["/MENU"] = f.Link(owner, "menu").URL

	want["/menu/"] = want["/MENU"]

	var file strings.Builder
	require.NoError(t, f.Exports.WriteRedirects(owner, &file, "", exports.Nginx))
	require.NotContains(t, file.String(), "secret")
	address := startNginx(t, file.String())
	for path, location := range want {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+path+"?qr", nil)
		require.NoError(t, err)
		response, err := http.DefaultTransport.RoundTrip(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, location, response.Header.Get("Location"), path)
	}

	file.Reset()
	require.NoError(t, f.Exports.WriteRedirects(owner, &file, "", exports.StaticHost))
	require.Contains(t, file.String(), "\n/menu "+want["/MENU"]+" 302\n")
}

func startNginx(t *testing.T, site string) (address string) {
	t.Helper()
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address = free.Addr().String()
	require.NoError(t, free.Close())
	dir := t.TempDir()
	config := "daemon off; master_process off; pid pid; events {}\nhttp { access_log off;\n"
	if os.Geteuid() == 0 { // Some builds name a group that the system lacks.
		config = "user root; " + config
	}
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + kind + ";\n"
	}
	config += strings.Replace(site, "listen 80;", "listen "+address+";", 1) + "}"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600))
	arguments := []string{"-p", dir, "-e", "stderr", "-c", "nginx.conf"}
	checked, err := exec.CommandContext(t.Context(), "nginx", append(arguments, "-t")...).CombinedOutput()
	require.NoError(t, err, string(checked))
	nginx := exec.CommandContext(t.Context(), "nginx", arguments...)
	require.NoError(t, nginx.Start())
	t.Cleanup(func() { _ = nginx.Wait() })
	require.Eventually(t, func() bool {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && connection.Close() == nil
	}, time.Minute, 10*time.Millisecond)
	return address
}
