package projection

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"
)

// Bookmark names the row that a slow pass over a table has got to. It is kept in Redis, so that processes share a
// pass and a restart does not begin it again.
type Bookmark string

func (b Bookmark) redisName() string { return "wp:checked:" + string(b) }

// Place returns the ID at a bookmark, which is uuid.Nil at the start.
func (w *Writer) Place(ctx context.Context, b Bookmark) (uuid.UUID, error) {
	text, err := Redis(w.handle).Get(ctx, b.redisName()).Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return uuid.Nil, err
	}
	id, _ := uuid.Parse(text) // Anything else is the start.
	return id, nil
}

// SetPlace moves a bookmark.
func (w *Writer) SetPlace(ctx context.Context, b Bookmark, id uuid.UUID) error {
	return setEvenWhenFull.Run(ctx, Redis(w.handle), []string{b.redisName()}, id.String()).Err()
}
