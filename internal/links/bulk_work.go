package links

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/authority"
	"waypost/internal/platform/store"
)

// BulkQueue is the bulk changes' own, so that none waits behind other work.
const BulkQueue = "bulk"

const (
	// bulkShift is how long a job goes on before it lets other changes have a turn.
	bulkShift    = 5 * time.Second
	bulkChunk    = 25
	failuresKept = 100
)

// BulkJob goes through the links that a bulk change has left.
type BulkJob struct {
	TenantID uuid.UUID `json:"tenantId"`
	ID       uuid.UUID `json:"id"`
	// standingBy holds the job back while the request does the work.
	standingBy bool
}

// Kind implements river.JobArgs.
func (BulkJob) Kind() string { return "bulk_change" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (j BulkJob) InsertOpts() river.InsertOpts {
	options := river.InsertOpts{Queue: BulkQueue, MaxAttempts: 2000}
	if j.standingBy {
		options.ScheduledAt = time.Now().Add(2 * bulkShift)
	}
	return options
}

// bulkStep is the next few links of a change.
type bulkStep struct {
	UserID, KeyID uuid.UUID
	Suspended     bool
	Action        BulkAction
	Tags          []string
	AskedAt       time.Time
	Tried         int
	Links         []uuid.UUID
	Replacement   *Replacement
	// Replacing is the change that replaces, or whose replacements are undone.
	Replacing uuid.UUID
	Folder    *uuid.UUID
}

// WorkBulk returns how soon it wants to be called again, if at all. Each action is safe to repeat.
func (s *Service) WorkBulk(ctx context.Context, job BulkJob) (again time.Duration, err error) {
	ctx = access.InTenant(ctx, job.TenantID)
	for end := time.Now().Add(bulkShift); time.Now().Before(end); {
		next, err := store.Rows[bulkStep](ctx, s.Store, `
			SELECT user_id, key_id, t.suspended_at IS NOT NULL, action, tags, c.created_at, done + failed,
				link_ids[done + failed + 1 : done + failed + $2], replacement, coalesce(undoes, c.id), folder_id
			FROM bulk_changes c JOIN tenants t ON t.id = c.tenant_id
			WHERE c.id = $1 AND done + failed < total`, job.ID, bulkChunk)
		if err != nil || len(next) == 0 {
			return 0, err
		}
		if err := s.takeStep(ctx, job, next[0]); err != nil {
			return 0, err
		}
	}
	return time.Millisecond, nil
}

func (s *Service) takeStep(ctx context.Context, job BulkJob, step bulkStep) error {
	asker := access.As(ctx, access.Principal{
		TenantID: job.TenantID, UserID: step.UserID, KeyID: step.KeyID, Suspended: step.Suspended,
		Scopes: []access.Scope{access.LinksRead, access.LinksWrite},
	})
	_, lapsed := authority.Confirm(asker, s.Store, s.Now(), access.LinksWrite)
	failures := []BulkFailure{}
	for _, id := range step.Links {
		row, err := s.Store.Ent.Link.Get(ctx, id)
		if ent.IsNotFound(err) {
			failures = append(failures, BulkFailure{ShortURL: Gone, Message: "It is no longer this workspace's."})
			continue
		} else if err != nil {
			return err
		}
		refusal := lapsed
		if refusal == nil {
			refusal = s.changeOneOfMany(asker, step, row)
		}
		if refusal == nil {
			continue
		} else if code := fault.CodeOf(refusal); !code.Fixable() && code != fault.Forbidden {
			return refusal
		}
		described, err := s.Describe(ctx, row)
		if err != nil {
			return err
		}
		failures = append(failures, BulkFailure{ShortURL: described.ShortURL, Message: refusal.Error()})
	}
	_, err := s.Store.Exec(ctx, `
		UPDATE bulk_changes SET done = done + $3, failed = failed + $4,
			failures = CASE WHEN failed < $6 THEN failures || $5::jsonb ELSE failures END
		WHERE id = $1 AND done + failed = $2`,
		job.ID, step.Tried, len(step.Links)-len(failures), len(failures), failures, failuresKept)
	return err
}

var errStoppedSince = fault.New(fault.EditConflict, "It was changed after this was asked for, so it stays stopped.")

func (s *Service) changeOneOfMany(ctx context.Context, step bulkStep, row *ent.Link) (err error) {
	// A job that runs late, or again after a restore, must not undo a later stop.
	if row.UpdatedAt.After(step.AskedAt) &&
		(step.Action == BulkActivate && row.Deactivated || step.Action == BulkUndelete && row.DeletedAt != nil) {
		return errStoppedSince
	}
	switch step.Action {
	case BulkTag:
		_, err = s.retag(ctx, row.ID, step.Tags, nil)
	case BulkUntag:
		_, err = s.retag(ctx, row.ID, nil, step.Tags)
	case BulkArchive, BulkUnarchive:
		_, err = s.archive(ctx, row.ID, step.Action == BulkArchive)
	case BulkDeactivate:
		_, err = s.Deactivate(ctx, row.ID)
	case BulkActivate:
		_, err = s.Activate(ctx, row.ID)
	case BulkUndelete:
		_, err = s.Undelete(ctx, row.ID)
	case BulkMove:
		_, err = s.move(ctx, row.ID, step.Folder)
	case BulkReplace:
		err = s.replace(ctx, step, row)
	case bulkUnreplace:
		err = s.unreplace(ctx, step, row)
	case BulkDelete:
		if _, err = s.Delete(ctx, row.ID); errors.Is(err, ErrNotFound) {
			return nil
		}
	}
	return err
}
