package redirect

import (
	"bytes"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/internal/core/settings"
	"waypost/internal/edge/answer"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/clientaddr"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/geoip"
	"waypost/internal/edge/pages"
	"waypost/redirect/lookup"
)

const maxPathBytes = 4 << 10

// handler answers visitors. A cached link costs it no allocation.
type handler struct {
	now        func() time.Time
	proxies    clientaddr.Proxies
	cdn        clientaddr.CDN
	unbelieved proxyWatch
	responder  responder
	store      *lookup.Store
	limiter    *missLimiter   // nil with rate limits off
	clicks     *clickRecorder // nil behind a CDN
	places     *geoip.Locator
	visitors   *clicklog.VisitorHasher
	caps       *capCounts
	guesses    *guessLimiter
	hashing    *hashingGate
	counts     requestCounts
	requests   sync.Pool
	draining   atomic.Bool
	tagsLinks  bool
}

func newHandler(s *Settings, now func() time.Time) *handler {
	h := &handler{now: now, proxies: s.TrustedProxies, cdn: s.CDN, caps: newCapCounts(), responder: newResponder(s)}
	h.visitors, h.guesses, h.hashing = clicklog.NewVisitorHasher(s.VisitorKey), newGuessLimiter(), newHashingGate()
	h.tagsLinks = s.CachingMode == settings.CDN
	if s.RateLimits {
		h.limiter = newMissLimiter()
	}
	h.requests.New = func() any {
		r := new(request)
		r.search.MayRead = func() bool { return h.limiter == nil || h.limiter.allows(r.client, r.search.At) }
		return r
	}
	return h
}

func (h *handler) serve(ctx *fasthttp.RequestCtx) {
	if h.draining.Load() {
		ctx.SetConnectionClose()
	} else if ctx.Request.Header.ConnectionClose() {
		expectEnd(ctx.Conn())
	}
	if !ctx.IsGet() && !ctx.IsHead() && !ctx.IsPost() {
		refuseMethod(ctx)
		return
	}
	host, path, query := target(ctx)
	if len(path) > maxPathBytes {
		refuse(ctx, fasthttp.StatusRequestURITooLong)
		return
	}
	r := h.requests.Get().(*request)
	r.read(ctx, h.proxies)
	r.search.At = h.now()
	if !r.proxied && len(r.forwardedFor) > 0 && h.proxies.Overlooks(r.client) {
		h.unbelieved.note(r.client, r.search.At)
	}
	r.search.Hostname = codes.CanonicalHost(r.search.Hostname[:0], host)
	r.visit = answer.Visit{At: r.search.At, Query: query}
	if ctx.IsPost() {
		h.serveForm(ctx, r, path)
	} else {
		h.route(ctx, r, path)
	}
	h.requests.Put(r)
}

func (h *handler) route(ctx *fasthttp.RequestCtx, r *request, path []byte) {
	switch string(path) {
	case "", "/":
		h.serveRoot(ctx, r)
	case "/robots.txt":
		sendFile(ctx, plainText, pages.Robots())
	case "/favicon.ico":
		sendFile(ctx, "image/x-icon", pages.Favicon())
	case "/.well-known/apple-app-site-association", "/apple-app-site-association":
		h.serveAppFile(ctx, r, &r.search.Site.AppleAssociation)
	case "/.well-known/assetlinks.json":
		h.serveAppFile(ctx, r, &r.search.Site.AssetLinks)
	default:
		if token, ok := bytes.CutPrefix(path, []byte(challengePath)); ok {
			h.serveChallenge(ctx, r, token)
		} else if rest, ok := bytes.CutPrefix(path, []byte(answer.CacheCheckPath)); ok {
			h.serveCacheCheck(ctx, r, rest)
		} else {
			h.serveLink(ctx, r, path)
		}
	}
}

func (h *handler) serveLink(ctx *fasthttp.RequestCtx, r *request, path []byte) {
	given := h.decide(ctx, r, path)
	h.respond(ctx, r, path, &given)
	h.count(ctx, r, &given, r.header(fasthttp.HeaderReferer))
}

func (h *handler) respond(ctx *fasthttp.RequestCtx, r *request, path []byte, given *answer.Answer) {
	if len(r.search.Link.ClickKey) > 0 {
		h.addClickID(ctx, r, given)
	}
	switch {
	case given.Brandable && h.sendOwn(ctx, r, path, given):
	case isAboutLink(given):
		h.responder.sendAboutLink(ctx, given, h.visitorOf(ctx, r, given.State != answer.Blocked))
	default:
		h.responder.send(ctx, given)
	}
	if h.tagsLinks && given.State == answer.Live {
		r.tags = answer.AppendLinkTag(append(r.tags[:0], answer.EveryLinkTag+","...), &r.search.Link.LinkID)
		ctx.Response.Header.SetBytesV(answer.CacheTagHeader, r.tags)
	}
}

func (h *handler) count(ctx *fasthttp.RequestCtx, r *request, given *answer.Answer, referrer []byte) {
	if given.Counted && h.clicks != nil {
		h.recordClick(ctx, r, given, referrer)
	}
	h.counts.add(ctx.ConnID(), r.search.Tier, given.State)
}

func (h *handler) decide(ctx *fasthttp.RequestCtx, r *request, path []byte) answer.Answer {
	search := &r.search
	if !couldBeHostname(search.Hostname) {
		search.Tier = lookup.NoTier
		return answer.NotHere
	}
	var isCode bool
	var outcome lookup.Outcome
	if search.Code, isCode = codes.FromPath(search.Code[:0], path); isCode {
		outcome = h.store.Find(search)
	} else {
		outcome = h.store.FindHost(search) // It is no link, but the host may have a fallback.
	}
	if outcome == lookup.Absent || (!isCode && outcome == lookup.Found) {
		outcome = h.findWithin(r, path)
	}
	h.chargeForWaste(r)
	if outcome != lookup.Found {
		return withoutRecord(outcome)
	}
	if len(search.Link.Routing) > 0 {
		h.describeVisitor(ctx, r)
	}
	return h.resolve(ctx, r)
}

func (h *handler) chargeForWaste(r *request) {
	if r.search.Wasted && h.limiter != nil {
		h.limiter.charge(r.client, r.search.At)
	}
}

// withoutRecord answers a search that did not bring what was asked for.
func withoutRecord(outcome lookup.Outcome) answer.Answer {
	switch outcome {
	case lookup.Refused:
		return answer.TooMany
	case lookup.Unavailable:
		return answer.CannotTell
	default:
		return answer.NoSuchLink
	}
}
