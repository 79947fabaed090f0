package redirect

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/routing"
)

// clickRecorder turns a served redirect into an event in the log's memory. It waits for no disk.
type clickRecorder struct {
	log    *clicklog.Writer
	served *clicklog.Counter
}

func (h *handler) recordClick(ctx *fasthttp.RequestCtx, r *request, variant uint8, referrer []byte) {
	h.clicks.served.Add(ctx.ConnID(), r.search.At)
	header, link, place := &ctx.Request.Header, &r.search.Link, h.locate(r)
	userAgent := header.UserAgent()
	h.clicks.log.Append(ctx.ConnID(), &clicklog.Event{
		At: r.search.At, TenantID: link.TenantID, LinkID: link.LinkID,
		Visitor: h.visitors.Sum(&link.TenantID, r.client, userAgent),
		Variant: variant, Scanned: routing.IsScan(r.visit.Query),
		Head: header.IsHead(), Prefetch: isPrefetch(r),
		Country: place.Country, Region: place.Region, City: place.City,
		Referrer: clicklog.ReferrerOrigin(referrer), UserAgent: userAgent,
		Language: r.header(fasthttp.HeaderAcceptLanguage),
	})
}

// The standard header, and what Chrome, Safari and Firefox sent before it.
var purposeHeaders = [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"}

func isPrefetch(r *request) bool {
	for _, name := range purposeHeaders {
		if value := r.header(name); bytes.HasPrefix(value, []byte("prefetch")) ||
			bytes.HasPrefix(value, []byte("preview")) {
			return true
		}
	}
	return false
}
