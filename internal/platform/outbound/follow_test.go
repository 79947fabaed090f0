package outbound

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/destination"
	"waypost/internal/testkit/dnstest"
)

// site is a server on loopback, which is also site.test, and a client that may reach it.
type site struct {
	*httptest.Server
	t      *testing.T
	dns    *dnstest.Server
	client *Client
	calls  atomic.Int64
}

func newSite(t *testing.T, handler http.HandlerFunc) *site {
	t.Helper()
	s := &site{t: t, dns: dnstest.Start(t)}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.calls.Add(1)
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	s.dns.Set("site.test", "A", "127.0.0.1")
	s.client = New(Settings{Fetch: true, Allow: Networks{netip.MustParsePrefix("127.0.0.1/32")}}, s.dns.Addr)
	return s
}

func (s *site) parse(raw string) destination.URL {
	u, err := destination.Parse(raw)
	require.NoError(s.t, err)
	return u
}

func (s *site) named(host string) string { return strings.Replace(s.URL, "127.0.0.1", host, 1) }

func (s *site) follow(url string) Chain {
	return s.client.Follow(s.t.Context(), s.parse(url), func(u destination.URL) bool { return u.Host != "bad.test" })
}

func redirectTo(w http.ResponseWriter, location string) {
	w.Header().Set("Location", location)
	w.WriteHeader(http.StatusFound)
}

func TestEachWayOnIsFollowed(t *testing.T) {
	const bad = "http://bad.test/"
	for _, c := range []struct{ location, refresh, page, want string }{
		{location: "../c?d#e", want: "/c?d#e"},
		{location: "/100%/é", want: "/100%/%C3%A9"},
		{location: "HTTP://user:p@ss@BAD.test:80", want: bad},
		{location: `\\bad.test\`, want: bad},
		{location: "ht\ttp://b%61d.test/", want: bad},
		{location: bad + strings.Repeat("x", 9000), want: bad + strings.Repeat("x", destination.MaxBytes-len(bad))},
		{refresh: "0; URL = '//bad.test/'", want: bad},
		{refresh: "1.5,//bad.test/", want: bad},
		{page: `<META content="0;url=http://bad.test/?a&amp;b" HTTP-EQUIV=Refresh>`, want: bad + "?a&b"},
		{page: `<meta http-equiv=refresh content=30>`},
		{page: `<meta http-equiv=refresh content="30;url=b">`},
		{page: `<!-- <meta http-equiv=refresh content="0;url=//bad.test"> -->`},
		{page: `<noscript><meta http-equiv=refresh content="0;url=//bad.test"></noscript>`},
		{page: strings.Repeat("<p>", maxPageBytes/3+1) + `<meta http-equiv=refresh content="0;url=//bad.test">`},
	} {
		s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			switch {
			case r.URL.Path != "/a/b" || !strings.Contains(r.UserAgent(), "Waypost"):
			case c.location != "":
				redirectTo(w, c.location)
			default:
				w.Header().Set("Refresh", c.refresh)
				fmt.Fprint(w, c.page)
			}
		})
		got := s.follow(s.URL + "/a/b")
		want := []Hop{{s.parse(s.URL + "/a/b"), http.StatusOK}}
		if c.location != "" {
			want[0].Status = http.StatusFound
		}
		if strings.HasPrefix(c.want, "/") {
			want = append(want, Hop{s.parse(s.URL + c.want), http.StatusOK})
		} else if c.want != "" {
			want = append(want, Hop{URL: s.parse(c.want)})
		}
		require.Equal(t, Chain{Hops: want}, got)
	}
}

func TestOnlySomeStatusesAreBroken(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.WriteHeader(status)
	})
	for status, broken := range map[int]bool{
		404: true, 410: true, 500: true, 502: true, 401: false, 403: false, 405: false, 429: false, 503: false,
		999: false,
	} {
		chain := s.follow(fmt.Sprint(s.named("site.test"), "/", status))
		require.Equal(t, broken, chain.Broken, status)
		require.Equal(t, status, chain.Hops[0].Status)
		require.Contains(t, chain.Problem, strconv.Itoa(status))
	}
}

func TestHowAChainEnds(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case path == "/ping":
			redirectTo(w, "/pong")
		case path == "/pong":
			redirectTo(w, "/ping#again")
		case path == "/app":
			redirectTo(w, "tel:123")
		case path == "/slow":
			<-r.Context().Done()
		case path == "/cookie" && len(r.Cookies()) == 0:
			w.Header().Set("Set-Cookie", "seen=1")
			redirectTo(w, path)
		case strings.HasPrefix(path, "/x"):
			redirectTo(w, path+"x")
		}
	})
	selfSigned := httptest.NewUnstartedServer(http.NotFoundHandler())
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	ends := func(url string, want ending, hops int) {
		chain := s.follow(url)
		require.Equal(t, want, ending{chain.Problem, chain.Broken, chain.Gone}, url)
		require.Len(t, chain.Hops, hops, url)
	}
	ends(s.URL+"/ping", loop, 2)
	ends(s.URL+"/cookie", ending{}, 2)
	ends(s.URL+"/x", tooLong, maxHops)
	ends(s.URL+"/app", notWeb, 1)
	ends(s.named("gone.test"), noSuchHost, 1)
	ends(selfSigned.URL, badCertificate, 1)
	ends(strings.Replace(s.URL, "http", "https", 1), badTLS, 1)
	selfSigned.Close()
	ends(selfSigned.URL, refused, 1)
	s.dns.Fail(true)
	ends(s.named("site.test"), noLookup, 1)
	s.client.timeout = 50 * time.Millisecond
	ends(s.URL+"/slow", timedOut, 1)

	over, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	require.False(t, s.client.Follow(over, s.parse(s.URL+"/slow"), nil).Broken,
		"the caller's deadline is not the site's fault")
}

func TestWhatMayNotBeFetchedIsNotContacted(t *testing.T) {
	s := newSite(t, http.NotFound)
	s.client.fetches = false
	require.Equal(t, Chain{Hops: []Hop{{URL: s.parse(s.URL)}}}, s.follow(s.URL))

	s.client = New(Settings{Fetch: true}, s.dns.Addr)
	for _, host := range []string{"127.0.0.1", "site.test", "0x7f.1", "[::ffff:127.0.0.1]"} {
		url := s.named(host)
		require.Equal(t, Chain{Hops: []Hop{{URL: s.parse(url)}}, Problem: notPublic.problem}, s.follow(url))
	}
	require.Zero(t, s.calls.Load())
}

func TestDoFollowsNothingAndCapsWhatItReads(t *testing.T) {
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/header" {
			w.Header().Set("Padding", strings.Repeat("x", 2*maxHeaderBytes))
		}
		redirectTo(w, "/elsewhere")
		fmt.Fprint(w, strings.Repeat("x", 2*maxBodyBytes))
	})
	get := func(path string) (int, error) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+path, nil)
		require.NoError(t, err)
		response, err := s.client.Do(request)
		if err != nil {
			return 0, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return len(body), err
	}
	size, err := get("/")
	require.ErrorContains(t, err, "too large")
	require.Equal(t, maxBodyBytes, size)
	require.EqualValues(t, 1, s.calls.Load())
	_, err = get("/header")
	require.ErrorContains(t, err, "headers exceeded")
}
