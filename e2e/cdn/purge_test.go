package cdn_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/settings"
	"waypost/internal/links"
	"waypost/internal/platform/purge"
	"waypost/internal/testkit/apptest"
	"waypost/jobs"
	"waypost/redirect"
)

var signedForCloudFront = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=AKID/\d{8}/us-east-1/cloudfront/aws4_request, ` +
	`SignedHeaders=[^,]*host;[^,]*x-amz-date, Signature=[0-9a-f]{64}$`)

func (c *cdn) drop(unwanted func(kept) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.purges++
	maps.DeleteFunc(c.cache, func(_ string, answer kept) bool { return unwanted(answer) })
}

func (c *cdn) purged() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.purges
}

// api answers as the two providers' references say.
func (c *cdn) api() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /client/v4/zones/zone/purge_cache", func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Tags []string }
		switch {
		case r.Header.Get("Authorization") != "Bearer token":
			http.Error(w, `{"success":false,"errors":[{"code":10000,"message":"Authentication error"}]}`,
				http.StatusUnauthorized)
		case json.NewDecoder(r.Body).Decode(&asked) != nil || len(asked.Tags) == 0 || len(asked.Tags) > 100:
			http.Error(w, `{"success":false,"errors":[{"message":"Bad tags"}]}`, http.StatusBadRequest)
		default:
			c.drop(func(answer kept) bool {
				return slices.ContainsFunc(strings.Split(answer.Header().Get("Cache-Tag"), ","),
					func(tag string) bool { return slices.Contains(asked.Tags, tag) })
			})
			fmt.Fprint(w, `{"success":true,"errors":[],"messages":[],"result":{"id":"zone"}}`)
		}
	})
	mux.HandleFunc("POST /2020-05-31/distribution/E1/invalidation", func(w http.ResponseWriter, r *http.Request) {
		var batch struct {
			CallerReference string
			Paths           []string `xml:"Paths>Items>Path"`
			Quantity        int      `xml:"Paths>Quantity"`
		}
		switch {
		case !signedForCloudFront.MatchString(r.Header.Get("Authorization")):
			http.Error(w, `<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>`, http.StatusForbidden)
		case xml.NewDecoder(r.Body).Decode(&batch) != nil || batch.CallerReference == "" ||
			batch.Quantity != len(batch.Paths):
			w.WriteHeader(http.StatusBadRequest)
		default:
			c.drop(func(kept) bool { return slices.Contains(batch.Paths, "/*") })
			w.WriteHeader(http.StatusCreated)
		}
	})
	return mux
}

// behindCDN starts an installation whose node is the CDN's origin.
func behindCDN(t *testing.T, front *cdn, more ...string) *apptest.Fixture {
	t.Helper()
	server, api := httptest.NewServer(front), httptest.NewServer(front.api())
	t.Cleanup(server.Close)
	t.Cleanup(api.Close)
	front.configure(setup{})
	f := apptest.New(t, append(more, "CACHING_MODE=cdn", "SHORT_URL="+server.URL, "CLOUDFLARE_URL="+api.URL,
		"CLOUDFRONT_URL="+api.URL)...)
	f.Count(`WITH first AS (DELETE FROM projection_changes) SELECT 1`) // The shared domain has just got its owner.
	nodeSettings, err := settings.Load[redirect.Settings](map[string]string{
		"WAYPOST_REDIRECT_REDIS_URL": f.RedisServer.ReadOnlyURL, "WAYPOST_CACHING_MODE": "cdn",
		"WAYPOST_REDIRECT_ADDR": "127.0.0.1:0", "WAYPOST_ADMIN_ADDR": "127.0.0.1:0", "WAYPOST_DRAIN_DELAY": "0s",
	})
	require.NoError(t, err)
	node, err := redirect.Start(t.Context(), nodeSettings, redirect.Options{Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = node.Close() })
	front.origin = httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: node.Addr().String()})
	return f
}

func (c *cdn) await(t *testing.T, shortURL string, status int) {
	t.Helper()
	require.Eventually(t, func() bool {
		answer := httptest.NewRecorder()
		c.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, shortURL, nil))
		return answer.Code == status
	}, 15*time.Second, 20*time.Millisecond, shortURL)
}

func TestAStopPurgesEverySpelling(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "AKID")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	for _, provider := range [][]string{
		{"CLOUDFLARE_ZONES=zone", "CLOUDFLARE_TOKEN=token"}, {"CLOUDFRONT_DISTRIBUTIONS=E1"},
	} {
		front := &cdn{}
		f := behindCDN(t, front, provider...)
		front.configure(setup{edgeTTL: time.Hour}) // Nothing leaves by itself.
		owner := f.Tenant(10)
		link := f.Link(owner, "spring-sale")
		spellings := []string{link.ShortURL, strings.Replace(link.ShortURL, "spring", "SPRING", 1), link.ShortURL + "."}
		for _, spelling := range spellings {
			front.await(t, spelling, http.StatusFound)
		}
		workers, err := jobs.Start(t.Context(), f.App)
		require.NoError(t, err)
		_, err = f.Links.Deactivate(owner, link.ID)
		require.NoError(t, err)
		for _, spelling := range spellings {
			front.await(t, spelling, http.StatusGone)
		}
		require.NoError(t, workers.Stop(t.Context()))
	}
}

func TestPurgesAreBatchedWithinTheLimits(t *testing.T) {
	front := &cdn{}
	f := behindCDN(t, front, "CLOUDFLARE_ZONES=zone", "CLOUDFLARE_TOKEN=token")
	owner := f.Tenant(1000)
	work := func() time.Duration {
		again, err := f.Purges.Work(t.Context(), purge.Job{})
		require.NoError(t, err)
		return again
	}
	stop := func(l links.Link) {
		_, err := f.Links.Deactivate(owner, l.ID)
		require.NoError(t, err)
	}
	probe, err := f.Links.CreateProbe(t.Context(), "https://probe.invalid/")
	require.NoError(t, err)
	f.Count(`UPDATE links SET ever_stopped = true, version = 2 WHERE id = $1 RETURNING version`, probe.ID)
	require.Zero(t, work())
	require.Zero(t, front.purged(), "a probe's stop is left to the cache's lifetime")

	first, bystander := f.Link(owner, ""), f.Link(owner, "")
	front.await(t, first.ShortURL, http.StatusFound)
	front.await(t, bystander.ShortURL, http.StatusFound)
	stop(first)
	work()
	require.Len(t, front.cache, 1, "another link stays in the cache")

	for range purge.MaxLinks + 1 {
		stop(f.Link(owner, ""))
	}
	work()
	work()
	require.Equal(t, 2, front.purged())
	require.Empty(t, front.cache)

	for again := time.Duration(0); again == 0; again = work() {
		stop(f.Link(owner, ""))
		require.Less(t, front.purged(), 15)
	}
}

func TestAFailedPurgeSaysWhyAndIsRepeatedOnlyWhereItFailed(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "AKID")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	front := &cdn{}
	f := behindCDN(t, front, "CLOUDFLARE_ZONES=zone", "CLOUDFLARE_TOKEN=revoked", "CLOUDFRONT_DISTRIBUTIONS=E1")
	owner := f.Tenant(10)
	_, err := f.Links.Deactivate(owner, f.Link(owner, "").ID)
	require.NoError(t, err)
	for range 2 { // The stop still waits.
		_, err = f.Purges.Work(t.Context(), purge.Job{})
		require.ErrorContains(t, err, "Cloudflare was 401: Authentication error")
	}
	require.Equal(t, 1, front.purged())
	page := httptest.NewRecorder()
	promhttp.HandlerFor(f.Metrics, promhttp.HandlerOpts{}).
		ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	require.Contains(t, page.Body.String(), `waypost_cdn_purges_total{outcome="failed"} 2`)
}
