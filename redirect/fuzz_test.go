package redirect

import (
	"bufio"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/valyala/fasthttp"

	"waypost/internal/edge/codes"
	"waypost/internal/edge/projection"
)

// FuzzTarget holds that a request's target is taken as it was sent, and names no record of another hostname.
func FuzzTarget(f *testing.F) {
	f.Add("/Sale?a=1?b", "WP.example.:8080")
	f.Add("/a/../%2F%2e", "[::1]:80")
	f.Add("http://other.example/x?y#z", "wp.example")
	f.Add("*", "wp.example/x")
	f.Fuzz(func(t *testing.T, sent, hostHeader string) {
		var ctx fasthttp.RequestCtx
		wire := "GET " + sent + " HTTP/1.1\r\nHost: " + hostHeader + "\r\n\r\n"
		if strings.Contains(sent, "\n") ||
			ctx.Request.Header.Read(bufio.NewReaderSize(strings.NewReader(wire), len(wire))) != nil {
			return
		}
		host, path, query := target(&ctx)
		require.NotContains(t, string(path), "?")
		if sentPath, sentQuery, _ := strings.Cut(sent, "?"); strings.HasPrefix(sent, "/") {
			require.Equal(t, []string{sentPath, sentQuery}, []string{string(path), string(query)})
		}
		hostname := codes.CanonicalHost(nil, host)
		code, isCode := codes.FromPath(nil, path)
		if !isCode || !couldBeHostname(hostname) {
			return
		}
		var q projection.Query
		q.SetLink(hostname, code)
		for _, key := range []projection.Key{projection.Key(q.Exact), projection.Key(q.Alias)} {
			named, _, _ := key.Link()
			require.Equal(t, string(hostname), named)
			require.Equal(t, q.Family, key.Family())
		}
	})
}
