package imports

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"waypost/internal/fault"
	"waypost/internal/linkfile"
	"waypost/internal/links"
	"waypost/internal/store"
)

const (
	// chunkRows is what one transaction, and so one debit, covers.
	chunkRows = 500
	// editsAtOnce keeps a chunk short, since each edit is a transaction of its own.
	editsAtOnce = 50
	mostRaces   = 5
	notUpdated  = "Your link with this code has another destination. To change it, import again with updating turned on."
)

type stagedRow struct {
	Claim, Hostname string
	Verdict         links.Verdict
	Content         []byte
}

// runChunk deals with the next rows. Their links, their charge and the import's progress commit together.
func (w *work) runChunk(ctx context.Context) (more bool, err error) {
	if w.Progress.Rows() == w.Rows {
		return false, w.setNow(ctx, `state = $3, touched_at = $4`, Done, w.Now())
	}
	if err := w.refuseIfLapsed(ctx); err != nil {
		return false, err
	}
	for range mostRaces {
		if err = w.tryChunk(ctx); !errors.Is(err, links.ErrRaced) {
			break
		}
	}
	return true, err
}

// refuseIfLapsed stands in for the check that each request of the starter's would get.
func (w *work) refuseIfLapsed(ctx context.Context) error {
	var open, allowed bool
	err := w.Store.Pool.QueryRow(ctx, `
		SELECT suspended_at IS NULL AND deleted_at IS NULL,
			EXISTS (SELECT FROM memberships WHERE tenant_id = $1 AND user_id = $2) OR EXISTS (SELECT FROM api_keys WHERE id = $3 AND revoked_at IS NULL)
		FROM tenants WHERE id = $1`, w.TenantID, w.UserID, w.KeyID).Scan(&open, &allowed)
	switch {
	case err != nil:
		return err
	case !open:
		return fault.New(fault.Forbidden, "This workspace is suspended.")
	case !allowed:
		return fault.New(fault.Forbidden, "The person or key that started this import no longer has access.")
	}
	return nil
}

func (w *work) tryChunk(ctx context.Context) error {
	chunk, open, err := w.nextRows(ctx)
	if err == nil {
		err = w.Links.Assess(ctx, open, true)
	}
	if err == nil {
		chunk, err = w.Links.Affordable(ctx, chunk)
	}
	if err == nil && w.Options.UpdateChanged {
		chunk, err = w.update(ctx, chunk)
	}
	if err != nil {
		return err
	}
	var numbers []int
	var reasons []pgtype.Text
	after := w.Progress
	for _, c := range chunk {
		if c.Verdict == links.Changed && !w.Options.UpdateChanged {
			c.Verdict, c.Reason = links.Conflict, notUpdated
		}
		if c.Reason != "" {
			numbers, reasons = append(numbers, after.Rows()), append(reasons, storable(c.Reason))
		}
		after.count(c.Verdict)
	}
	var batch store.Batch
	batch.Add(`
		UPDATE import_rows r SET reason = failed.reason FROM unnest($2::integer[], $3::text[]) failed (number, reason)
		WHERE import_id = $1 AND r.number = failed.number AND r.number = ANY($2)`, w.ID, numbers, reasons)
	if err := cmp.Or(w.set(ctx, &batch, `progress = $3`, after), w.Links.CommitImported(ctx, &batch, chunk, w.Progress.Created)); err != nil {
		return err
	}
	w.Progress = after
	return nil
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

// nextRows also returns those whose verdict is open. The rest keep the preview's, so a run never costs more than it said.
func (w *work) nextRows(ctx context.Context) (chunk, open []*links.Candidate, err error) {
	staged, err := store.Rows[stagedRow](ctx, w.Store, `
		SELECT claim, hostname, verdict, content FROM import_rows WHERE import_id = $1 AND number >= $2 AND number < $2 + $3 ORDER BY number`,
		w.ID, w.Progress.Rows(), chunkRows)
	if err == nil && len(staged) == 0 {
		err = fmt.Errorf("row %d of %d is missing", w.Progress.Rows(), w.Rows)
	}
	for _, row := range staged {
		c := &links.Candidate{Verdict: row.Verdict}
		if chunk = append(chunk, c); row.Claim == "" || err != nil {
			continue
		}
		if _, known := w.homes[row.Hostname]; !known {
			on, refusal := w.Domains.ForNewLink(ctx, row.Hostname)
			w.homes[row.Hostname] = home{on, refusal}
		}
		c.On, open = w.homes[row.Hostname].on, append(open, c)
		err = cmp.Or(w.homes[row.Hostname].refusal, json.Unmarshal(row.Content, &c.Source))
	}
	return chunk, open, err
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
			if _, err := w.Links.Update(ctx, c.Existing, links.UpdateInput{URL: links.To(c.Link.URL)}); c.Refuse(err) != nil {
				return nil, err
			}
		}
		// The totals in our own export include what was counted here.
		if c.Existing != uuid.Nil && c.Reason == "" && c.Source.Clicks != nil && w.Layout.Source != linkfile.Own {
			existing, totals = append(existing, c.Existing), append(totals, *c.Source.Clicks)
		}
	}
	if len(existing) == 0 {
		return chunk, nil
	}
	return chunk, w.Clicks.ReplaceImported(ctx, existing, totals)
}
