package harness

import (
	"context"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"waypost/internal/local/localstack"
)

// Wire stands for a long way to a server: it delays all that passes, each way, and can be cut.
type Wire struct {
	Addr string

	delay  time.Duration
	target atomic.Pointer[string]
	cut    atomic.Bool
	close  context.CancelFunc
}

// NewWire forwards to host:port until the cluster is closed.
func (c *Cluster) NewWire(ctx context.Context, target string, delay time.Duration) (*Wire, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", localstack.Addr(localstack.Loopback, 0))
	if err != nil {
		return nil, err
	}
	w := &Wire{Addr: listener.Addr().String(), delay: delay}
	ctx, w.close = context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	w.LeadTo(target)
	c.wires = append(c.wires, w)
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go w.carry(ctx, near)
		}
	}()
	return w, nil
}

// LeadTo sends new connections elsewhere, as a changed DNS record would.
func (w *Wire) LeadTo(target string) { w.target.Store(&target) }

// SetCut holds everything back, or lets it go on. Neither end is told, as with a cable that is dug up.
func (w *Wire) SetCut(cut bool) { w.cut.Store(cut) }

func (w *Wire) carry(ctx context.Context, near net.Conn) {
	defer func() { _ = near.Close() }()
	far, err := new(net.Dialer).DialContext(ctx, "tcp", *w.target.Load())
	if err != nil {
		return
	}
	ctx, end := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { _, _ = near.Close(), far.Close() })
	var both sync.WaitGroup
	both.Go(func() { defer end(); w.pass(ctx, near, far) })
	both.Go(func() { defer end(); w.pass(ctx, far, near) })
	both.Wait()
}

func (w *Wire) pass(ctx context.Context, from, to net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 4096)
	go func() {
		defer close(packets)
		buffer := make([]byte, 64<<10)
		for n, err := from.Read(buffer); err == nil; n, err = from.Read(buffer) {
			select {
			case packets <- packet{slices.Clone(buffer[:n]), time.Now().Add(w.delay)}:
			case <-ctx.Done():
			}
		}
	}()
	for p := range packets {
		for time.Sleep(time.Until(p.due)); w.cut.Load() && ctx.Err() == nil; {
			time.Sleep(10 * time.Millisecond)
		}
		if _, err := to.Write(p.data); err != nil {
			return
		}
	}
}
