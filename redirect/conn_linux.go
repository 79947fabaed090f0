//go:build amd64 || arm64

package redirect

import (
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// leanConn is a TCP connection without two costs that each request would otherwise pay. The server
// moves its deadlines three times a request, and they are only noted until a call has to wait. And
// the socket never blocks, so its system calls need not hand the thread's work to the scheduler.
// Reads and writes share nothing, since closing a TLS connection writes from whichever goroutine closes it.
type leanConn struct {
	net.Conn
	raw syscall.RawConn

	readBy  time.Time
	writeBy atomic.Int64 // Unix nanoseconds; 0 is never
	// armed is the read deadline that the runtime knows.
	armed time.Time

	in, out transfer
	// The two callbacks are bound once, so that a call allocates nothing.
	receive func(fd uintptr) bool
	send    func(fd uintptr)
}

// transfer is the argument and the results of a system call.
type transfer struct {
	buffer []byte
	moved  int
	errno  syscall.Errno
}

func lean(conn net.Conn) net.Conn {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	c := &leanConn{Conn: conn, raw: raw}
	c.receive, c.send = c.tryReceive, c.trySend
	return c
}

func (c *leanConn) SetReadDeadline(t time.Time) error { c.readBy = t; return nil }
func (c *leanConn) SetDeadline(t time.Time) error     { c.readBy = t; return c.SetWriteDeadline(t) }

func (c *leanConn) SetWriteDeadline(t time.Time) error {
	var nanos int64
	if !t.IsZero() {
		nanos = t.UnixNano()
	}
	c.writeBy.Store(nanos)
	return nil
}

func (c *leanConn) Read(buffer []byte) (int, error) {
	if len(buffer) == 0 {
		return 0, nil
	}
	c.in.buffer = buffer
	err := c.raw.Read(c.receive)
	if err != nil && errors.Is(err, os.ErrDeadlineExceeded) && !c.armed.Equal(c.readBy) { // it has moved on since
		c.arm()
		err = c.raw.Read(c.receive)
	}
	switch {
	case err != nil:
		return 0, err
	case c.in.errno != 0:
		return 0, os.NewSyscallError("recvfrom", c.in.errno)
	case c.in.moved == 0:
		return 0, io.EOF
	}
	return c.in.moved, nil
}

func (c *leanConn) tryReceive(fd uintptr) (done bool) {
	if c.in.call(syscall.SYS_RECVFROM, fd, 0); c.in.errno != syscall.EAGAIN {
		return true
	}
	if !c.readBy.IsZero() && (c.armed.IsZero() || c.readBy.Before(c.armed)) {
		c.arm()
	}
	return false
}

func (c *leanConn) arm() {
	c.armed = c.readBy
	_ = c.Conn.SetReadDeadline(c.armed) // It fails only once closed, which the read reports.
}

// Write leaves whatever does not go out at once, errors included, to the ordinary connection.
func (c *leanConn) Write(data []byte) (int, error) {
	c.out.buffer = data
	if err := c.raw.Control(c.send); err != nil {
		return 0, err
	}
	sent := c.out.moved
	if sent == len(data) {
		return sent, nil
	}
	var by time.Time
	if nanos := c.writeBy.Load(); nanos != 0 {
		by = time.Unix(0, nanos)
	}
	if err := c.Conn.SetWriteDeadline(by); err != nil {
		return sent, err
	}
	rest, err := c.Conn.Write(data[sent:])
	return sent + rest, err
}

func (c *leanConn) trySend(fd uintptr) { c.out.call(syscall.SYS_SENDTO, fd, syscall.MSG_NOSIGNAL) }

func (t *transfer) call(number, fd, flags uintptr) {
	for t.errno = syscall.EINTR; t.errno == syscall.EINTR; {
		var moved uintptr
		moved, _, t.errno = syscall.RawSyscall6(number, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.buffer))),
			uintptr(len(t.buffer)), flags, 0, 0)
		t.moved = max(0, int(moved))
	}
}
