package redirect

import (
	"sync"

	"github.com/google/uuid"
	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/valyala/fasthttp"

	"waypost/internal/edge/agents"
	"waypost/internal/edge/answer"
)

const maxCountedCaps = 65_536

// capCounts are the clicks by people that this node has served on capped links. None is above the link's true
// total, so a node can end a link by itself, and never ends one early.
type capCounts struct {
	mu     sync.Mutex
	served *simplelru.LRU[uuid.UUID, int64]
}

func newCapCounts() *capCounts {
	served, _ := simplelru.NewLRU[uuid.UUID, int64](maxCountedCaps, nil) // It fails only for a size under 1.
	return &capCounts{served: served}
}

// admit reports whether the link is under its cap, and if so counts a click.
func (c *capCounts) admit(link uuid.UUID, limit int64, counts bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	served, _ := c.served.Get(link)
	if served < limit && counts {
		c.served.Add(link, served+1)
	}
	return served < limit
}

// resolve answers for the link that was found.
func (h *handler) resolve(ctx *fasthttp.RequestCtx, r *request) answer.Answer {
	link := &r.search.Link
	given := answer.Resolve(link, &r.search.Tenant, &r.search.Host, &r.visit)
	if link.ClickCap == 0 || h.caps.admit(link.LinkID, link.ClickCap, isClick(ctx, r, &given)) {
		return given
	}
	link.CapReached = true
	return answer.Resolve(link, &r.search.Tenant, &r.search.Host, &r.visit)
}

// isClick judges as the API will when it counts. A POST is refused, unless it is the link's own form.
func isClick(ctx *fasthttp.RequestCtx, r *request, given *answer.Answer) bool {
	if !given.Counted || ctx.IsPost() && !r.visit.Unlocked {
		return false
	}
	return !ctx.IsHead() && !isPrefetch(r) && agents.IsPerson(ctx.Request.Header.UserAgent())
}
