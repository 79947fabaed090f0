//go:build amd64 || arm64

package redirect

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"
)

// leanConn is a TCP connection without two costs that each request would otherwise pay. The server
// moves its deadlines three times a request, and they are only noted until a call has to wait. And
// the socket never blocks, so its system calls need not hand the thread's work to the scheduler.
// One goroutine at a time may use it, but any may close it.
type leanConn struct {
	net.Conn
	raw syscall.RawConn

	readBy, writeBy time.Time
	// armed is the read deadline that the runtime knows.
	armed time.Time

	// The argument and results of the two callbacks, which are bound once so that a call allocates nothing.
	buffer  []byte
	moved   int
	errno   syscall.Errno
	receive func(fd uintptr) bool
	send    func(fd uintptr)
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

func (c *leanConn) SetReadDeadline(t time.Time) error  { c.readBy = t; return nil }
func (c *leanConn) SetWriteDeadline(t time.Time) error { c.writeBy = t; return nil }
func (c *leanConn) SetDeadline(t time.Time) error      { c.readBy, c.writeBy = t, t; return nil }

func (c *leanConn) Read(buffer []byte) (int, error) {
	if len(buffer) == 0 {
		return 0, nil
	}
	c.buffer = buffer
	err := c.raw.Read(c.receive)
	if err != nil && errors.Is(err, os.ErrDeadlineExceeded) && !c.armed.Equal(c.readBy) { // it has moved on since
		c.arm()
		err = c.raw.Read(c.receive)
	}
	switch {
	case err != nil:
		return 0, err
	case c.errno != 0:
		return 0, os.NewSyscallError("recvfrom", c.errno)
	case c.moved == 0:
		return 0, io.EOF
	}
	return c.moved, nil
}

func (c *leanConn) tryReceive(fd uintptr) (done bool) {
	if c.call(syscall.SYS_RECVFROM, fd, 0); c.errno != syscall.EAGAIN {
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
	c.buffer = data
	if err := c.raw.Control(c.send); err != nil {
		return 0, err
	}
	sent := c.moved
	if sent == len(data) {
		return sent, nil
	}
	if err := c.Conn.SetWriteDeadline(c.writeBy); err != nil {
		return sent, err
	}
	rest, err := c.Conn.Write(data[sent:])
	return sent + rest, err
}

func (c *leanConn) trySend(fd uintptr) { c.call(syscall.SYS_SENDTO, fd, syscall.MSG_NOSIGNAL) }

func (c *leanConn) call(number, fd, flags uintptr) {
	for c.errno = syscall.EINTR; c.errno == syscall.EINTR; {
		var moved uintptr
		moved, _, c.errno = syscall.RawSyscall6(number, fd, uintptr(unsafe.Pointer(unsafe.SliceData(c.buffer))), uintptr(len(c.buffer)), flags, 0, 0)
		c.moved = max(0, int(moved))
	}
}
