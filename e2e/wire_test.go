package e2e

import (
	"context"
	"io"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// wire carries connections to a server, and can be cut.
type wire struct {
	// url is the server's, by way of the wire.
	url    string
	server string

	mu   sync.Mutex
	live context.Context
	stop context.CancelFunc
}

func startWire(t *testing.T, serverURL string) *wire {
	t.Helper()
	address, err := url.Parse(serverURL)
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	w := &wire{server: address.Host}
	address.Host = listener.Addr().String()
	w.url = address.String()
	w.mend()
	t.Cleanup(func() {
		_ = listener.Close()
		w.cut()
	})
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go w.carry(client)
		}
	}()
	return w
}

// cut ends every connection, and each new one until mend.
func (w *wire) cut() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stop()
}

func (w *wire) mend() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.live, w.stop = context.WithCancel(context.Background())
}

func (w *wire) carry(client net.Conn) {
	defer client.Close()
	w.mu.Lock()
	live := w.live
	w.mu.Unlock()
	server, err := new(net.Dialer).DialContext(live, "tcp", w.server)
	if err != nil {
		return
	}
	defer context.AfterFunc(live, func() { _ = server.Close() })()
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
