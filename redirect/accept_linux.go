//go:build amd64 || arm64

package redirect

import (
	"encoding/binary"
	"errors"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// deferSeconds is how long the kernel holds back a connection on which nothing has been sent.
const deferSeconds = 1

// leanListener accepts leanConns, once their first bytes have arrived. Only one goroutine may accept.
type leanListener struct {
	addr net.Addr
	file *os.File
	raw  syscall.RawConn

	accept   func(fd uintptr) bool
	accepted uintptr
	errno    syscall.Errno
	// peer has room for a sockaddr_in6.
	peer [syscall.SizeofSockaddrInet6]byte
}

// lean takes the listener over.
func lean(listener *net.TCPListener) (net.Listener, error) {
	defer func() { _ = listener.Close() }()
	file, err := listener.File()
	if err != nil {
		return nil, err
	}
	l := &leanListener{addr: listener.Addr(), file: file}
	l.accept = l.tryAccept
	var refused error
	if l.raw, err = file.SyscallConn(); err == nil {
		err = l.raw.Control(func(fd uintptr) { // Each connection inherits these.
			refused = errors.Join(syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_NODELAY, 1),
				syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_DEFER_ACCEPT, deferSeconds))
		})
	}
	if err = errors.Join(err, refused); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return l, nil
}

func (l *leanListener) Addr() net.Addr { return l.addr }
func (l *leanListener) Close() error   { return l.file.Close() }

func (l *leanListener) Accept() (net.Conn, error) {
	if l.raw.Read(l.accept) != nil { // It has no deadline.
		return nil, net.ErrClosed
	} else if l.errno != 0 {
		return nil, os.NewSyscallError("accept4", l.errno)
	}
	ip := l.peer[8:24]
	if binary.NativeEndian.Uint16(l.peer[:]) == syscall.AF_INET {
		ip = l.peer[4:8]
	}
	peer := net.TCPAddr{IP: append(net.IP(nil), ip...), Port: int(binary.BigEndian.Uint16(l.peer[2:]))}
	return &leanConn{local: l.addr, peer: peer, fd: int(l.accepted)}, nil
}

func (l *leanListener) tryAccept(fd uintptr) (done bool) {
	for l.errno = syscall.EINTR; l.errno == syscall.EINTR || l.errno == syscall.ECONNABORTED; {
		size := uint32(len(l.peer))
		l.accepted, _, l.errno = syscall.RawSyscall6(syscall.SYS_ACCEPT4, fd, uintptr(unsafe.Pointer(&l.peer)),
			uintptr(unsafe.Pointer(&size)), syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0, 0)
	}
	return l.errno != syscall.EAGAIN
}
