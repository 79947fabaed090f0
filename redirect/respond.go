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
	// common holds the pages that a flood of requests can get, in each language.
	common map[string]commonPages
}

type commonPages struct{ unknown, home, unavailable, tooMany []byte }

func newResponder(s *Settings) responder {
	r := responder{referrerPolicy: []byte(s.ReferrerPolicy), appURL: s.appURL(), appealContact: s.AppealContact}
	r.caching = new(atomic.Pointer[answer.Caching])
	r.caching.Store(answer.NewCaching(s.CachingMode))
	r.common = map[string]commonPages{}
	for _, language := range pages.Languages {
		v := pages.Visitor{Language: language, AppURL: r.appURL}
		r.common[language] = commonPages{v.Terminal("unknown", projection.Page{}), v.Home(), v.Unavailable(),
			v.TooMany()}
	}
	return r
}

func languageOf(ctx *fasthttp.RequestCtx) string {
	return answer.LanguageAmong(pages.Languages, string(headerOf(ctx, fasthttp.HeaderAcceptLanguage)))
}

// isAboutLink reports whether the answer is a page that is made for one link.
func isAboutLink(a *answer.Answer) bool {
	switch a.State {
	case answer.Live, answer.Unknown, answer.Unavailable, answer.Limited, answer.Oversized:
		return false
	default:
		return a.State != answer.Expired || len(a.Location) == 0
	}
}

// sendAboutLink renders such a page.
func (r *responder) sendAboutLink(ctx *fasthttp.RequestCtx, a *answer.Answer, v pages.Visitor) {
	switch a.State {
	case answer.Preview:
		sendPage(ctx, a.Status, v.Preview(a.Targets))
	case answer.Card:
		sendPage(ctx, a.Status, v.Card(a.Routing.Card, string(a.Location)))
	case answer.Locked:
		sendForm(ctx, a.Status, v.Password(pages.NoProblem, carried(headerOf(ctx, fasthttp.HeaderReferer))))
	case answer.Confirm:
		sendForm(ctx, a.Status, v.Confirm(carried(headerOf(ctx, fasthttp.HeaderReferer))))
	case answer.OwnPage:
		sendPage(ctx, a.Status, v.Own(a.Routing.Page))
	case answer.ContactCard:
		sendBody(ctx, a.Status, "text/vcard; charset=utf-8", "no-store", pages.VCard(a.Routing.Page.Contact))
		ctx.Response.Header.Set(fasthttp.HeaderContentDisposition, `attachment; filename="contact.vcf"`)
	case answer.Handoff:
		sendPage(ctx, a.Status, v.Handoff(string(a.Location), a.Routing.AppFallbackURL))
		ctx.Response.Header.Set(fasthttp.HeaderContentSecurityPolicy, pages.HandoffSecurityPolicy)
	case answer.Blocked:
		sendTerminal(ctx, a, v.Blocked(pages.Block{
			Reason: projection.ReasonNames[a.Reason], Credit: string(a.Credit), Contact: r.appealContact,
		}))
	default:
		sendTerminal(ctx, a, v.Terminal(a.State.String(), projection.Page{}))
	}
}

// send writes any other answer.
func (r *responder) send(ctx *fasthttp.RequestCtx, a *answer.Answer) {
	header := &ctx.Response.Header
	switch a.State {
	case answer.Live:
		r.redirect(ctx, a)
	case answer.Oversized:
		refuse(ctx, a.Status)
	case answer.Unknown:
		sendTerminal(ctx, a, r.common[languageOf(ctx)].unknown)
	case answer.Expired:
		r.redirect(ctx, a)
		header.Set(stateHeader, a.State.String())
	case answer.Limited:
		sendPage(ctx, a.Status, r.common[languageOf(ctx)].tooMany)
		header.Set(fasthttp.HeaderRetryAfter, retryLimited)
	default:
		sendPage(ctx, a.Status, r.common[languageOf(ctx)].unavailable)
		header.Set(fasthttp.HeaderRetryAfter, retryUnavailable)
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
