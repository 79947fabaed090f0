package projection

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// Stored returns what Redis holds under each key, or nil.
func (w *Writer) Stored(ctx context.Context, keys []Key) ([][]byte, error) {
	pipe := Redis(w.handle).Pipeline()
	replies := make([]*redis.SliceCmd, len(keys))
	for i, key := range keys {
		replies[i] = pipe.MGet(ctx, key.RedisName())
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	stored := make([][]byte, len(keys))
	for i, reply := range replies {
		if value, ok := reply.Val()[0].(string); ok {
			stored[i] = []byte(value)
		}
	}
	return stored, nil
}

// EachKey calls visit with every record's key, a page at a time.
func (w *Writer) EachKey(ctx context.Context, visit func([]Key) error) error {
	return EachPrimary(ctx, Redis(w.handle), func(server redis.Cmdable) error { return eachKeyOn(ctx, server, visit) })
}

func eachKeyOn(ctx context.Context, server redis.Cmdable, visit func([]Key) error) error {
	for cursor := uint64(0); ; {
		names, next, err := server.Scan(ctx, cursor, "wp{??}[cathsk]:*", 2000).Result()
		if err != nil {
			return err
		}
		keys := make([]Key, len(names))
		for i, name := range names {
			keys[i] = Key(name[len(partitionTags[0]):])
		}
		if err := visit(keys); err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}

// KEYS: cold, record. ARGV: its replacement (empty deletes), and the bytes expected there, if that matters.
var swap = redis.NewScript(evenWhenFull + hotSetSource + `
local old, new = redis.call('GET', KEYS[2]), ARGV[1] ~= '' and ARGV[1]
if ARGV[2] and old ~= ARGV[2] then return 0 end
if new then redis.call('SET', KEYS[2], new) else redis.call('DEL', KEYS[2]) end
if buckets and KEYS[2]:match('^......[ca]:') then account(KEYS[2], old, new, tonumber(redis.call('TIME')[1])) end
return 1`)

// Overrule replaces a record whatever its version, provided that it is still `found`.
// An entry with no record deletes it.
func (w *Writer) Overrule(ctx context.Context, found []byte, with Entry) error {
	return w.swap(ctx, with, with.Record, found)
}

// Remove deletes a record that has no row any more.
func (w *Writer) Remove(ctx context.Context, key Key) error { return w.swap(ctx, Entry{Key: key}, "") }

func (w *Writer) swap(ctx context.Context, with Entry, args ...any) error {
	keys := []string{coldName(with.Key.Partition()), with.Key.RedisName()}
	if err := swap.Run(ctx, Redis(w.handle), keys, args...).Err(); err != nil {
		return err
	}
	return w.Announce(ctx, Changes, []Entry{with})
}
