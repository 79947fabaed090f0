package redirect

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"waypost/internal/edge/answer"
	"waypost/internal/edge/clickid"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/routing"
)

// clickRecorder turns a served redirect into an event in the log's memory. It waits for no disk.
type clickRecorder struct {
	log    *clicklog.Writer
	served *clicklog.Counter
}

func (h *handler) recordClick(ctx *fasthttp.RequestCtx, r *request, given *answer.Answer, referrer []byte) {
	h.clicks.served.Add(ctx.ConnID(), r.search.At)
	header, link, place := &ctx.Request.Header, &r.search.Link, h.locate(r)
	userAgent := header.UserAgent()
	h.clicks.log.Append(ctx.ConnID(), &clicklog.Event{
		At: r.search.At, TenantID: link.TenantID, LinkID: link.LinkID,
		Visitor: h.visitors.Sum(&link.TenantID, r.client, userAgent),
		Variant: given.Number, Scanned: routing.IsScan(r.visit.Query), UTM: routing.UTMPart(given.Location),
		Head: header.IsHead(), Prefetch: isPrefetch(r),
		Country: place.Country, Region: place.Region, City: place.City,
		Referrer: clicklog.ReferrerOrigin(referrer), UserAgent: userAgent,
		Language: r.header(fasthttp.HeaderAcceptLanguage),
	})
}

// addClickID gives a person's destination the ID by which a sale is traced back, unless they have opted out.
func (h *handler) addClickID(ctx *fasthttp.RequestCtx, r *request, given *answer.Answer) {
	if given.State != answer.Live || !isWeb(given.Location) || string(r.header("Sec-GPC")) == "1" ||
		!isClick(ctx, r, given) {
		return
	}
	given.Location = r.sealer.AddTo(given.Location, r.search.Link.ClickKey, &clickid.Click{
		At: r.search.At, Link: r.search.Link.LinkID, Variant: given.Number, Scanned: routing.IsScan(r.visit.Query),
		Country: h.locate(r).Country,
	})
}

// isWeb can go by the start, since no app's scheme has it.
func isWeb(location []byte) bool { return bytes.HasPrefix(location, []byte("http")) }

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
