package projection

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Stream is one of the two channels to the nodes.
type Stream string

const (
	// Changes names the keys whose cached copies are out of date.
	Changes Stream = "wp:changes"
	// Stops carries whole records, so that a node can refuse a link without another read.
	Stops Stream = "wp:stops"
)

const (
	// StreamLength bounds each stream. A node that falls further behind doubts its whole cache.
	StreamLength = 100_000
	// HeartbeatEvery is how often each `serve` adds an empty entry.
	HeartbeatEvery = 250 * time.Millisecond
	// StopMemory is how long a node holds on to a stop, and so how far a replica may lag.
	StopMemory = 10 * time.Minute
)

// Entry IDs are RUN-N with no holes in N, so a reader knows for certain when it has missed one.
// KEYS: stream. ARGV: length, then key and record of each entry.
var announce = redis.NewScript(evenWhenFull + `
local now = redis.call('TIME')
local last = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
local run = last and last[1]:match('^%d+') or now[1] .. string.format('%06d', now[2])
local id
for i = 2, #ARGV, 2 do
	id = redis.call('XADD', KEYS[1], 'MAXLEN', '~', ARGV[1], run .. '-*', 'k', ARGV[i], 'r', ARGV[i + 1],
		't', now[1], 'u', now[2])
end
return id`)

// Announce tells the nodes of entries that have been written.
func (w *Writer) Announce(ctx context.Context, stream Stream, entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	_, err := w.announce(ctx, stream, entries)
	return err
}

// Heartbeat adds an empty entry, which shows the nodes that the stream is being written.
func (w *Writer) Heartbeat(ctx context.Context, stream Stream) (Position, error) {
	return w.announce(ctx, stream, []Entry{{}})
}

// CastDoubt has every node read its cached records again, as it does after any gap in a stream.
func (w *Writer) CastDoubt(ctx context.Context) error {
	return Redis(w.handle).Del(ctx, string(Changes)).Err()
}

func (w *Writer) announce(ctx context.Context, stream Stream, entries []Entry) (Position, error) {
	args := append(make([]any, 0, 1+2*len(entries)), StreamLength)
	for _, entry := range entries {
		if entry = entry.asStop(); stream != Stops {
			entry.Record = nil
		}
		args = append(args, string(entry.Key), entry.Record)
	}
	id, err := announce.Run(ctx, Redis(w.handle), []string{string(stream)}, args...).Text()
	return parsePosition(id), err
}

// asStop leaves out a site or a certificate, which is large and stops nothing: the host's own record does that.
func (e Entry) asStop() Entry {
	if kind := e.Key.Kind(); kind == KindSite || kind == KindCertificate {
		e.Record = nil
	}
	return e
}

// Position is a place in a stream. A stream that was deleted and begun again has a new run.
type Position struct{ run, n uint64 }

// After reports whether p is later than q.
func (p Position) After(q Position) bool { return p.run > q.run || (p.run == q.run && p.n > q.n) }

func (p Position) next() Position { return Position{p.run, p.n + 1} }

func (p Position) String() string {
	return strconv.FormatUint(p.run, 10) + "-" + strconv.FormatUint(p.n, 10)
}

func parsePosition(id string) (p Position) {
	run, n, _ := strings.Cut(id, "-")
	p.run, _ = strconv.ParseUint(run, 10, 64)
	p.n, _ = strconv.ParseUint(n, 10, 64)
	return p
}
