package publisher

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"waypost/internal/core/access"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
)

const (
	pageSize  = 5000
	busyLinks = 100_000
	buildLock = "waypost.projection_build"
)

// Progress is told how many links have been done so far.
type Progress func(links int)

// Rebuild writes every record from Postgres, stops and hosts first. Edits and redirects go on meanwhile.
func (p *Publisher) Rebuild(ctx context.Context, progress Progress) error {
	return p.inTurn(ctx, func() error {
		s, err := p.survey(ctx)
		if err == nil {
			err = p.build(ctx, s, projection.AllPartitions(), progress)
		}
		if err != nil || s.budget == 0 {
			return err
		}
		return p.writer.CastDoubt(ctx) // Redis cannot tell which of the cold links have changed.
	})
}

// Complete makes every partition whole: by catching up where it can, and else by a rebuild.
func (p *Publisher) Complete(ctx context.Context) error {
	if err := p.CatchUp(ctx); err != nil {
		return err
	}
	return p.rebuildLost(ctx)
}

func (p *Publisher) rebuildLost(ctx context.Context) error {
	if s, err := p.survey(ctx); err != nil || len(s.lost()) == 0 {
		return err
	}
	return p.inTurn(ctx, func() error {
		// Another process may have done the work while this one waited.
		s, err := p.survey(ctx)
		if err != nil || len(s.lost()) == 0 {
			return err
		}
		p.log.InfoContext(ctx, "filling Redis from Postgres", "partitions", len(s.lost()))
		written := 0
		if err := p.build(ctx, s, s.lost(), func(links int) { written = links }); err != nil {
			p.metrics.builds.WithLabelValues("failed").Inc()
			return err
		}
		p.metrics.builds.WithLabelValues("complete").Inc()
		p.log.InfoContext(ctx, "the projection is complete", "links", written)
		return nil
	})
}

// lost lists the partitions that only a rebuild can bring up to date.
func (s survey) lost() (partitions []int) {
	for _, partition := range s.partitions {
		if !s.canCatchUp(partition) && (!partition.Whole() || !partition.Fits(s.budget)) {
			partitions = append(partitions, partition.Number)
		}
	}
	return partitions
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

func (p *Publisher) begin(ctx context.Context, s survey, partitions []int) (*projection.Build, error) {
	plan := projection.Plan{Partitions: partitions, Budget: s.budget, From: s.now}
	if s.budget > 0 {
		horizon, err := p.horizon(ctx)
		if err != nil {
			return nil, err
		}
		plan.Position = horizon.Position
	}
	return p.writer.Begin(ctx, plan)
}

func (p *Publisher) build(ctx context.Context, s survey, partitions []int, progress Progress) error {
	build, err := p.begin(ctx, s, partitions)
	if err != nil {
		return err
	}
	var wanted [projection.Partitions]bool
	for _, partition := range partitions {
		wanted[partition] = true
	}
	refused, links := false, 0
	writer := func(stream projection.Stream, cause projection.Cause) func([]projection.Row) error {
		return func(rows []projection.Row) error {
			written, err := p.writer.Put(ctx, stream, cause, within(&wanted, rows))
			if errors.Is(err, projection.ErrRefused) { // Records that are already there can still be corrected.
				refused, err = true, nil
			}
			return errors.Join(err, p.writer.Announce(ctx, stream, written.Replaced))
		}
	}
	writeStops, write := writer(projection.Stops, projection.Listed), writer(projection.Changes, projection.Listed)
	if err := eachPageOf(ctx, writeStops, p.source.StoppedTenantsAfter, p.source.HostsAfter,
		p.source.StoppedLinksAfter); err != nil {
		return err
	}
	if err := p.eachRecentEdit(ctx, write); err != nil {
		return err
	}
	if err := build.StopsWritten(ctx); err != nil {
		return err
	}
	if err := p.eachBusyLink(ctx, s.budget, writer(projection.Changes, projection.Visited)); err != nil {
		return err
	}
	err = eachPage(ctx, p.source.LinksAfter, func(rows []projection.Row) error {
		if err := write(rows); err != nil {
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

// eachRecentEdit finds the edits that a Redis with no checkpoint to go by may lack: the last page of them, and the
// ten minutes before those. It reads no clock, so it also holds after `serve` has been down for long.
func (p *Publisher) eachRecentEdit(ctx context.Context, use func([]projection.Row) error) error {
	edited, err := store.Column[uuid.UUID](access.AcrossTenants(ctx), p.store, `
		SELECT id FROM links WHERE version > 1 AND updated_at >= coalesce((
			SELECT updated_at - interval '10 minutes' FROM links WHERE version > 1
			ORDER BY updated_at DESC OFFSET $1 LIMIT 1
		), '-infinity') ORDER BY updated_at DESC`, pageSize)
	if err != nil {
		return err
	}
	return p.eachPageOfLinks(ctx, edited, use)
}

// eachBusyLink gives the links of the last two minutes' clicks, and then the most clicked of all time.
func (p *Publisher) eachBusyLink(ctx context.Context, budget projection.Budget,
	use func([]projection.Row) error) error {
	most := int64(busyLinks)
	if budget > 0 {
		most = min(most, int64(budget)/projection.UsualLinkBytes/2)
	}
	for _, query := range []string{
		`SELECT link_id FROM click_rates ORDER BY greatest(this_minute, last_minute) DESC LIMIT $1`,
		`SELECT link_id FROM tenants t, LATERAL (
			SELECT link_id, clicks FROM click_totals WHERE tenant_id = t.id AND clicks > 0
			ORDER BY clicks DESC LIMIT $1
		) top ORDER BY clicks DESC LIMIT $1`,
	} {
		busy, err := store.Column[uuid.UUID](ctx, p.store.Unscoped, query, most)
		if err == nil {
			err = p.eachPageOfLinks(ctx, busy, use)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
