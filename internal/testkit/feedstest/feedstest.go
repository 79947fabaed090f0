// Package feedstest owns stand-ins, on loopback, for the feeds that are reached over HTTP.
package feedstest

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"waypost/internal/safety/feeds"
)

// Key is the key that every stand-in expects.
const Key = "stand-in-key"

// Server stands in for Web Risk, URLhaus, PhishTank and OpenPhish. Its methods take a feed's name,
// and panic at any other. A list with no entries is served as such, which its client refuses.
type Server struct {
	server *httptest.Server
	closed chan struct{}
	once   sync.Once

	mutex  sync.Mutex
	feeds  map[string]*feed
	expiry time.Time
}

type feed struct {
	settings []string
	urls     map[string]bool
	status   int
	delay    time.Duration
	calls    int
}

// Start runs a server until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	s := New()
	t.Cleanup(s.Close)
	return s
}

// New runs a server until Close.
func New() *Server {
	routes := http.NewServeMux()
	s := &Server{server: httptest.NewServer(routes), closed: make(chan struct{}), feeds: map[string]*feed{}}
	add := func(name, path string, answer http.HandlerFunc, settings ...string) {
		s.feeds[name] = &feed{settings: settings, urls: map[string]bool{}}
		routes.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			if s.admit(name, w, r) {
				answer(w, r)
			}
		})
	}
	base := s.server.URL
	add(feeds.WebRisk, "/v1/uris:search", s.webRisk, "WEBRISK_URL="+base, "WEBRISK_KEY="+Key)
	add(feeds.URLhaus, "/v2/files/exports/{key}/recent.csv", s.urlhaus, "URLHAUS_URL="+base, "URLHAUS_KEY="+Key)
	add(feeds.PhishTank, "/data/{key}/online-valid.json.gz", s.phishTank, "PHISHTANK_URL="+base, "PHISHTANK_KEY="+Key,
		"PHISHTANK_USER=waypost")
	add(feeds.OpenPhish, "/feed.txt", s.openPhish, "OPENPHISH_URL="+base, "OPENPHISH=on")
	return s
}

// Close ends the server, and any delay.
func (s *Server) Close() {
	s.once.Do(func() { close(s.closed) })
	s.server.Close()
}

// Settings returns the NAME=value pairs, with no prefix, that turn these feeds on.
func (s *Server) Settings(names ...string) (pairs []string) {
	for _, name := range names {
		s.with(name, func(f *feed) { pairs = append(pairs, f.settings...) })
	}
	return pairs
}

// List adds a URL to a feed. Web Risk lists it for phishing, and matches it exactly.
func (s *Server) List(name, url string) { s.with(name, func(f *feed) { f.urls[url] = true }) }

// Unlist undoes List.
func (s *Server) Unlist(name, url string) { s.with(name, func(f *feed) { delete(f.urls, url) }) }

// Fail makes a feed answer with a status; 0 mends it.
func (s *Server) Fail(name string, status int) { s.with(name, func(f *feed) { f.status = status }) }

// Delay makes a feed wait before each answer.
func (s *Server) Delay(name string, d time.Duration) { s.with(name, func(f *feed) { f.delay = d }) }

// Calls counts a feed's requests so far.
func (s *Server) Calls(name string) (calls int) {
	s.with(name, func(f *feed) { calls = f.calls })
	return calls
}

// SetExpiry fixes Web Risk's expireTime, which is otherwise five minutes ahead of the real clock.
func (s *Server) SetExpiry(at time.Time) { s.with(feeds.WebRisk, func(*feed) { s.expiry = at }) }

func (s *Server) with(name string, use func(*feed)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	f, known := s.feeds[name]
	if !known {
		panic("feedstest: no stand-in for " + name)
	}
	use(f)
}

func (s *Server) listed(name string) (urls []string) {
	s.with(name, func(f *feed) { urls = slices.Collect(maps.Keys(f.urls)) })
	slices.Sort(urls)
	return urls
}

func (s *Server) admit(name string, w http.ResponseWriter, r *http.Request) bool {
	var now feed
	s.with(name, func(f *feed) { f.calls++; now = *f })
	select {
	case <-time.After(now.delay):
	case <-r.Context().Done():
	case <-s.closed:
	}
	if now.status == 0 && name != feeds.OpenPhish && r.PathValue("key")+r.URL.Query().Get("key") != Key {
		now.status = http.StatusForbidden
	}
	if now.status != 0 {
		http.Error(w, http.StatusText(now.status), now.status)
	}
	return now.status == 0
}
