package redirect

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strconv"
	"time"
)

const acceptRetry = 50 * time.Millisecond

// listen takes ::1 along with 127.0.0.1 where it can, since "localhost" may mean either.
func listen(ctx context.Context, addr string, log *slog.Logger) ([]net.Listener, error) {
	first, err := listenOn(ctx, addr)
	if err != nil {
		return nil, err
	}
	listeners := []net.Listener{patientListener{first, log}}
	if bound, ok := first.Addr().(*net.TCPAddr); ok && bound.IP.Equal(net.IPv4(127, 0, 0, 1)) {
		if second, err := listenOn(ctx, net.JoinHostPort("::1", strconv.Itoa(bound.Port))); err == nil {
			listeners = append(listeners, patientListener{second, log})
		}
	}
	return listeners, nil
}

func listenOn(ctx context.Context, addr string) (net.Listener, error) {
	// The idle timeout ends dead connections, so keep-alive probes would only cost system calls.
	config := net.ListenConfig{KeepAlive: -1}
	config.SetMultipathTCP(false) // It costs each connection a second socket, and one request cannot use it.
	listener, err := config.Listen(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	return lean(listener.(*net.TCPListener))
}

// patientListener waits out a lack of file descriptors, at which the server would stop for good.
type patientListener struct {
	net.Listener
	log *slog.Logger
}

func (l patientListener) Accept() (net.Conn, error) {
	for reported := false; ; reported = true {
		conn, err := l.Listener.Accept()
		if err == nil || errors.Is(err, net.ErrClosed) {
			return conn, err
		}
		if !reported {
			l.log.Warn("cannot accept connections", "error", err)
		}
		time.Sleep(acceptRetry)
	}
}
