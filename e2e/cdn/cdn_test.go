// Package cdn_test runs the check of a CDN against a real node, behind a stand-in for one.
package cdn_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/internal/system/probes"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// setup is how a CDN is configured. The zero one is as deploy/cdn has it.
type setup struct {
	keyLacksHost, hidesHost, keepsNoRedirect, down bool
	minimumTTL, edgeTTL                            time.Duration
	browserTTL                                     string
}

type kept struct {
	*httptest.ResponseRecorder
	until time.Time
}

// cdn caches as Cloudflare's and CloudFront's documentation says that they do.
type cdn struct {
	mu sync.Mutex
	setup
	origin http.Handler
	cache  map[string]kept
	purges int
}

var sharedFor = regexp.MustCompile(`s-maxage=(\d+)`)

func (c *cdn) configure(to setup) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setup, c.cache = to, map[string]kept{}
}

func (c *cdn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.down {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	key := r.Host + r.URL.Path
	if c.keyLacksHost {
		key = r.URL.Path
	}
	if c.hidesHost {
		r.Host = "origin.example"
	}
	answer := c.cache[key]
	if time.Now().After(answer.until) {
		answer = kept{ResponseRecorder: httptest.NewRecorder()}
		c.origin.ServeHTTP(answer, r)
		lifetime := c.minimumTTL
		if told := sharedFor.FindStringSubmatch(answer.Header().Get("Cache-Control")); told != nil {
			seconds, _ := strconv.Atoi(told[1])
			lifetime = max(lifetime, c.edgeTTL, time.Duration(seconds)*time.Second)
		}
		if answer.until = time.Now().Add(lifetime); !c.keepsNoRedirect {
			c.cache[key] = answer
		}
	}
	maps.Copy(w.Header(), answer.Header())
	if w.Header().Set("X-Cache", "seen"); c.browserTTL != "" {
		w.Header().Set("Cache-Control", "public, max-age="+c.browserTTL)
	}
	w.WriteHeader(answer.Code)
}

func TestSharingStopsUntilTheCDNIsMended(t *testing.T) {
	front := &cdn{}
	f := behindCDN(t, front)
	owner := f.Tenant(100)
	link := f.Link(owner, "spring-sale")
	branded, err := f.Domains.Add(owner, "go.acme.example", false)
	require.NoError(t, err)
	f.DNS.Set(branded.Records[0].Name, "TXT", branded.Records[0].Value)
	_, err = f.Domains.Verify(owner, branded.ID)
	require.NoError(t, err)

	awaitCaching := func(want string) {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			answer := httptest.NewRecorder()
			front.origin.ServeHTTP(answer,
				httptest.NewRequestWithContext(t.Context(), http.MethodGet, link.ShortURL, nil))
			require.Contains(c, answer.Header().Get("Cache-Control"), want)
		}, 15*time.Second, 20*time.Millisecond)
	}
	found := func() (kinds []probes.FaultKind) {
		faults, err := f.Probes.CDNFaults(f.Platform)
		require.NoError(t, err)
		for _, fault := range faults {
			kinds = append(kinds, fault.Kind)
		}
		return kinds
	}

	awaitCaching("s-maxage=30")
	for wrong, want := range map[setup][]probes.FaultKind{
		{keyLacksHost: true, minimumTTL: time.Second}: {probes.HostIgnored, probes.PrivateKept}, // CloudFront's default
		{keepsNoRedirect: true}:                       {probes.NotCached},                       // Cloudflare's
		{browserTTL: "14400", edgeTTL: time.Hour}:     {probes.BrowsersKeep, probes.KeptTooLong},
		{hidesHost: true, keepsNoRedirect: true}:      {probes.HostIgnored, probes.NotCached},
	} {
		front.configure(wrong)
		require.NoError(t, f.Probes.CheckCDN(t.Context()))
		require.ElementsMatch(t, want, found(), wrong)
		awaitCaching("private")
	}

	front.configure(setup{down: true})
	require.ErrorContains(t, f.Probes.CheckCDN(t.Context()), "502")
	require.NotEmpty(t, found(), "no answer is no proof")

	front.configure(setup{})
	require.NoError(t, f.Probes.CheckCDN(t.Context()))
	require.Empty(t, found())
	awaitCaching("s-maxage=30")
}
