package redirect

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/internal/clientaddr"
	"waypost/internal/codes"
	"waypost/redirect/answer"
	"waypost/redirect/lookup"
	"waypost/redirect/pages"
)

const maxPathBytes = 4 << 10

// handler answers visitors. A cached link costs it no allocation.
type handler struct {
	now       func() time.Time
	proxies   clientaddr.Proxies
	responder responder
	store     *lookup.Store
	limiter   *missLimiter   // nil with rate limits off
	clicks    *clickRecorder // nil behind a CDN
	counts    requestCounts
	requests  sync.Pool
	draining  atomic.Bool
}

func newHandler(s *Settings, now func() time.Time) *handler {
	h := &handler{now: now, proxies: s.TrustedProxies, responder: newResponder(s)}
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
	}
	if !ctx.IsGet() && !ctx.IsHead() {
		refuse(ctx, fasthttp.StatusMethodNotAllowed)
		ctx.Response.Header.Set(fasthttp.HeaderAllow, "GET, HEAD")
		return
	}
	host, path := target(ctx)
	switch string(path) {
	case "", "/":
		sendPage(ctx, fasthttp.StatusOK, pages.Home())
	case "/robots.txt":
		sendFile(ctx, plainText, pages.Robots())
	case "/favicon.ico":
		sendFile(ctx, "image/x-icon", pages.Favicon())
	default:
		if len(path) > maxPathBytes {
			refuse(ctx, fasthttp.StatusRequestURITooLong)
			return
		}
		h.serveLink(ctx, host, path)
	}
}

func (h *handler) serveLink(ctx *fasthttp.RequestCtx, host, path []byte) {
	r := h.requests.Get().(*request)
	r.read(ctx, h.proxies)
	given, tier := h.decide(r, host, path)
	h.responder.send(ctx, &given)
	if given.Counted && h.clicks != nil {
		h.clicks.record(ctx, r)
	}
	h.counts.add(ctx.ConnID(), tier, given.State)
	h.requests.Put(r)
}

func (h *handler) decide(r *request, host, path []byte) (answer.Answer, lookup.Tier) {
	search := &r.search
	search.At = h.now()
	search.Hostname = codes.CanonicalHost(search.Hostname[:0], host)
	var isCode bool
	if search.Code, isCode = codes.FromPath(search.Code[:0], path); !isCode || !couldBeHostname(search.Hostname) {
		return answer.NoSuchLink, lookup.NoTier
	}
	outcome := h.store.Find(search)
	if search.Wasted && h.limiter != nil {
		h.limiter.charge(r.client, search.At)
	}
	switch outcome {
	case lookup.Found:
		return answer.Resolve(&search.Link, &search.Tenant, &answer.Visit{At: search.At}), search.Tier
	case lookup.Absent:
		return answer.NoSuchLink, search.Tier
	case lookup.Refused:
		return answer.TooMany, search.Tier
	default:
		return answer.CannotTell, search.Tier
	}
}
