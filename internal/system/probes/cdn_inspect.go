package probes

// This file finds out what a cache in front of the nodes does, by asking through it as a visitor would.

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"waypost/internal/edge/answer"
)

// FaultKind is a way to set a CDN up wrongly. The values are stored, and shown in the API.
type FaultKind string

// Every kind.
const (
	HostIgnored  FaultKind = "HOST_IGNORED"
	PrivateKept  FaultKind = "PRIVATE_KEPT"
	KeptTooLong  FaultKind = "KEPT_TOO_LONG"
	BrowsersKeep FaultKind = "BROWSERS_KEEP"
	NotCached    FaultKind = "NOT_CACHED"
)

// Remedies say how to mend each kind.
var Remedies = map[FaultKind]string{
	HostIgnored:  "Put the Host header in the cache key, as the cache policy in deploy/cdn/cloudfront.yaml does.",
	PrivateKept:  "Set CloudFront's minimum TTL to 0, or Cloudflare's edge TTL to follow Cache-Control.",
	KeptTooLong:  "Set CloudFront's minimum TTL to 0, or Cloudflare's edge TTL to follow Cache-Control.",
	BrowsersKeep: "Have the browser TTL respect the origin, as the rule in deploy/cdn/cloudflare.json does.",
	NotCached:    "Use the Cache Rule or the cache policy in deploy/cdn, or set WAYPOST_CACHING_MODE=direct.",
}

// Fault is one that a CDN has.
type Fault struct {
	Kind    FaultKind
	Problem string
	// Harmful stops shared caching.
	Harmful bool
	// Witness is the second hostname that showed it, if it took one.
	Witness string
}

const (
	// repeats allows for a CDN that has several caches in one place.
	repeats = 5
	// pastBrief is safely over the second for which a brief answer may be kept.
	pastBrief = 2500 * time.Millisecond
)

var keptByBrowsers = regexp.MustCompile(`(?:^|[ ,])max-age=0*[1-9]`)

// sample is an answer to a cache check.
type sample struct {
	serial, host string
	header       http.Header
}

// inspection asks at the short URL's address, whatever the hostname, since a customer's DNS could lead anywhere.
type inspection struct {
	*Service
	client *http.Client
	nonce  string
	faults []Fault
}

// inspect tries the cache key on the other hostnames. It fails if the short URL does not lead to a node.
func (s *Service) inspect(ctx context.Context, others []string) ([]Fault, error) {
	in := &inspection{Service: s, client: s.publicClient(), nonce: rand.Text()}
	defer in.client.CloseIdleConnections()
	seen := map[string][]sample{}
	for _, kind := range []string{"brief", "private", "shared"} {
		for range repeats {
			got, err := in.ask(ctx, s.ShortURL.Hostname, kind)
			if err != nil {
				return nil, err
			}
			seen[kind] = append(seen[kind], got)
		}
	}
	in.judge(seen["shared"], seen["private"])
	in.tryOtherHosts(ctx, others)
	if !isRepeated(seen["brief"]) {
		return in.faults, nil
	}
	select {
	case <-ctx.Done():
	case <-time.After(pastBrief):
	}
	later, err := in.ask(ctx, s.ShortURL.Hostname, "brief")
	isStale := func(old sample) bool { return old.serial == later.serial }
	if err == nil && slices.ContainsFunc(seen["brief"], isStale) {
		in.found(KeptTooLong, "The CDN keeps a redirect for longer than it is told to, so a stop would come late.")
	}
	return in.faults, err
}

func (in *inspection) found(kind FaultKind, problem string) *Fault {
	in.faults = append(in.faults, Fault{Kind: kind, Problem: problem, Harmful: true})
	return &in.faults[len(in.faults)-1]
}

func (in *inspection) judge(shared, private []sample) {
	if isRepeated(private) {
		in.found(PrivateKept, "The CDN keeps private answers, so one visitor gets what was meant for another.")
	}
	for _, got := range slices.Concat(shared, private) {
		if told := got.header.Get("Cache-Control"); keptByBrowsers.MatchString(told) {
			in.found(BrowsersKeep, fmt.Sprintf("The CDN tells browsers %.80q, so no stop reaches them in time.", told))
			break
		}
	}
	if !isRepeated(shared) {
		// With no CDN there at all, there is nothing to withhold redirects from.
		header := shared[0].header
		in.found(NotCached, "Nothing in front of the nodes keeps redirects.").Harmful =
			header.Get("Cf-Cache-Status")+header.Get("X-Cache") != ""
	}
	if shared[0].host != in.ShortURL.Hostname {
		in.found(HostIgnored,
			fmt.Sprintf("The nodes are asked for %.80s, whatever a visitor asks for.", shared[0].host))
	}
}

// tryOtherHosts passes over a hostname that the CDN does not serve.
func (in *inspection) tryOtherHosts(ctx context.Context, others []string) {
	if slices.ContainsFunc(in.faults, func(f Fault) bool { return f.Kind == HostIgnored }) {
		return
	}
	for _, other := range others {
		for range repeats {
			got, err := in.ask(ctx, other, "shared")
			if err != nil {
				break
			}
			if got.host != other {
				in.found(HostIgnored, fmt.Sprintf("The CDN gave %s an answer that was meant for %.80s.",
					other, got.host)).Witness = other
				return
			}
		}
	}
}

func (in *inspection) ask(ctx context.Context, hostname, kind string) (got sample, err error) {
	at := in.ShortURL
	at.Hostname = hostname
	request, err := http.NewRequestWithContext(ctx, http.MethodGet,
		at.String()+answer.CacheCheckPath+kind+"/"+in.nonce, http.NoBody)
	if err != nil {
		return got, err
	}
	response, err := in.client.Do(request)
	if err != nil {
		return got, err
	}
	defer func() { _ = response.Body.Close() }()
	if got.serial, got.host, _ = strings.Cut(response.Header.Get(answer.CacheCheckHeader), " "); got.host == "" {
		return got, fmt.Errorf("%s answered %s, and not as a redirect node does", at, response.Status)
	}
	got.header = response.Header
	return got, nil
}

func isRepeated(samples []sample) bool {
	serials := map[string]bool{}
	for _, one := range samples {
		serials[one.serial] = true
	}
	return len(serials) < len(samples)
}

// publicClient connects to where the short URL leads, whatever host it is asked for.
func (s *Service) publicClient() *http.Client {
	client, dialer := newClient(), net.Dialer{Resolver: s.Resolver.ForDialing()}
	address := s.ShortURL.Hostname + ":" + cmp.Or(s.ShortURL.Port, s.ShortURL.Scheme)
	client.Timeout = patience
	client.Transport = &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return dialer.DialContext(ctx, network, address)
	}}
	return client
}
