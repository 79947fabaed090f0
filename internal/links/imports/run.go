package imports

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"golang.org/x/sync/errgroup"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/authority"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/store"
)

const (
	// editsAtOnce keeps a chunk short, since each edit is a transaction of its own.
	editsAtOnce = 50
	mostRaces   = 5
)

// run works one shift. While a chunk commits, the next is assessed and the last delivered, since Postgres is the
// slowest part.
func (w *work) run(ctx context.Context) (more bool, err error) {
	var delivery errgroup.Group
	delivery.SetLimit(1)
	var next *chunk
	for end, races := time.Now().Add(shift), 0; err == nil && w.Progress.Rows() < w.Rows && time.Now().Before(end); {
		current := next
		if next = nil; current == nil || current.err != nil || current.first != w.Progress.Rows() {
			current = w.assess(ctx, w.Progress.Rows())
		}
		var ahead sync.WaitGroup
		if after := current.first + len(current.rows); len(current.rows) == chunkRows && after < w.Rows &&
			current.err == nil {
			ahead.Go(func() { next = w.assess(ctx, after) })
		}
		var committed []*links.Candidate
		if err = current.err; err == nil {
			err = w.refuseIfLapsed(ctx)
		}
		if err == nil {
			committed, err = w.commit(ctx, current.rows)
		}
		ahead.Wait()
		if errors.Is(err, links.ErrRaced) && races < mostRaces {
			races, next, err = races+1, nil, nil
		} else if err == nil {
			races = 0
			delivery.Go(func() error { return w.Links.DeliverImported(ctx, committed) })
		}
	}
	if err := errors.Join(err, delivery.Wait()); err != nil || w.Progress.Rows() < w.Rows {
		return err == nil, err
	}
	return false, w.setNow(ctx, `state = $3, touched_at = $4`, Done, w.Now())
}

// refuseIfLapsed stands in for the check that each request of the starter's would get.
func (w *work) refuseIfLapsed(ctx context.Context) error {
	workspace, err := w.Store.Ent.Tenant.Get(ctx, w.TenantID)
	if err != nil {
		return err
	}
	if workspace.SuspendedAt != nil || workspace.DeletedAt != nil {
		return fault.New(fault.Forbidden, "This workspace is suspended.")
	}
	if _, err = authority.Confirm(ctx, w.Store, w.Now(), access.LinksWrite); errors.Is(err, authority.ErrLapsed) {
		return fault.New(fault.Forbidden,
			"The person or key that started this import no longer has access. Anyone who may make links can resume it.")
	}
	return err
}

// commit returns the leading rows that it dealt with. Their links, their charge and the import's progress commit
// together.
func (w *work) commit(ctx context.Context, chunk []*links.Candidate) ([]*links.Candidate, error) {
	room, err := w.Wallets.Room(ctx)
	if err == nil {
		err = w.keepToTheCost(ctx, chunk, room)
	}
	if err == nil {
		chunk, err = w.Links.Affordable(ctx, chunk, room)
	}
	if err == nil && w.Options.UpdateChanged {
		chunk, err = w.update(ctx, chunk)
	}
	if err != nil {
		return nil, err
	}
	var numbers []int
	var reasons []pgtype.Text
	after := w.Progress
	for _, c := range chunk {
		if c.Verdict == links.Changed && !w.Options.UpdateChanged {
			c.Verdict, c.Reason = links.Conflict, "Your link with this code has another "+
				strings.Join(c.Difference.Labels, " and ")+". To change it, import again with updating turned on."
		}
		if c.Reason != "" {
			numbers, reasons = append(numbers, after.Rows()), append(reasons, storable(c.Reason))
		}
		after.count(c.Verdict)
	}
	charged := w.Spent()
	bill := &wallet.Bill{Most: new(room.Quote(after.Created - w.Progress.Created)), Note: func(tx *store.Tx,
		amount int64) {
		charged += amount
		w.set(ctx, tx, `charged = $3`, charged)
	}}
	err = w.Links.CommitImported(ctx, chunk, w.Progress.Created, bill, func(tx *store.Tx) error {
		tx.Queue(ctx, `
		UPDATE import_rows r SET reason = failed.reason FROM unnest($2::integer[], $3::text[]) failed (number, reason)
		WHERE import_id = $1 AND r.number = failed.number AND r.number = ANY($2)`, w.ID, numbers, reasons)
		w.set(ctx, tx, `progress = $3, charged = $4`, after, charged)
		return nil
	})
	if err != nil {
		return nil, err
	}
	w.Progress, w.Charged = after, &charged
	return chunk, nil
}

func (p *Progress) count(verdict links.Verdict) {
	switch verdict {
	case links.Fresh:
		p.Created++
	case links.Changed:
		p.Updated++
	case links.Present:
		p.Unchanged++
	default:
		p.Failed++
	}
}

// update brings links that are here already up to date, and returns the leading rows that it got to.
func (w *work) update(ctx context.Context, chunk []*links.Candidate) ([]*links.Candidate, error) {
	var existing []uuid.UUID
	var totals []int64
	var edits int
	for i, c := range chunk {
		if c.Verdict == links.Changed {
			if edits++; edits > editsAtOnce {
				chunk = chunk[:i]
				break
			}
			if err := w.Links.UpdateImported(ctx, c); c.Refuse(err) != nil {
				return nil, err
			}
		}
		// The totals in our own export include what was counted here.
		if c.Existing != uuid.Nil && c.Reason == "" && c.Source.Clicks != nil &&
			(w.Layout.Source != linkfile.Own || c.Source.ClicksFromElsewhere) {
			existing, totals = append(existing, c.Existing), append(totals, *c.Source.Clicks)
		}
	}
	if len(existing) == 0 {
		return chunk, nil
	}
	return chunk, w.Clicks.ReplaceImported(ctx, existing, totals)
}
