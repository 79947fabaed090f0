package redirect

import (
	"bytes"

	"github.com/valyala/fasthttp"

	"waypost/internal/edge/agents"
	"waypost/internal/edge/clientaddr"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/geoip"
	"waypost/redirect/lookup"
)

// findWithin reads a path that is no code as CODE+ or CODE/rest, and notes which in the visit.
func (h *handler) findWithin(r *request, path []byte) lookup.Outcome {
	search, wasted := &r.search, r.search.Wasted
	if code, ok := bytes.CutSuffix(search.Code, []byte("+")); ok && len(code) > 0 {
		search.Code = code
		if outcome := h.store.FindInstead(search); outcome != lookup.Absent {
			r.visit.Preview = true
			return outcome
		}
	}
	var ok bool
	if search.Code, r.visit.Path, ok = codes.CutPath(search.Code[:0], path); !ok {
		return lookup.Absent
	}
	outcome := h.store.FindInstead(search)
	if outcome == lookup.Found && !search.Link.ForwardsPath() {
		search.Wasted = wasted
		return lookup.Absent
	}
	return outcome
}

// describeVisitor fills in what only a link's routing asks about.
func (h *handler) describeVisitor(ctx *fasthttp.RequestCtx, r *request) {
	userAgent := ctx.Request.Header.UserAgent()
	r.visit.Platform, r.visit.Unfurler = agents.Glance(userAgent)
	r.visit.Country, r.visit.Languages = h.locate(r).Country, string(r.header(fasthttp.HeaderAcceptLanguage))
	r.visit.Visitor = h.visitors.Sum(&r.search.Link.TenantID, r.client, userAgent)
}

func (h *handler) locate(r *request) geoip.Place {
	if r.located {
		return r.place
	}
	r.place, r.located = h.places.Locate(r.client), true
	if r.proxied && h.cdn.CountryHeader != "" {
		// Where the two disagree, the database's region and city are in the wrong country.
		if country, ok := clientaddr.ParseCountry(r.header(h.cdn.CountryHeader)); ok && country != r.place.Country {
			r.place = geoip.Place{Country: country}
		}
	}
	return r.place
}
