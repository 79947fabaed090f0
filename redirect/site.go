package redirect

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"waypost/internal/edge/answer"
	"waypost/internal/edge/pages"
	"waypost/internal/edge/projection"
	"waypost/redirect/lookup"
)

const challengePath = "/.well-known/acme-challenge/"

// sendOwn sends the domain's fallback or page in place of the platform's, if it has one.
// It may change the answer to one that it could not tell.
func (h *handler) sendOwn(ctx *fasthttp.RequestCtx, r *request, path []byte, given *answer.Answer) (sent bool) {
	search := &r.search
	outcome := h.store.FindOwnersSite(search)
	if outcome == lookup.Unavailable && given.State == answer.Unknown { // a fallback may know the code
		*given = answer.CannotTell
	}
	if outcome != lookup.Found {
		return false
	}
	if given.State == answer.Unknown {
		if location, ok := answer.Fallback(string(search.Site.FallbackURL), string(path), r.visit.Query); ok {
			h.responder.sendElsewhere(ctx, []byte(location))
			ctx.Response.Header.Set(stateHeader, given.State.String())
			return true
		}
	}
	page := search.Site.Page(given.State.String())
	if page == (projection.Page{}) {
		return false
	}
	var shortURL string
	if namesLink(given) {
		shortURL = r.shortURL(ctx)
	}
	sendTerminal(ctx, given, h.responder.reportable(pages.Custom(given.State.String(), page), shortURL))
	return true
}

// serveRoot shows the platform's page even when nothing can say, as a balancer may be asking.
func (h *handler) serveRoot(ctx *fasthttp.RequestCtx, r *request) {
	if h.findSite(r, h.store.FindOwnersSite) == lookup.Found && len(r.search.Site.RootURL) > 0 {
		h.responder.sendElsewhere(ctx, []byte(answer.WithQuery(string(r.search.Site.RootURL), r.visit.Query)))
		return
	}
	sendPage(ctx, fasthttp.StatusOK, h.responder.home)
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
