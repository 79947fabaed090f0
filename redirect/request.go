package redirect

import (
	"bytes"
	"net"
	"net/netip"

	"github.com/valyala/fasthttp"

	"waypost/internal/clientaddr"
	"waypost/redirect/lookup"
)

const maxHostnameBytes = 253

// request is the working memory of one request for a link. It is pooled.
type request struct {
	search lookup.Search
	client netip.Addr
	// proxied means that the peer is trusted, and so are its headers.
	proxied bool
}

func (r *request) readClient(ctx *fasthttp.RequestCtx, proxies clientaddr.Proxies) {
	r.client = netip.Addr{}
	if peer, ok := ctx.RemoteAddr().(*net.TCPAddr); ok {
		r.client = peer.AddrPort().Addr().Unmap()
	}
	if r.proxied = proxies.Trusts(r.client); r.proxied {
		r.client = proxies.Client(r.client, ctx.Request.Header.PeekAll(fasthttp.HeaderXForwardedFor))
	}
}

// target returns the host and the path as they were sent: not decoded, and with no dot segment resolved.
func target(ctx *fasthttp.RequestCtx) (host, path []byte) {
	path = ctx.Request.Header.RequestURI()
	if path[0] != '/' { // the absolute form, which names its own host
		return ctx.URI().Host(), ctx.URI().PathOriginal()
	}
	if query := bytes.IndexByte(path, '?'); query >= 0 {
		path = path[:query]
	}
	return ctx.Request.Header.Host(), path
}

// couldBeHostname keeps out of the keys whatever would blur them, or make Postgres fail.
func couldBeHostname(hostname []byte) bool {
	for _, c := range hostname {
		if c <= ' ' || c > '~' || c == '/' {
			return false
		}
	}
	return len(hostname) > 0 && len(hostname) <= maxHostnameBytes
}
