package redirect

import (
	"sync/atomic"

	"github.com/valyala/fasthttp"

	"waypost/internal/edge/answer"
	"waypost/internal/edge/pages"
	"waypost/internal/edge/projection"
)

const (
	plainText   = "text/plain; charset=utf-8"
	stateHeader = "Waypost-State"

	// In seconds.
	retryUnavailable = "5"
	retryLimited     = "60"
)

var (
	locationHeader       = []byte(fasthttp.HeaderLocation)
	cacheControlHeader   = []byte(fasthttp.HeaderCacheControl)
	referrerPolicyHeader = []byte(fasthttp.HeaderReferrerPolicy)
)

// responder writes answers. All that depends only on the settings is worked out once.
type responder struct {
	caching        *atomic.Pointer[answer.Caching]
	referrerPolicy []byte

	appURL, appealContact               string
	unknown, expired, deactivated, home []byte
}

func newResponder(s *Settings) responder {
	r := responder{referrerPolicy: []byte(s.ReferrerPolicy), appURL: s.appURL(), appealContact: s.AppealContact}
	r.caching = new(atomic.Pointer[answer.Caching])
	r.caching.Store(answer.NewCaching(s.CachingMode))
	r.unknown, r.expired = r.reportable(pages.Unknown()), r.reportable(pages.Expired())
	r.deactivated, r.home = r.reportable(pages.Deactivated()), r.reportable(pages.Home())
	return r
}

func (r *responder) reportable(page []byte) []byte { return pages.WithReportLink(page, r.appURL) }

// sendBlocked renders the page each time, as its appeal names the link.
func (r *responder) sendBlocked(ctx *fasthttp.RequestCtx, a *answer.Answer, shortURL string) {
	sendTerminal(ctx, a, r.reportable(pages.Blocked(pages.Block{
		Reason: projection.ReasonNames[a.Reason], Credit: string(a.Credit),
		ShortURL: shortURL, AppURL: r.appURL, Contact: r.appealContact,
	})))
}

// send writes any answer but a block or a preview.
func (r *responder) send(ctx *fasthttp.RequestCtx, a *answer.Answer) {
	header := &ctx.Response.Header
	switch a.State {
	case answer.Live:
		r.redirect(ctx, a)
	case answer.Locked:
		askPassword(ctx, a.Status, "", refererOf(ctx))
	case answer.Confirm:
		sendForm(ctx, a.Status, pages.Confirm(carried(refererOf(ctx))))
	case answer.Card:
		sendPage(ctx, a.Status, r.reportable(pages.Card(a.Routing.Card, string(a.Location))))
	case answer.Oversized:
		refuse(ctx, a.Status)
	case answer.Unknown:
		sendTerminal(ctx, a, r.unknown)
	case answer.Expired:
		r.sendExpired(ctx, a)
	case answer.Deactivated:
		sendTerminal(ctx, a, r.deactivated)
	case answer.Unavailable:
		sendPage(ctx, a.Status, pages.Unavailable())
		header.Set(fasthttp.HeaderRetryAfter, retryUnavailable)
	case answer.Limited:
		sendPage(ctx, a.Status, pages.TooMany())
		header.Set(fasthttp.HeaderRetryAfter, retryLimited)
	}
}

func (r *responder) redirect(ctx *fasthttp.RequestCtx, a *answer.Answer) {
	header := &ctx.Response.Header
	header.SetStatusCode(a.Status)
	// Not ctx.Redirect, which would parse the destination and spell it its own way.
	header.SetCanonical(locationHeader, a.Location)
	header.SetCanonical(cacheControlHeader, r.caching.Load().Header(a))
	if len(r.referrerPolicy) > 0 {
		header.SetCanonical(referrerPolicyHeader, r.referrerPolicy)
	}
}

func (r *responder) sendExpired(ctx *fasthttp.RequestCtx, a *answer.Answer) {
	if len(a.Location) == 0 {
		sendTerminal(ctx, a, r.expired)
		return
	}
	r.redirect(ctx, a)
	ctx.Response.Header.Set(stateHeader, a.State.String())
}

func (r *responder) sendPreview(ctx *fasthttp.RequestCtx, a *answer.Answer, shortURL string) {
	sendPage(ctx, a.Status, pages.Preview(shortURL, a.Targets, r.appURL))
}

func refuseMethod(ctx *fasthttp.RequestCtx) {
	refuse(ctx, fasthttp.StatusMethodNotAllowed)
	ctx.Response.Header.Set(fasthttp.HeaderAllow, "GET, HEAD")
}

// sendElsewhere redirects to an address that is no link's. It is not kept, as a link may take its place.
func (r *responder) sendElsewhere(ctx *fasthttp.RequestCtx, location []byte) {
	r.send(ctx, &answer.Answer{State: answer.Live, Status: fasthttp.StatusFound, Location: location})
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, "no-store")
}

func sendTerminal(ctx *fasthttp.RequestCtx, a *answer.Answer, html []byte) {
	sendPage(ctx, a.Status, html)
	ctx.Response.Header.Set(stateHeader, a.State.String())
}

func sendPage(ctx *fasthttp.RequestCtx, status int, html []byte) {
	sendBody(ctx, status, "text/html; charset=utf-8", "no-store", html)
	ctx.Response.Header.Set(fasthttp.HeaderXRobotsTag, "noindex")
	ctx.Response.Header.Set(fasthttp.HeaderContentSecurityPolicy, pages.ContentSecurityPolicy)
}

func sendFile(ctx *fasthttp.RequestCtx, contentType string, body []byte) {
	sendBody(ctx, fasthttp.StatusOK, contentType, "public, max-age=86400", body)
}

// refuse answers a request that no browser following a link would send.
func refuse(ctx *fasthttp.RequestCtx, status int) {
	sendBody(ctx, status, plainText, "no-store", []byte(fasthttp.StatusMessage(status)+"\n"))
}

func sendBody(ctx *fasthttp.RequestCtx, status int, contentType, cacheControl string, body []byte) {
	header := &ctx.Response.Header
	header.SetStatusCode(status)
	header.SetContentType(contentType)
	header.Set(fasthttp.HeaderCacheControl, cacheControl)
	header.Set(fasthttp.HeaderXContentTypeOptions, "nosniff")
	ctx.Response.SetBodyRaw(body)
}
