package checker

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"waypost/e2e/harness"
)

const (
	linksInHand = 8
	payload     = `{ resolvableWithinSeconds userErrors { code message } }`
	// undeliveredBound is the longest that the API gives.
	undeliveredBound = time.Minute
)

// writer makes one write at a time, and changes only the links that it made, so each link's history has one order.
type writer struct {
	*Checker
	name   int
	random *rand.Rand
	count  int
	inHand []*link
	// deleted is the code of the link that it deleted last.
	deleted string
}

func (w *writer) step(ctx context.Context) {
	switch roll := w.random.IntN(100); {
	case roll < 30 || len(w.inHand) == 0:
		w.create(ctx)
	case roll < 34:
		w.contest(ctx)
	case roll < 36 && w.deleted != "":
		w.reclaim(ctx)
	case roll < 39:
		w.credit(ctx, w.random.IntN(len(w.options.APIs)), w.unique(), 1+w.random.Int64N(20))
	default:
		w.change(ctx, w.inHand[w.random.IntN(len(w.inHand))])
	}
}

// unique returns a name that no other write has, and that is fit for an alias.
func (w *writer) unique() string {
	w.count++
	return fmt.Sprintf("w%s-%d-%d", w.tenant.ID[len(w.tenant.ID)-6:], w.name, w.count)
}

func destination(name string) string { return "https://example.com/" + name }

func (w *writer) create(ctx context.Context) {
	made, refusal := w.order(ctx, w.random.IntN(len(w.options.APIs)), w.unique(), "")
	if refusal != "" {
		w.record.violate(Refused, "a creation was refused with %s", refusal)
	}
	w.hold(made)
}

func (w *writer) hold(l *link) {
	if l != nil {
		w.inHand = append(w.inHand[max(0, len(w.inHand)+1-linksInHand):], l)
	}
}

// contest asks two APIs for one alias at once.
func (w *writer) contest(ctx context.Context) {
	alias := w.unique()
	var made [2]*link
	var refusals [2]string
	var racing sync.WaitGroup
	for i := range made {
		name := w.unique()
		racing.Go(func() { made[i], refusals[i] = w.order(ctx, i, name, alias) })
	}
	racing.Wait()
	// Digits can spell a word that nobody may have.
	if both := refusals[0] + refusals[1]; both != "ALIAS_TAKEN" && both != "ALIAS_RESERVEDALIAS_RESERVED" &&
		ctx.Err() == nil {
		w.record.violate(Reissued, "the race for %s ended in the refusals %q", alias, refusals)
	}
	w.hold(made[0])
	w.hold(made[1])
}

// reclaim asks for a deleted link's code.
func (w *writer) reclaim(ctx context.Context) {
	if made, _ := w.order(ctx, w.random.IntN(len(w.options.APIs)), w.unique(), w.deleted); made != nil {
		w.record.violate(Reissued, "the deleted code %s was issued again", w.deleted)
	}
}

// order creates a link. The wallet is topped up only when it is empty, so that it often is.
func (c *Checker) order(ctx context.Context, api int, name, alias string) (made *link, refusal string) {
	input := harness.Object{"url": destination(name), "idempotencyKey": name}
	if alias != "" {
		input["alias"] = alias
	}
	create := mutation{c.tenant.Key, `mutation($input: LinkCreateInput!) { linkCreate(input: $input) {
		link { id code shortUrl } resolvableWithinSeconds userErrors { code message } } }`,
		harness.Object{"input": input}}
	for round := 0; ; round++ {
		out, known := c.insist(ctx, api, create)
		if out.refusal == "INSUFFICIENT_FUNDS" && c.credit(ctx, api, fmt.Sprint(name, "-", round), 10*c.price+1) {
			continue
		}
		if !known || out.refusal != "" {
			return nil, out.refusal
		}
		if alias != "" && !strings.EqualFold(out.Link.Code, alias) {
			c.record.violate(Reissued, "the alias %s was asked for, and %s was given", alias, out.Link.Code)
		}
		made = &link{out.Link.ID, out.Link.Code, out.Link.ShortURL, []change{
			{state{url: destination(name)}, out.window, out.bound()},
		}}
		c.record.update(func(r *record) { r.links = append(r.links, made) })
		return made, ""
	}
}

func (c *Checker) credit(ctx context.Context, api int, name string, amount int64) bool {
	out, known := c.insist(ctx, api, mutation{
		c.options.Operator.Key,
		`mutation($input: WalletCreditInput!) { walletCredit(input: $input) { userErrors { code message } } }`,
		harness.Object{
			"input": harness.Object{"tenantId": c.tenant.ID, "amount": amount, "note": "Load", "idempotencyKey": name},
		},
	})
	if out.refusal != "" {
		c.record.violate(Refused, "a credit was refused with %s", out.refusal)
	}
	if !known || out.refusal != "" {
		return false
	}
	c.record.update(func(r *record) { r.credited += amount })
	return true
}

func (w *writer) change(ctx context.Context, l *link) {
	next, m := w.choose(l)
	out, known := w.insist(ctx, w.random.IntN(len(w.options.APIs)), m)
	doneAlready := next.deleted && out.refusal == "NOT_FOUND" || l.latest().blocked && out.refusal == "INVALID_INPUT"
	if out.doubtful && doneAlready {
		// An earlier attempt deleted or reinstated it, and the bound was lost with that answer.
		out.refusal, out.ResolvableWithinSeconds = "", int(undeliveredBound.Seconds())
	}
	if out.refusal != "" {
		w.record.violate(Refused, "a change of %s to %+v was refused with %s", l.code, next, out.refusal)
	} else if known {
		w.record.update(func(*record) { l.history = append(l.history, change{next, out.window, out.bound()}) })
	}
	if next.deleted {
		w.deleted = l.code
	}
	// An attempt that a paused API still holds could land after a later change, so there is none.
	if next.deleted || out.doubtful || out.refusal != "" {
		w.inHand = slices.DeleteFunc(w.inHand, func(other *link) bool { return other == l })
	}
}

// choose picks a change, and says what the link is after it.
func (w *writer) choose(l *link) (state, mutation) {
	next := l.latest()
	byOwner := func(field string) mutation {
		return mutation{
			w.tenant.Key, `mutation($id: ID!) { ` + field + `(id: $id) ` + payload + ` }`, harness.Object{"id": l.id},
		}
	}
	byOperator := func(call string) mutation {
		return mutation{
			w.options.Operator.Key, `mutation($url: String!) { ` + call + payload + ` }`,
			harness.Object{"url": l.shortURL},
		}
	}
	switch roll := w.random.IntN(100); {
	case next.blocked:
		next.blocked = false
		return next, byOperator(`linkReinstate(input: {shortUrl: $url})`)
	case next.deactivated && roll < 60:
		next.deactivated = false
		return next, byOwner("linkActivate")
	case roll < 20:
		next.deactivated = true
		return next, byOwner("linkDeactivate")
	case roll < 35:
		next.blocked = true
		return next, byOperator(`linkBlock(input: {shortUrl: $url, reason: OTHER})`)
	case roll < 40:
		next.deleted = true
		return next, byOwner("linkDelete")
	}
	next.url = destination(w.unique())
	return next, mutation{
		w.tenant.Key, `mutation($id: ID!, $url: String!) { linkUpdate(id: $id, input: {url: $url}) ` + payload + ` }`,
		harness.Object{"id": l.id, "url": next.url},
	}
}
