package transfers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/domains"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

const (
	linksAtOnce = 500
	// nodesLearn is well over the bound within which every node has a hostname's new record.
	nodesLearn = 3 * time.Second
	// stragglersEnd outlasts any request that was let in before the domain moved, and may still add a link to it.
	stragglersEnd = time.Minute
	atOnce        = time.Millisecond
)

// Job takes an accepted transfer a step further. Any number may run, and each may be cut short.
type Job struct {
	ID uuid.UUID `json:"id"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "transfer" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (Job) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: links.BulkQueue, MaxAttempts: 2000}
}

// record is a row.
type record struct {
	ID, Giver, Receiver, UserID, KeyID uuid.UUID
	Domain                             *uuid.UUID
	Hostname                           *string
	State                              State
	Total                              int
	// Next are the links that come next, where it is of no domain.
	Next        []uuid.UUID
	PublishedAt *time.Time
	CreatedAt   time.Time
	// Halted is true while either side is suspended, so that no link escapes that.
	Halted bool
}

func (r record) inWords() string {
	count := fmt.Sprintf("%d links", r.Total)
	if r.Total == 1 {
		count = "1 link"
	}
	if r.Hostname != nil {
		return *r.Hostname + " and " + count
	}
	return count
}

func (r record) event(action audit.Action, in uuid.UUID) audit.Event {
	return audit.Event{Action: action, Subject: r.ID, Label: r.inWords(), In: in}
}

// lock finds a transfer of one side's, or with nil any.
func lock(ctx context.Context, tx *store.Tx, id uuid.UUID, side *uuid.UUID) (record, error) {
	found, err := store.Rows[record](access.AcrossTenants(ctx), tx, `
		SELECT id, tenant_id, receiver_id, user_id, key_id, domain_id, hostname, state, total,
			link_ids[tried + 1 : tried + $3], published_at, created_at,
			EXISTS (SELECT FROM tenants WHERE id IN (tenant_id, receiver_id) AND suspended_at IS NOT NULL)
		FROM transfers WHERE id = $1 AND coalesce($2 IN (tenant_id, receiver_id), true) FOR UPDATE`, id, side,
		linksAtOnce)
	if len(found) == 0 {
		return record{}, cmp.Or(err, error(errNotFound))
	}
	return found[0], err
}

// Work returns how soon it wants to be called again, if at all.
func (s *Service) Work(ctx context.Context, job Job) (again time.Duration, err error) {
	ctx = access.AcrossTenants(ctx)
	var r record
	if err := s.notePublication(ctx, job.ID); err != nil {
		return 0, err
	}
	var change publisher.Change
	err = s.Store.InTx(ctx, func(tx *store.Tx) (err error) {
		if r, err = lock(ctx, tx, job.ID, nil); err == nil && (r.State == Moving || r.State == settling) {
			again, err = s.step(ctx, tx, &r, &change)
		}
		return err
	})
	if errors.Is(err, errNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if change.ID != uuid.Nil {
		s.Links.Publisher.Deliver(ctx, change)
	}
	if again > 0 || r.State != Moving {
		return again, nil
	}
	return s.finish(ctx, r)
}

// notePublication starts the waiting anew whenever Redis cannot be reached.
func (s *Service) notePublication(ctx context.Context, id uuid.UUID) error {
	hostnames, err := store.Column[string](ctx, s.Store, `SELECT hostname FROM transfers WHERE id = $1
		AND domain_id IS NOT NULL`, id)
	if err != nil || len(hostnames) == 0 {
		return err
	}
	published, err := s.Domains.IsPublished(ctx, hostnames[0])
	if err == nil {
		_, err = s.Store.Exec(ctx, `
			UPDATE transfers SET published_at = CASE WHEN $2 THEN coalesce(published_at, $3) END WHERE id = $1`, id,
			published, s.Now())
	}
	return err
}

// step moves the next links. It returns 0 once none is left.
func (s *Service) step(
	ctx context.Context, tx *store.Tx, r *record, change *publisher.Change,
) (again time.Duration, err error) {
	which := link.IDIn(r.Next...)
	if r.Halted {
		return time.Minute, nil
	} else if r.Domain != nil {
		wait := map[State]time.Duration{Moving: nodesLearn, settling: stragglersEnd}[r.State]
		if left := wait - s.Now().Sub(*cmp.Or(r.PublishedAt, new(s.Now()))); left > 0 {
			return left, nil
		}
		err = s.Domains.HandOver(ctx, tx, *r.Hostname, *r.Domain, r.Giver, r.Receiver)
		if errors.Is(err, domains.ErrNotTransferable) && r.State == Moving {
			return 0, end(ctx, tx, r, Withdrawn)
		} else if err != nil && !errors.Is(err, domains.ErrNotTransferable) {
			return 0, err
		}
		which = link.DomainID(*r.Domain)
	}
	var moved int
	if *change, moved, err = s.Links.HandOver(ctx, tx, r.Giver, r.Receiver, which, linksAtOnce); err != nil {
		return 0, err
	}
	tx.Queue(ctx, `UPDATE transfers SET tried = tried + $2, moved = moved + $3 WHERE id = $1`, r.ID, len(r.Next), moved)
	switch {
	case moved+len(r.Next) > 0:
		return atOnce, nil
	case r.State == settling:
		return 0, cmp.Or(s.Domains.EndHandOver(ctx, tx, *r.Hostname, *r.Domain, r.Giver), end(ctx, tx, r, Done))
	}
	return 0, nil
}

func end(ctx context.Context, tx *store.Tx, r *record, state State) error {
	r.State = state
	return tx.Write(ctx, `UPDATE transfers SET state = $2, link_ids = link_ids[:5], published_at = NULL WHERE id = $1`,
		r.ID, state)
}

// finish calls a transfer done only once its clicks have followed.
func (s *Service) finish(ctx context.Context, r record) (again time.Duration, err error) {
	if followed, err := s.Clicks.FollowLinksOf(ctx, &r.Giver); err != nil {
		return 0, err
	} else if !followed {
		return time.Minute, nil
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		switch now, err := lock(ctx, tx, r.ID, nil); {
		case err != nil || now.State != Moving:
			return err
		case r.Domain == nil:
			return end(ctx, tx, &r, Done)
		}
		again = atOnce
		return end(ctx, tx, &r, settling)
	})
	return again, err
}

// Replayed goes on with the transfers that a journal says were under way.
func (s *Service) Replayed(ctx context.Context, tx *store.Tx, replayed []uuid.UUID) error {
	open, err := store.Column[uuid.UUID](ctx, tx, `
		UPDATE transfers SET tried = 0 WHERE id = ANY($1) AND state IN ('moving', 'settling') RETURNING id`, replayed)
	for i := 0; i < len(open) && err == nil; i++ {
		err = tx.Enqueue(ctx, Job{ID: open[i]})
	}
	return err
}
