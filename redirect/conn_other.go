//go:build !linux || !(amd64 || arm64)

package redirect

import "net"

func lean(conn net.Conn) net.Conn { return conn }
