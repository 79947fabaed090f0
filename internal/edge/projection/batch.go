package projection

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	maxBatch = 256
	// batchTimeout is for callers with no deadline of their own.
	batchTimeout = 5 * time.Second
)

// read is one MGET on its way.
type read struct {
	names    []string
	deadline time.Time
	reply    chan *redis.SliceCmd
}

// mget shares a round trip with the reads that queue up while the last one is out. Most of a read's
// cost, here and in Redis, is the round trip's system calls.
func (s *server) mget(ctx context.Context, names []string) ([]any, error) {
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(batchTimeout)
	}
	reply := make(chan *redis.SliceCmd, 1)
	select {
	case s.reads <- read{names, deadline, reply}:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.closed:
		return nil, redis.ErrClosed
	}
	select {
	case cmd := <-reply:
		return cmd.Result()
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.closed:
		return nil, redis.ErrClosed
	}
}

func (s *server) keepReading(ctx context.Context) {
	batch := make([]read, 0, maxBatch)
	for {
		select {
		case <-ctx.Done():
			return
		case first := <-s.reads:
			batch = append(batch[:0], first)
		}
		for len(batch) < maxBatch && len(s.reads) > 0 {
			batch = append(batch, <-s.reads)
		}
		s.send(ctx, batch)
	}
}

// send lasts as long as anyone waits for it.
func (s *server) send(ctx context.Context, batch []read) {
	var deadline time.Time
	replies := make([]*redis.SliceCmd, len(batch))
	pipe := s.redis.Pipeline()
	for i, one := range batch {
		replies[i] = pipe.MGet(ctx, one.names...)
		if one.deadline.After(deadline) {
			deadline = one.deadline
		}
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	_, err := pipe.Exec(ctx)
	for i, one := range batch {
		if replies[i].Err() == nil && len(replies[i].Val()) == 0 {
			replies[i].SetErr(err)
		}
		one.reply <- replies[i]
	}
}
