package redirect

import (
	"bytes"
	"slices"

	"github.com/valyala/fasthttp"

	"waypost/internal/edge/answer"
	"waypost/internal/edge/pages"
	"waypost/internal/edge/routing"
)

// maxCarriedReferrer lets the longest password fit in a body beside it.
const maxCarriedReferrer = 256

// mayFollowAForm are the states that a link can have come into while its form was open.
var mayFollowAForm = []answer.State{
	answer.Unavailable, answer.Limited, answer.Expired, answer.Deactivated, answer.Blocked,
}

// serveForm answers a POST, which only a link that asks for a password or a confirmation takes.
func (h *handler) serveForm(ctx *fasthttp.RequestCtx, r *request, path []byte) {
	given := h.decide(ctx, r, path)
	// The post's own Referer is the form.
	referrer := ctx.PostArgs().Peek(pages.ReferrerField)
	switch {
	case slices.Contains(mayFollowAForm, given.State):
		h.respond(ctx, r, path, &given)
	case given.Routing == nil || !given.Routing.HasForm():
		refuseMethod(ctx)
		return
	case given.Routing.PasswordHash == "" || h.unlock(ctx, r, given.Routing.PasswordHash, referrer):
		r.visit.Unlocked = true
		given = h.resolve(ctx, r)
		h.respond(ctx, r, path, &given)
	default:
		given = answer.Answer{State: answer.Locked}
	}
	h.count(ctx, r, &given, referrer)
}

// unlock checks the posted password. If it fails, it has sent the form again.
func (h *handler) unlock(ctx *fasthttp.RequestCtx, r *request, hash string, referrer []byte) bool {
	link := r.search.Link.LinkID
	askAgain := func(status int, problem pages.PasswordProblem) {
		sendForm(ctx, status, h.visitorOf(ctx, r, true).Password(problem, carried(referrer)))
	}
	if !h.guesses.take(r.client, link, r.search.At) {
		askAgain(fasthttp.StatusTooManyRequests, pages.TooManyGuesses)
		ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, retryLimited)
		return false
	}
	password, matches := string(ctx.PostArgs().Peek(pages.PasswordField)), false
	ran := h.hashing.run(func() { matches = routing.PasswordMatches(hash, password) })
	if ran && !matches {
		askAgain(fasthttp.StatusForbidden, pages.WrongPassword)
		return false
	}
	h.guesses.giveBack(r.client, link)
	if !ran {
		askAgain(fasthttp.StatusServiceUnavailable, pages.CannotCheck)
		ctx.Response.Header.Set(fasthttp.HeaderRetryAfter, retryUnavailable)
	}
	return matches
}

func carried(referrer []byte) string {
	return string(referrer[:min(len(referrer), maxCarriedReferrer)])
}

func sendForm(ctx *fasthttp.RequestCtx, status int, html []byte) {
	sendPage(ctx, status, html)
	ctx.Response.Header.Set(fasthttp.HeaderContentSecurityPolicy, pages.FormSecurityPolicy)
}

func headerOf(ctx *fasthttp.RequestCtx, wanted string) []byte {
	for name, value := range ctx.Request.Header.All() {
		if len(name) == len(wanted) && bytes.EqualFold(name, []byte(wanted)) {
			return value
		}
	}
	return nil
}
