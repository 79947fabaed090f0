package redirect

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"waypost/internal/edge/answer"
	"waypost/internal/edge/pages"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
	"waypost/redirect/lookup"
)

const challengePath = "/.well-known/acme-challenge/"

// visitorOf says whom a page about the link that was found is for. A look that cannot be read is done without.
func (h *handler) visitorOf(ctx *fasthttp.RequestCtx, r *request, branded bool) pages.Visitor {
	v := pages.Visitor{Language: languageOf(ctx), AppURL: h.responder.appURL, ShortURL: r.shortURL(ctx)}
	if branded && h.store.FindOwnersSite(&r.search) == lookup.Found {
		v.Look = r.search.Site.Page(projection.Look)
	}
	return v
}

// sendOwn sends the domain's fallback or page in place of the platform's, if it has one.
// It may change the answer to one that it could not tell.
func (h *handler) sendOwn(ctx *fasthttp.RequestCtx, r *request, path []byte, given *answer.Answer) (sent bool) {
	search, unknown := &r.search, given.State == answer.Unknown
	v := pages.Visitor{AppURL: h.responder.appURL}
	var own projection.Page
	switch outcome := h.store.FindOwnersSite(search); {
	case outcome == lookup.Unavailable && unknown: // a fallback may know the code
		*given = answer.CannotTell
		return false
	case outcome == lookup.Found:
		location, ok := answer.Fallback(string(search.Site.FallbackURL), string(path), r.visit.Query)
		if ok && unknown && !given.Unassigned {
			h.responder.sendElsewhere(ctx, []byte(location))
			ctx.Response.Header.Set(stateHeader, given.State.String())
			return true
		}
		own, v.Look = search.Site.Page(given.State.String()), search.Site.Page(projection.Look)
	}
	switch {
	case !unknown:
		v.ShortURL = r.shortURL(ctx)
	case routing.IsScan(r.visit.Query): // For any unknown code, so that the page gives no unassigned one away.
		v.ScannedURL = r.origin(ctx).String() + string(path)
	case own == projection.Page{} && v.Look == projection.Page{}:
		return false
	}
	v.Language = languageOf(ctx)
	sendTerminal(ctx, given, v.Terminal(given.State.String(), own))
	return true
}

// serveRoot shows the platform's page even when nothing can say, as a balancer may be asking.
func (h *handler) serveRoot(ctx *fasthttp.RequestCtx, r *request) {
	if h.findSite(r, h.store.FindOwnersSite) == lookup.Found && len(r.search.Site.RootURL) > 0 {
		h.responder.sendElsewhere(ctx, []byte(answer.WithQuery(string(r.search.Site.RootURL), r.visit.Query)))
		return
	}
	sendPage(ctx, fasthttp.StatusOK, h.responder.common[languageOf(ctx)].home)
}

// serveAppFile sends a file of the site's, which field points to.
func (h *handler) serveAppFile(ctx *fasthttp.RequestCtx, r *request, field *[]byte) {
	outcome := h.findSite(r, h.store.FindOwnersSite)
	if outcome == lookup.Found && len(*field) > 0 {
		sendBody(ctx, fasthttp.StatusOK, "application/json", "public, max-age=30", *field)
		return
	}
	h.responder.send(ctx, new(withoutRecord(outcome)))
}

// serveChallenge answers whatever the owner's standing: its visitors need TLS to be told of a block.
func (h *handler) serveChallenge(ctx *fasthttp.RequestCtx, r *request, token []byte) {
	outcome, site := h.findSite(r, h.store.FindSite), &r.search.Site
	if outcome == lookup.Found && len(token) > 0 && bytes.Equal(token, site.ChallengeToken) {
		sendBody(ctx, fasthttp.StatusOK, plainText, "no-store", site.ChallengeAnswer)
		return
	}
	h.responder.send(ctx, new(withoutRecord(outcome)))
}

func (h *handler) findSite(r *request, find func(*lookup.Search) lookup.Outcome) lookup.Outcome {
	if !couldBeHostname(r.search.Hostname) {
		return lookup.Absent
	}
	outcome := h.store.FindHost(&r.search)
	h.chargeForWaste(r)
	if outcome != lookup.Found {
		return outcome
	}
	return find(&r.search)
}
