package publisher

import (
	"bytes"
	"context"
	"fmt"

	"waypost/internal/edge/projection"
)

// Holds reports whether Redis has these very records. It fails with ErrRedisDown.
func (p *Publisher) Holds(ctx context.Context, entries ...projection.Entry) (bool, error) {
	keys := make([]projection.Key, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	stored, err := p.writer.Stored(ctx, keys)
	if err != nil {
		return false, fmt.Errorf("%w: %w", ErrRedisDown, err)
	}
	for i, entry := range entries {
		if !bytes.Equal(stored[i], entry.Record) {
			return false, nil
		}
	}
	return true, nil
}
