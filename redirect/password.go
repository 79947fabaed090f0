package redirect

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"waypost/internal/edge/answer"
	"waypost/internal/edge/pages"
	"waypost/internal/edge/routing"
)

// maxCarriedReferrer lets the longest password fit in a body beside it.
const maxCarriedReferrer = 256

// servePassword answers a POST, which only a link that asks for a password takes.
func (h *handler) servePassword(ctx *fasthttp.RequestCtx, r *request, path []byte) {
	given := h.decide(ctx, r, path)
	// The post's own Referer is the form.
	referrer := ctx.PostArgs().Peek(pages.ReferrerField)
	switch {
	case given.State == answer.Unavailable || given.State == answer.Limited:
		h.responder.send(ctx, &given)
	case given.Routing == nil || given.Routing.PasswordHash == "":
		refuseMethod(ctx)
		return
	case h.unlock(ctx, r, given.Routing.PasswordHash, referrer):
		r.visit.Unlocked = true
		given = h.resolve(ctx, r)
		h.responder.send(ctx, &given)
	default:
		given = answer.Answer{State: answer.Locked}
	}
	h.count(ctx, r, &given, referrer)
}

// unlock checks the posted password. If it fails, it has sent the form again.
func (h *handler) unlock(ctx *fasthttp.RequestCtx, r *request, hash string, referrer []byte) bool {
	link := r.search.Link.LinkID
	if !h.guesses.take(r.client, link, r.search.At) {
		sendForm(ctx, fasthttp.StatusTooManyRequests,
			"There have been too many attempts. Wait a minute, then try again.", referrer)
		ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, retryLimited)
		return false
	}
	password, matches := string(ctx.PostArgs().Peek(pages.PasswordField)), false
	ran := h.hashing.run(func() { matches = routing.PasswordMatches(hash, password) })
	if ran && !matches {
		sendForm(ctx, fasthttp.StatusForbidden, "That password is not right.", referrer)
		return false
	}
	h.guesses.giveBack(r.client, link)
	if !ran {
		sendForm(ctx, fasthttp.StatusServiceUnavailable,
			"We can’t check passwords right now. Please try again shortly.", referrer)
		ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, retryUnavailable)
	}
	return matches
}

func sendForm(ctx *fasthttp.RequestCtx, status int, problem string, referrer []byte) {
	sendPage(ctx, status, pages.Password(problem, string(referrer[:min(len(referrer), maxCarriedReferrer)])))
	ctx.Response.Header.Set(fasthttp.HeaderContentSecurityPolicy, pages.FormSecurityPolicy)
}

func refererOf(ctx *fasthttp.RequestCtx) []byte {
	for name, value := range ctx.Request.Header.All() {
		if bytes.EqualFold(name, []byte(fasthttp.HeaderReferer)) {
			return value
		}
	}
	return nil
}
