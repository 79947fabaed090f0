package projection

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"

	"github.com/redis/go-redis/v9"
)

// dialTLS takes a certificate for the server's own name or address, as each member of a cluster or behind sentinels may
// have. Failing that it takes one for the URL's host, which hosted clusters put on every member.
func dialTLS(o *redis.Options) func(ctx context.Context, network, addr string) (net.Conn, error) {
	ownName := o.TLSConfig.Clone()
	ownName.ServerName = ""
	plain := &net.Dialer{Timeout: o.DialTimeout}
	byOwnName := &tls.Dialer{NetDialer: plain, Config: ownName}
	byURL := &tls.Dialer{NetDialer: plain, Config: o.TLSConfig}
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := byOwnName.DialContext(ctx, network, addr)
		if _, misnamed := errors.AsType[x509.HostnameError](err); misnamed {
			return byURL.DialContext(ctx, network, addr)
		}
		return conn, err
	}
}
