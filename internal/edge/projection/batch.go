package projection

import (
	"context"
	"runtime"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	maxBatch = 256
	// batchTimeout is for callers with no deadline of their own.
	batchTimeout = 5 * time.Second
)

// read is some keys on their way.
type read struct {
	names    []string
	deadline time.Time
	done     chan struct{}

	values []any
	// after is how the server stood after the read. It is asked only after a miss, or for a read of no names.
	after *standing
	err   error
}

// mget shares a round trip with the reads that queue up while the last one is out. Most of a read's
// cost, here and in Redis, is the round trip's system calls.
func (s *server) mget(ctx context.Context, names []string) (*read, error) {
	r := &read{names: names, done: make(chan struct{})}
	var bounded bool
	if r.deadline, bounded = ctx.Deadline(); !bounded {
		r.deadline = time.Now().Add(batchTimeout)
	}
	select {
	case s.reads <- r:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.closed:
		return nil, redis.ErrClosed
	}
	select {
	case <-r.done:
		return r, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.closed:
		return nil, redis.ErrClosed
	}
}

func (s *server) keepReading(ctx context.Context) {
	batch := make([]*read, 0, maxBatch)
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-s.reads:
			batch = append(batch[:0], first)
		}
		runtime.Gosched() // The requests that have arrived with this one get to join it.
		for len(batch) < maxBatch && len(s.reads) > 0 {
			batch = append(batch, <-s.reads)
		}
		s.send(ctx, batch)
	}
}

// send lasts as long as anyone waits for it.
func (s *server) send(ctx context.Context, batch []*read) {
	var deadline time.Time
	args := append(make([]any, 0, 1+len(batch)*len(batch[0].names)), "mget")
	var gets []*redis.SliceCmd
	pipe, withInfo := s.redis.Pipeline(), s.missed.Swap(false)
	for i, one := range batch {
		if withInfo = withInfo || len(one.names) == 0; one.deadline.After(deadline) {
			deadline = one.deadline
		}
		for _, name := range one.names {
			args = append(args, name)
		}
		if len(args) > 1 && (s.sharded || i == len(batch)-1) { // In a cluster, a command stays in one slot.
			gets, args = append(gets, redis.NewSliceCmd(ctx, args...)), []any{"mget"}
			_ = pipe.Process(ctx, gets[len(gets)-1]) // It only queues.
		}
	}
	var info *redis.StringCmd
	if withInfo {
		info = pipe.Info(ctx, infoSections...)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	_, failure := pipe.Exec(ctx)
	var after *standing
	if withInfo && info.Val() != "" {
		after, _ = s.learn(info.Val()) // A caller that needs it is told by a nil, and the feeds report the cause.
	}
	var values []any
	for _, one := range batch {
		if len(one.names) > 0 && len(gets) > 0 {
			values, gets = gets[0].Val(), gets[1:]
		}
		if len(values) >= len(one.names) {
			one.values, values = values[:len(one.names)], values[len(one.names):]
		} else {
			one.err = failure
		}
		one.after = after
		close(one.done)
	}
}
