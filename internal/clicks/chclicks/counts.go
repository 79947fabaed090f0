package chclicks

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/edge/agents"
	"waypost/internal/platform/clickhouse"
	"waypost/internal/platform/store"
)

// loadCounts is what a load adds to the totals.
type loadCounts struct {
	// Clicks up to announcedUntil are counted apart, since their tenants heard of them before a restore.
	announcedUntil time.Time
	// places are where each link is in its shard: for new clicks, and for those.
	places [2]map[uuid.UUID]int32
	shards [clicks.Shards]shardCounts
}

// shardCounts are parallel, as in uncounted_batches.
type shardCounts struct {
	tenants, links []uuid.UUID
	times          []time.Time
	people, bots   []int32
}

// countLoad counts a block's first rows.
func countLoad(ctx context.Context, tx *store.Tx, block *clickhouse.Block, rows int) (*loadCounts, error) {
	c := &loadCounts{places: [2]map[uuid.UUID]int32{{}, {}}}
	err := tx.QueryRow(ctx,
		`SELECT greatest(clicks_announced_until, 'epoch') FROM installation`).Scan(&c.announcedUntil)
	tenant, link, at, class := block.Column("tenant"), block.Column("link"), block.Column("at"), block.Column("class")
	for range rows {
		c.add(tenant.UUID(), link.UUID(), at.Micros(), agents.Class(class.Byte()))
	}
	return c, err
}

func (c *loadCounts) add(tenant, link uuid.UUID, at time.Time, class agents.Class) {
	s, places := &c.shards[clicks.ShardOf(link)], c.places[0]
	if !at.After(c.announcedUntil) {
		places = c.places[1]
	}
	i, known := places[link]
	if !known {
		i = int32(len(s.links))
		places[link] = i
		s.tenants, s.links, s.times = append(s.tenants, tenant), append(s.links, link), append(s.times, at)
		s.people, s.bots = append(s.people, 0), append(s.bots, 0)
	}
	if class == agents.Human {
		s.people[i]++
	} else {
		s.bots[i]++
	}
}

// queue lists a batch for each shard, and returns what clicks.Counter.Stored takes.
func (c *loadCounts) queue(ctx context.Context, tx *store.Tx) map[uuid.UUID]map[uuid.UUID]clicks.Counts {
	stored := map[uuid.UUID]map[uuid.UUID]clicks.Counts{}
	for shard, s := range c.shards {
		if len(s.links) == 0 {
			continue
		}
		token, counts := uuid.New(), make(map[uuid.UUID]clicks.Counts, len(s.links))
		for i, link := range s.links {
			counts[link] = counts[link].Plus(clicks.Counts{Clicks: int64(s.people[i]), BotClicks: int64(s.bots[i])})
		}
		stored[token] = counts
		tx.Queue(ctx, `
			INSERT INTO uncounted_batches (token, shard, size, tenants, links, times, people, bots)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			token, shard, len(s.links), s.tenants, s.links, s.times, s.people, s.bots)
	}
	return stored
}
