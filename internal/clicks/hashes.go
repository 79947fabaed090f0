package clicks

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"waypost/internal/edge/projection"
)

const (
	hashPrefix = "clicks:batch:"
	// presentField tells a hash that lacks a link from a hash that is lost.
	presentField = "present"
	// hashLifetime clears away the hashes that a flush failed to delete.
	hashLifetime = 10 * time.Minute
	redisTimeout = 250 * time.Millisecond
)

// hashes keeps each uncounted batch's counts in Redis. A hash is written whole and never changed,
// and Postgres can stand in for any, so no failure here is an error.
type hashes struct{ redis projection.Handle }

func hashKey(token uuid.UUID) string { return hashPrefix + token.String() }

func (h hashes) write(ctx context.Context, token uuid.UUID, byLink map[uuid.UUID]Counts) {
	if h.redis == (projection.Handle{}) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisTimeout)
	defer cancel()
	fields := append(make([]any, 0, 2+2*len(byLink)), presentField, "")
	for link, counts := range byLink {
		fields = append(fields, link[:], encodeCounts(counts))
	}
	_, _ = projection.Redis(h.redis).TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.HSet(ctx, hashKey(token), fields...)
		pipe.Expire(ctx, hashKey(token), hashLifetime)
		return nil
	})
}

// addTo adds the batches' counts to the totals of the links, and returns the IDs of the batches that
// it could not read.
func (h hashes) addTo(
	ctx context.Context, totals map[uuid.UUID]Counts, links []uuid.UUID, batches uncounted,
) (missing []int64) {
	if h.redis == (projection.Handle{}) {
		return batches.ids
	}
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	fields := []string{presentField}
	for _, link := range links {
		fields = append(fields, string(link[:]))
	}
	pipe := projection.Redis(h.redis).Pipeline()
	replies := make([]*redis.SliceCmd, len(batches.tokens))
	for i, token := range batches.tokens {
		replies[i] = pipe.HMGet(ctx, hashKey(token), fields...)
	}
	_, _ = pipe.Exec(ctx) // Each reply has its own error.
	for i, reply := range replies {
		values, err := reply.Result()
		if err != nil || len(values) != len(fields) || values[0] == nil {
			missing = append(missing, batches.ids[i])
			continue
		}
		for j, value := range values[1:] {
			if encoded, ok := value.(string); ok {
				totals[links[j]] = totals[links[j]].Plus(decodeCounts([]byte(encoded)))
			}
		}
	}
	return missing
}

func (h hashes) delete(ctx context.Context, tokens []uuid.UUID) {
	if h.redis == (projection.Handle{}) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	_, _ = projection.Redis(h.redis).Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for _, token := range tokens {
			pipe.Unlink(ctx, hashKey(token))
		}
		return nil
	})
}

func encodeCounts(c Counts) []byte {
	return binary.AppendVarint(binary.AppendVarint(nil, c.Clicks), c.BotClicks)
}

func decodeCounts(encoded []byte) (c Counts) {
	var size int
	c.Clicks, size = binary.Varint(encoded)
	c.BotClicks, _ = binary.Varint(encoded[max(size, 0):])
	return c
}
