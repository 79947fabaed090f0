package rescreening

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

const (
	// A surge is surgeClicks in a minute, and surgeFactor times the minute before.
	surgeClicks = 30
	surgeFactor = 5
	// Each minute this many of the most clicked links, and as many surges, are brought forward.
	mostPerMinute = 1000
	busyRest      = 5 * time.Minute
	// maxTallied bounds a minute's memory.
	maxTallied = 1_000_000
)

// pace tallies the clicks that this process stores, a minute at a time.
type pace struct {
	mu            sync.Mutex
	minute        time.Time
	current, last map[uuid.UUID]int64
	// busyFrom is the count that made a link one of the most clicked in the last minute.
	busyFrom       int64
	busies, surges int
}

// add returns the links that have become busy, and those that have begun to surge. Each is named once a minute.
func (p *pace) add(now time.Time, counts map[uuid.UUID]clicks.Counts) (busy, surging []uuid.UUID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if elapsed := now.Sub(p.minute); elapsed >= time.Minute {
		p.last, p.current, p.minute, p.busyFrom, p.busies, p.surges = p.current, map[uuid.UUID]int64{}, now, 1, 0, 0
		if elapsed >= 2*time.Minute {
			p.last = nil
		}
		if len(p.last) > mostPerMinute {
			p.busyFrom = slices.Sorted(maps.Values(p.last))[len(p.last)-mostPerMinute-1] + 1
		}
	}
	for link, c := range counts {
		before, known := p.current[link]
		if !known && len(p.current) >= maxTallied {
			continue
		}
		after := before + c.Clicks + c.BotClicks
		p.current[link] = after
		crosses := func(line int64) bool { return before < line && after >= line }
		if crosses(max(surgeClicks, surgeFactor*p.last[link])) && p.surges < mostPerMinute {
			surging, p.surges = append(surging, link), p.surges+1
		} else if crosses(p.busyFrom) && p.busies < mostPerMinute {
			busy, p.busies = append(busy, link), p.busies+1
		}
	}
	return busy, surging
}

// NoteClicks brings forward the checks of links that are much clicked. Its failure costs no click.
func (s *Service) NoteClicks(ctx context.Context, counts map[uuid.UUID]clicks.Counts) {
	ctx = access.AcrossTenants(ctx)
	now := s.Now()
	busy, surging := s.pace.add(now, counts)
	if !s.Screener.LooksOutside() {
		busy = nil
	}
	if len(busy)+len(surging) == 0 {
		return
	}
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		err := tx.Write(ctx, `
			UPDATE destinations SET urgent = true,
				due_at = least(due_at, CASE WHEN subject_id = ANY($2) THEN $3 ELSE coalesce(checked_at + $4, $3) END)
			WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM destinations
				WHERE hop_of = 0 AND subject_id = ANY($1) AND (NOT urgent OR subject_id = ANY($2))
				ORDER BY subject_id, digest FOR UPDATE))`, slices.Concat(busy, surging), surging, now, busyRest)
		if err != nil || len(surging) == 0 {
			return err
		}
		return tx.Enqueue(ctx, screening.UrgentJob{})
	})
	if err == nil && len(surging) > 0 {
		err = s.Abuse.AlertOfSurge(ctx, surging)
	}
	if err != nil {
		s.Log.WarnContext(ctx, "busy links could not be brought forward for screening", "error", err)
	}
}
