package redirect

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"waypost/internal/clicklog"
	"waypost/internal/clientaddr"
	"waypost/internal/geoip"
)

// clickRecorder turns a served redirect into an event in the log's memory. It waits for no disk.
type clickRecorder struct {
	log      *clicklog.Writer
	served   *clicklog.Counter
	places   *geoip.Locator
	visitors *clicklog.VisitorHasher
}

func (c *clickRecorder) record(ctx *fasthttp.RequestCtx, r *request) {
	c.served.Add(ctx.ConnID(), r.search.At)
	header, link := &ctx.Request.Header, &r.search.Link
	place := c.places.Locate(r.client)
	if r.proxied {
		// Where the two disagree, the database's region and city are in the wrong country.
		if country, ok := clientaddr.CDNCountry(r.header); ok && country != place.Country {
			place = geoip.Place{Country: country}
		}
	}
	userAgent := header.UserAgent()
	c.log.Append(ctx.ConnID(), &clicklog.Event{
		At: r.search.At, TenantID: link.TenantID, LinkID: link.LinkID,
		Visitor: c.visitors.Sum(&link.TenantID, r.client, userAgent),
		Head:    header.IsHead(), Prefetch: isPrefetch(r),
		Country: place.Country, Region: place.Region, City: place.City,
		Referrer: r.header(fasthttp.HeaderReferer), UserAgent: userAgent, Language: r.header(fasthttp.HeaderAcceptLanguage),
	})
}

// The standard header, and what Chrome, Safari and Firefox sent before it.
var purposeHeaders = [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"}

func isPrefetch(r *request) bool {
	for _, name := range purposeHeaders {
		if value := r.header(name); bytes.HasPrefix(value, []byte("prefetch")) || bytes.HasPrefix(value, []byte("preview")) {
			return true
		}
	}
	return false
}
