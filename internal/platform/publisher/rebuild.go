package publisher

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"waypost/internal/core/access"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
)

const (
	pageSize  = 5000
	buildLock = "waypost.projection_build"
)

// Progress is told how many links have been done so far.
type Progress func(links int)

// Rebuild writes every record from Postgres, stops and hosts first. Edits and redirects go on meanwhile.
func (p *Publisher) Rebuild(ctx context.Context, progress Progress) error {
	return p.inTurn(ctx, func() error { return p.build(ctx, projection.AllPartitions(), progress) })
}

// Complete rebuilds the partitions that are not vouched for, if there are any.
func (p *Publisher) Complete(ctx context.Context) error {
	if partitions, err := p.incomplete(ctx); err != nil || len(partitions) == 0 {
		return err
	}
	return p.inTurn(ctx, func() error {
		// Another process may have done the work while this one waited.
		partitions, err := p.incomplete(ctx)
		if err != nil || len(partitions) == 0 {
			return err
		}
		p.log.InfoContext(ctx, "filling Redis from Postgres", "partitions", len(partitions))
		written := 0
		if err := p.build(ctx, partitions, func(links int) { written = links }); err != nil {
			p.metrics.builds.WithLabelValues("failed").Inc()
			return err
		}
		p.metrics.builds.WithLabelValues("complete").Inc()
		p.log.InfoContext(ctx, "the projection is complete", "links", written)
		return nil
	})
}

func (p *Publisher) incomplete(ctx context.Context) ([]int, error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	partitions, err := p.writer.Incomplete(ctx)
	p.whole.Store(err == nil && len(partitions) == 0)
	if err == nil {
		p.metrics.incomplete.Set(float64(len(partitions)))
	}
	return partitions, p.observe(err)
}

// inTurn keeps two builds from taking each other's token.
func (p *Publisher) inTurn(ctx context.Context, work func() error) error {
	return p.store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, buildLock); err != nil {
			return err
		}
		return work()
	})
}

func (p *Publisher) build(ctx context.Context, partitions []int, progress Progress) error {
	build, err := p.writer.Begin(ctx, partitions)
	if err != nil {
		return err
	}
	refused, links := false, 0
	write := func(stream projection.Stream, rows []projection.Row) error {
		entries := projection.Entries(rows)
		if len(partitions) < projection.Partitions {
			entries = slices.DeleteFunc(entries, func(e projection.Entry) bool {
				return !slices.Contains(partitions, e.Key.Partition())
			})
		}
		replaced, err := p.writer.Put(ctx, stream, entries)
		if errors.Is(err, projection.ErrRefused) { // Records that are already there can still be corrected.
			refused, err = true, nil
		}
		return errors.Join(err, p.writer.Announce(ctx, stream, replaced))
	}
	writeStops := func(rows []projection.Row) error { return write(projection.Stops, rows) }
	if err := eachPageOf(ctx, writeStops, p.source.StoppedTenantsAfter, p.source.HostsAfter,
		p.source.StoppedLinksAfter); err != nil {
		return err
	}
	if err := p.eachRecentEdit(ctx, func(rows []projection.Row) error {
		return write(projection.Changes, rows)
	}); err != nil {
		return err
	}
	if err := build.StopsWritten(ctx); err != nil {
		return err
	}
	err = eachPage(ctx, p.source.LinksAfter, func(rows []projection.Row) error {
		if err := write(projection.Changes, rows); err != nil {
			return err
		}
		links += len(rows)
		progress(links)
		return build.StopsWritten(ctx) // Fails as soon as Redis is emptied again, rather than at the end.
	})
	if err != nil {
		return err
	}
	if build.FollowsEvictions() {
		// While Redis evicts, a link is served only if its tenant has a record. These come last, to be evicted last.
		if err := eachPageOf(ctx, writeStops, p.source.TenantsAfter, p.source.HostsAfter); err != nil {
			return err
		}
	}
	if err := build.Finish(ctx); !refused {
		return err
	}
	return projection.ErrRefused
}

// eachRecentEdit finds the edits that a promoted replica may never have received: the last page of them, and the ten
// minutes before those. It reads no clock, so it also holds after `serve` has been down for long.
func (p *Publisher) eachRecentEdit(ctx context.Context, use func([]projection.Row) error) error {
	edited, err := store.Column[uuid.UUID](access.AcrossTenants(ctx), p.store, `
		SELECT id FROM links WHERE version > 1 AND updated_at >= coalesce((
			SELECT updated_at - interval '10 minutes' FROM links WHERE version > 1
			ORDER BY updated_at DESC OFFSET $1 LIMIT 1
		), '-infinity') ORDER BY updated_at DESC`, pageSize)
	for page := range slices.Chunk(edited, pageSize) {
		rows, err := p.source.Links(ctx, page...)
		if err != nil {
			return err
		}
		if err := use(rows); err != nil {
			return err
		}
	}
	return err
}

type pager func(ctx context.Context, after uuid.UUID, limit int) ([]projection.Row, error)

func eachPageOf(ctx context.Context, use func([]projection.Row) error, tables ...pager) error {
	for _, table := range tables {
		if err := eachPage(ctx, table, use); err != nil {
			return err
		}
	}
	return nil
}

// eachPage reads the next page from Postgres while the last is being used.
func eachPage(ctx context.Context, next pager, use func([]projection.Row) error) error {
	group, ctx := errgroup.WithContext(ctx)
	pages := make(chan []projection.Row, 1)
	group.Go(func() error {
		defer close(pages)
		for after := uuid.Nil; ; {
			rows, err := next(ctx, after, pageSize)
			if err != nil || len(rows) == 0 {
				return err
			}
			after = rows[len(rows)-1].ID
			select {
			case pages <- rows:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	})
	group.Go(func() error {
		for rows := range pages {
			if err := use(rows); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}
