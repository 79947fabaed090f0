package redirect

import (
	"bytes"
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/internal/core/settings"
	"waypost/internal/edge/answer"
)

const sharingPoll = 500 * time.Millisecond

// followSharing stops offering redirects to a CDN while its check finds that harmful. With no word it keeps the last.
func (h *handler) followSharing(ctx context.Context, log *slog.Logger) {
	byAllowed := map[bool]*answer.Caching{
		true: answer.NewCaching(settings.CDN), false: answer.NewCaching(settings.Direct),
	}
	for was := true; ctx.Err() == nil; {
		if allowed, err := h.store.Sharing(ctx); err == nil && allowed != was {
			was = allowed
			h.responder.caching.Store(byAllowed[allowed])
			log.Warn("the CDN's check has changed whether redirects are shared", "shared", allowed)
		}
		select {
		case <-ctx.Done():
		case <-time.After(sharingPoll):
		}
	}
}

// serveCacheCheck answers alike whether or not redirects are shared, so that the check can see a fault mended.
func (h *handler) serveCacheCheck(ctx *fasthttp.RequestCtx, r *request, rest []byte) {
	kind, _, _ := bytes.Cut(rest, []byte("/"))
	caching, known := answer.CacheChecks[string(kind)]
	if !known || !couldBeHostname(r.search.Hostname) {
		refuse(ctx, fasthttp.StatusNotFound)
		return
	}
	h.responder.sendElsewhere(ctx, []byte("https://probe.invalid/"))
	ctx.Response.Header.Set(fasthttp.HeaderCacheControl, caching)
	ctx.Response.Header.Set(answer.CacheCheckHeader, rand.Text()+" "+string(r.search.Hostname))
}
