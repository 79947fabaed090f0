package localstack

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"syscall"
)

// Loopback is the address that private servers listen on.
const Loopback = "127.0.0.1"

// Ports are picked below the kernel's ephemeral range, so that no outgoing connection takes one
// while its server restarts.
const (
	firstPort = 12000
	lastPort  = 32000
)

// handedOut keeps two callers from getting one port before either listens on it.
var handedOut sync.Map

// Addr joins a host and a port.
func Addr(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// FreePort returns a port on which nothing listens at host.
func FreePort(host string) (int, error) {
	err := errors.New("all are taken")
	for range 200 {
		port := firstPort + rand.IntN(lastPort-firstPort)
		if _, taken := handedOut.LoadOrStore(port, true); taken {
			continue
		}
		if err = CheckPort(host, port); err == nil {
			return port, nil
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}

// CheckPort returns an error that names the port if it cannot be listened on.
func CheckPort(host string, port int) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", Addr(host, port))
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("port %d is already in use", port)
	}
	if err != nil {
		return fmt.Errorf("cannot use port %d: %w", port, err)
	}
	return listener.Close()
}
