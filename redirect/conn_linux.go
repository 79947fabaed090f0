//go:build amd64 || arm64

package redirect

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// leanConn is a TCP connection without the costs that each visit would otherwise pay. The runtime's poller hears of it
// only if a call has to wait, so a visitor who asks once and leaves costs accept, recv, send and close. The server
// moves its deadlines three times a request, and they are only noted until then. And the socket never blocks, so its
// system calls need not hand the thread's work to the scheduler.
// Reads and writes share nothing, since closing a TLS connection writes from whichever goroutine closes it.
type leanConn struct {
	local net.Addr
	peer  net.TCPAddr

	// mu keeps the descriptor open during a call. It is -1 once closed, and belongs to file if there is one.
	mu   sync.Mutex
	fd   int
	file *os.File
	// raw is the reader's, and set once it has had to wait.
	raw syscall.RawConn

	readBy  time.Time
	writeBy atomic.Int64 // Unix nanoseconds; 0 is never
	// armed is the read deadline that the runtime knows.
	armed time.Time
	// ending has the last answer leave in one packet with the end of the connection.
	ending bool

	in, out transfer
	// receive is bound once, so that a read allocates nothing.
	receive func(fd uintptr) bool
}

// transfer is the argument and the results of a system call.
type transfer struct {
	buffer []byte
	moved  int
	errno  syscall.Errno
}

func (c *leanConn) LocalAddr() net.Addr  { return c.local }
func (c *leanConn) RemoteAddr() net.Addr { return &c.peer }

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

// expectEnd is told that the server will close the connection after its next answer.
func expectEnd(conn net.Conn) {
	if c, ok := conn.(*leanConn); ok {
		c.ending = true
	}
}

// attempt makes one call, which cannot wait.
func (c *leanConn) attempt(t *transfer, number, flags uintptr) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fd < 0 {
		return net.ErrClosed
	}
	t.call(number, uintptr(c.fd), flags)
	return nil
}

// polled hands the descriptor to the runtime.
func (c *leanConn) polled() (*os.File, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fd < 0 {
		return nil, net.ErrClosed
	} else if c.file == nil {
		c.file = os.NewFile(uintptr(c.fd), "tcp")
	}
	return c.file, nil
}

func (c *leanConn) Read(buffer []byte) (_ int, err error) {
	if len(buffer) == 0 {
		return 0, nil
	}
	if c.in.buffer = buffer; c.raw == nil {
		err = c.attempt(&c.in, syscall.SYS_RECVFROM, 0)
	}
	if err == nil && (c.raw != nil || c.in.errno == syscall.EAGAIN) {
		err = c.await()
	}
	switch {
	case err != nil:
		return 0, &net.OpError{Op: "read", Net: "tcp", Err: err}
	case c.in.errno != 0:
		return 0, os.NewSyscallError("recvfrom", c.in.errno)
	case c.in.moved == 0:
		return 0, io.EOF
	}
	return c.in.moved, nil
}

func (c *leanConn) await() error {
	if c.raw == nil {
		file, err := c.polled()
		if err != nil {
			return err
		}
		if c.raw, err = file.SyscallConn(); err != nil {
			return err
		}
		c.receive = c.tryReceive
	}
	err := c.raw.Read(c.receive)
	if err != nil && errors.Is(err, os.ErrDeadlineExceeded) && !c.armed.Equal(c.readBy) { // it has moved on since
		c.arm()
		err = c.raw.Read(c.receive)
	}
	return err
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
	_ = c.file.SetReadDeadline(c.armed) // It fails only once closed, which the read reports.
}

// Write leaves whatever does not go out at once, errors included, to the runtime.
func (c *leanConn) Write(data []byte) (int, error) {
	flags := uintptr(syscall.MSG_NOSIGNAL)
	if c.out.buffer = data; c.ending {
		flags |= syscall.MSG_MORE
	}
	if err := c.attempt(&c.out, syscall.SYS_SENDTO, flags); err != nil {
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
	file, err := c.polled()
	if err == nil {
		err = file.SetWriteDeadline(by)
	}
	if err != nil {
		return sent, err
	}
	rest, err := file.Write(data[sent:])
	return sent + rest, err
}

func (c *leanConn) Close() error {
	c.mu.Lock()
	fd, file := c.fd, c.file
	c.fd = -1
	c.mu.Unlock()
	if fd < 0 {
		return net.ErrClosed
	}
	if c.ending { // Close would drop what is held back, if the peer had sent more.
		_, _, _ = syscall.RawSyscall(syscall.SYS_SHUTDOWN, uintptr(fd), syscall.SHUT_WR, 0)
	}
	if file != nil {
		return file.Close()
	}
	_, _, _ = syscall.RawSyscall(syscall.SYS_CLOSE, uintptr(fd), 0, 0) // The descriptor is gone whatever it returns.
	return nil
}

func (t *transfer) call(number, fd, flags uintptr) {
	for t.errno = syscall.EINTR; t.errno == syscall.EINTR; {
		var moved uintptr
		moved, _, t.errno = syscall.RawSyscall6(number, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.buffer))),
			uintptr(len(t.buffer)), flags, 0, 0)
		t.moved = max(0, int(moved))
	}
}
