package redirect

import (
	"bufio"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func (n *testNode) dial(addr, send string) net.Conn {
	n.t.Helper()
	conn, err := new(net.Dialer).DialContext(n.t.Context(), "tcp", addr)
	require.NoError(n.t, err)
	n.t.Cleanup(func() { _ = conn.Close() })
	require.NoError(n.t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = io.WriteString(conn, send)
	require.NoError(n.t, err)
	return conn
}

func statusOf(t *testing.T, conn net.Conn) string {
	t.Helper()
	line, err := bufio.NewReader(conn).ReadString('\n')
	require.NoError(t, err)
	return strings.Fields(line)[1]
}

const plainRequest = "GET /abc HTTP/1.1\r\nHost: go.example\r\n"

func TestOddRequests(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	n := w.start(nil)
	n.warm("/abc")
	for name, c := range map[string]struct{ request, status string }{
		"large cookies": {plainRequest + "Cookie: " + strings.Repeat("c", 12<<10) + "\r\n\r\n", "302"},
		"absolute form": {"GET http://go.example/abc?x HTTP/1.1\r\nHost: other.example\r\n\r\n", "302"},
		"HTTP/1.0":      {"GET /abc HTTP/1.0\r\nHost: go.example\r\n\r\n", "302"},
		"no host":       {"GET /abc HTTP/1.0\r\n\r\n", "404"},
		"huge header":   {plainRequest + "Cookie: " + strings.Repeat("c", maxHeaderBytes) + "\r\n\r\n", "431"},
		"long path":     {"GET /" + strings.Repeat("a", maxPathBytes) + " HTTP/1.1\r\nHost: go.example\r\n\r\n", "414"},
		"large body":    {plainRequest + "Content-Length: 1000000\r\n\r\n", "413"},
		"not HTTP":      {"hello\r\n\r\n", "400"},
	} {
		require.Equal(t, c.status, statusOf(t, n.dial(n.Addr().String(), c.request)), name)
	}
}

func TestHeaderNamesMatchInAnyCase(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	n := w.start(env{"TRUSTED_PROXIES": "127.0.0.1", "GEOIP_DB": geoIPFile(t)})
	request := "GET /abc HTTP/1.1\r\nhost: go.example\r\nx-forwarded-for: 192.0.2.1\r\nREFERER: " +
		"https://news.example/\r\n\r\n"
	require.Equal(t, "302", statusOf(t, n.dial(n.Addr().String(), request)))
	click := n.clicks()[0]
	require.Equal(t, "GH https://news.example", string(click.Country[:])+" "+string(click.Referrer))
}

func TestAClientThatReadsLateGetsEveryAnswer(t *testing.T) {
	const requests = 2000 // their answers are more than the sockets hold
	w := newWorld(t)
	url := "https://example.com/" + strings.Repeat("x", 8000)
	w.create("abc", leadingTo(url))
	n := w.start(nil)
	n.warm("/abc")
	conn := n.dial(n.Addr().String(),
		strings.Repeat(plainRequest+"\r\n", requests-1)+plainRequest+"Connection: close\r\n\r\n")
	time.Sleep(200 * time.Millisecond)
	answers, err := io.ReadAll(conn)
	require.NoError(t, err)
	require.Equal(t, requests, strings.Count(string(answers), "Location: "+url+"\r\n"))
}

func TestSlowClientsAreDropped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.create("abc")
	n := w.start(nil)
	silent, halting := n.dial(n.Addr().String(), ""), n.dial(n.Addr().String(), plainRequest)
	keptAlive := n.dial(n.Addr().String(), plainRequest+"\r\n"+plainRequest)
	resting := n.dial(n.Addr().String(), plainRequest+"\r\n")
	require.NotEmpty(t, statusOf(t, resting))
	n.warm("/abc")

	for _, conn := range []net.Conn{silent, halting, keptAlive} {
		_, err := io.ReadAll(conn)
		require.NoError(t, err, "the node closes the connection")
	}
	_, err := io.WriteString(resting, plainRequest+"\r\n")
	require.NoError(t, err)
	require.Equal(t, "302", statusOf(t, resting), "a connection between requests is kept")
}

func TestLoopbackMeansBothFamilies(t *testing.T) {
	probe, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback")
	}
	require.NoError(t, probe.Close())
	n := newWorld(t).start(nil)
	_, port, err := net.SplitHostPort(n.Addr().String())
	require.NoError(t, err)
	require.Equal(t, "200", statusOf(t, n.dial("[::1]:"+port, "GET / HTTP/1.0\r\n\r\n")))
}
