package feeds_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/safety/feeds"
	"waypost/internal/testkit/feedstest"
)

func download(t *testing.T, list feeds.List) (urls []string, err error) {
	t.Helper()
	err = list.Download(t.Context(), func(url string, _ feeds.Threat) error {
		urls = append(urls, url)
		return nil
	})
	return urls, err
}

func listAt(t *testing.T, name string, handler http.HandlerFunc) feeds.List {
	t.Helper()
	on := map[string]string{
		"urlhaus": "URLHAUS_KEY=hunter2", "phishtank": "PHISHTANK_USER=me", "openphish": "OPENPHISH=on",
	}
	return configured(t, on[name], strings.ToUpper(name)+"_URL="+serving(t, handler)).Lists()[0]
}

func file(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

func packed(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	fmt.Fprint(w, text)
	_ = w.Close()
	return out.String()
}

func TestEachListIsRead(t *testing.T) {
	server := feedstest.Start(t)
	urls := []string{`http://192.0.2.1:81/a,"b"#c`, "https://bad.test/é?x=1&y"}
	for name, threat := range map[string]feeds.Threat{
		"urlhaus": feeds.Malware, "phishtank": feeds.Phishing, "openphish": feeds.Phishing,
	} {
		list := configured(t, server.Settings(name)...).Lists()[0]
		require.Equal(t, name, list.Name())
		_, err := download(t, list)
		require.EqualError(t, err, name+": the list has no entries")

		for _, url := range urls {
			server.List(name, url)
		}
		got, err := download(t, list)
		require.NoError(t, err)
		require.Equal(t, urls, got)

		full := errors.New("full")
		require.ErrorIs(t, list.Download(t.Context(), func(_ string, got feeds.Threat) error {
			require.Equal(t, threat, got)
			return full
		}), full)

		server.Fail(name, 509)
		_, err = download(t, list)
		require.EqualError(t, err, name+": answered with status 509 (over quota)")
	}
}

func TestAListMayBeSavedInOtherWays(t *testing.T) {
	for _, body := range []string{
		"\ufeffhttp://a.test/\r\n\r\n http://b.test/ ", "# note\nhttp://a.test/\rodd\nhttp://b.test/\n",
		packed("http://a.test/\nhttp://b.test/"),
	} {
		got, err := download(t, listAt(t, "openphish", file(body)))
		require.NoError(t, err)
		require.Equal(t, []string{"http://a.test/", "http://b.test/"}, got)
	}
}

func TestABrokenListIsAnError(t *testing.T) {
	const row, entry = `"1","2026","http://a.test/","online"` + "\n", `{"url":"http://a.test/"}`
	whole := packed("[" + entry + "]")
	for _, c := range []struct{ name, body, want string }{
		{"openphish", "", "no entries"},
		{"openphish", "\n<!doctype html>\nhttp://a.test/\n", "web page"},
		{"openphish", "Slow down.\nSee\nhttp://a.test/\n", "not URLs"},
		{"openphish", packed("http://a.test/" + strings.Repeat("x", 2<<20)), "no end"},
		{"urlhaus", row + `"2","2026","http://b.te`, "to its end"},
		{"urlhaus", row + `"2","2026"`, "to its end"},
		{"urlhaus", "unknown_auth_key\n", "no URL column"},
		{"phishtank", "[" + entry, "to its end"},
		{"phishtank", "[" + entry + `,{"ur`, "to its end"},
		{"phishtank", "[" + entry + "][", "follows"},
		{"phishtank", `{"error":"quota"}`, "not a JSON array"},
		{"phishtank", whole[:len(whole)-4], "to its end"},
	} {
		_, err := download(t, listAt(t, c.name, file(c.body)))
		require.ErrorContains(t, err, c.want, "%s: %.60q", c.name, c.body)
	}
}

func TestADownloadThatIsCutIsAnError(t *testing.T) {
	body := strings.Repeat("http://a.test/page\n", 100) + "http://sites.test/"
	for header, value := range map[string]string{
		"Content-Length": strconv.Itoa(len(body) + 9), "Transfer-Encoding": "identity",
	} {
		_, err := download(t, listAt(t, "openphish", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(header, value)
			fmt.Fprint(w, body)
		}))
		require.Error(t, err, header)
	}
}

func TestTheKeyIsNotPassedOn(t *testing.T) {
	mirror := serving(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "1,2026,http://a.test/%s\n", r.Referer())
	})
	got, err := download(t, listAt(t, "urlhaus", http.RedirectHandler(mirror, http.StatusFound).ServeHTTP))
	require.NoError(t, err)
	require.Equal(t, []string{"http://a.test/"}, got)

	_, err = download(t, listAt(t, "urlhaus", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", r.URL.Path+"%")
		w.WriteHeader(http.StatusFound)
	}))
	require.ErrorContains(t, err, "[key]")
	require.NotContains(t, err.Error(), "hunter2")
}
