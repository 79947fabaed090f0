//go:build !linux || !(amd64 || arm64)

package redirect

import "net"

func lean(listener *net.TCPListener) (net.Listener, error) { return listener, nil }

func expectEnd(net.Conn) {}
