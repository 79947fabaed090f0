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

	appURL, appealContact string
	unknown, home         []byte
}

func newResponder(s *Settings) responder {
	r := responder{referrerPolicy: []byte(s.ReferrerPolicy), appURL: s.appURL(), appealContact: s.AppealContact}
	r.caching = new(atomic.Pointer[answer.Caching])
	r.caching.Store(answer.NewCaching(s.CachingMode))
	r.unknown, r.home = r.reportable(pages.Unknown(), ""), r.reportable(pages.Home(), "")
	return r
}

func (r *responder) reportable(page []byte, shortURL string) []byte {
	return pages.WithReportLink(page, r.appURL, shortURL)
}

// namesLink reports whether the answer is a page that offers to report or appeal the link itself.
func namesLink(a *answer.Answer) bool {
	return a.State == answer.Blocked || a.State == answer.Preview || a.State == answer.Card ||
		a.State == answer.Deactivated || a.State == answer.Expired && len(a.Location) == 0
}

// sendAboutLink renders such a page.
func (r *responder) sendAboutLink(ctx *fasthttp.RequestCtx, a *answer.Answer, shortURL string) {
	switch a.State {
	case answer.Preview:
		sendPage(ctx, a.Status, pages.Preview(shortURL, a.Targets, r.appURL))
	case answer.Card:
		sendPage(ctx, a.Status, r.reportable(pages.Card(a.Routing.Card, string(a.Location)), shortURL))
	case answer.Deactivated:
		sendTerminal(ctx, a, r.reportable(pages.Deactivated(), shortURL))
	case answer.Expired:
		sendTerminal(ctx, a, r.reportable(pages.Expired(), shortURL))
	default:
		sendTerminal(ctx, a, r.reportable(pages.Blocked(pages.Block{
			Reason: projection.ReasonNames[a.Reason], Credit: string(a.Credit),
			ShortURL: shortURL, AppURL: r.appURL, Contact: r.appealContact,
		}), shortURL))
	}
}

// send writes any other answer.
func (r *responder) send(ctx *fasthttp.RequestCtx, a *answer.Answer) {
	header := &ctx.Response.Header
	switch a.State {
	case answer.Live:
		r.redirect(ctx, a)
	case answer.Locked:
		askPassword(ctx, a.Status, "", refererOf(ctx))
	case answer.Confirm:
		sendForm(ctx, a.Status, pages.Confirm(carried(refererOf(ctx))))
	case answer.Oversized:
		refuse(ctx, a.Status)
	case answer.Unknown:
		sendTerminal(ctx, a, r.unknown)
	case answer.Expired:
		r.redirect(ctx, a)
		header.Set(stateHeader, a.State.String())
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
