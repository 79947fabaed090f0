package redirect

import (
	"bytes"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"

	"waypost/internal/edge/answer"
	"waypost/internal/edge/clickid"
	"waypost/internal/edge/clientaddr"
	"waypost/internal/edge/geoip"
	"waypost/redirect/lookup"
)

const maxHostnameBytes = 253

// request is the working memory of one request or handshake. It is pooled.
type request struct {
	search lookup.Search
	visit  answer.Visit
	client netip.Addr
	// proxied means that the peer is trusted, and so are its headers.
	proxied bool
	tags    []byte
	sealer  clickid.Sealer
	// place is valid once located is set.
	place   geoip.Place
	located bool

	// These point into the server's request.
	headers      []field
	forwardedFor [][]byte
}

type field struct{ name, value []byte }

func (f *field) is(name string) bool {
	return len(f.name) == len(name) && (string(f.name) == name || strings.EqualFold(string(f.name), name))
}

// header returns the first value under a name. The server's own Peek would respell the name each time.
func (r *request) header(name string) []byte {
	for i := range r.headers {
		if r.headers[i].is(name) {
			return r.headers[i].value
		}
	}
	return nil
}

func (r *request) read(ctx *fasthttp.RequestCtx, proxies clientaddr.Proxies) {
	r.headers, r.forwardedFor = r.headers[:0], r.forwardedFor[:0]
	for name, value := range ctx.Request.Header.All() {
		f := field{name, value}
		if r.headers = append(r.headers, f); f.is(fasthttp.HeaderXForwardedFor) {
			r.forwardedFor = append(r.forwardedFor, value)
		}
	}
	r.client, r.located = peerOf(ctx.RemoteAddr()), false
	if r.proxied = proxies.Trusts(r.client); r.proxied {
		r.client = proxies.Client(r.client, r.forwardedFor)
	}
}

// shortURL spells the link that was found, for an appeal or a report. It never becomes a redirect.
func (r *request) shortURL(ctx *fasthttp.RequestCtx) string {
	link := r.origin(ctx)
	link.Path = "/" + string(r.search.Code)
	return link.String()
}

func (r *request) origin(ctx *fasthttp.RequestCtx) *url.URL {
	link := &url.URL{Scheme: "http", Host: string(r.search.Hostname)}
	if ctx.IsTLS() || r.proxied && string(r.header(fasthttp.HeaderXForwardedProto)) == "https" {
		link.Scheme = "https"
	}
	host, _, _ := target(ctx)
	if port := (&url.URL{Host: string(host)}).Port(); port != "" {
		link.Host += ":" + port
	}
	return link
}

func peerOf(remote net.Addr) netip.Addr {
	if peer, ok := remote.(*net.TCPAddr); ok {
		return peer.AddrPort().Addr().Unmap()
	}
	return netip.Addr{}
}

// target returns the host, the path and the query as they were sent: not decoded, and with no dot segment resolved.
func target(ctx *fasthttp.RequestCtx) (host, path, query []byte) {
	path = ctx.Request.Header.RequestURI()
	if path[0] != '/' { // the absolute form, which names its own host
		return ctx.URI().Host(), ctx.URI().PathOriginal(), ctx.URI().QueryString()
	}
	if mark := bytes.IndexByte(path, '?'); mark >= 0 {
		path, query = path[:mark], path[mark+1:]
	}
	return ctx.Request.Header.Host(), path, query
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
