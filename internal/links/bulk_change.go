package links

import (
	"cmp"
	"context"
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links/folders"
	"waypost/internal/platform/store"
)

const (
	maxBulkChange = 100_000
	// bulkAtOnce is the most links that the request changes itself.
	bulkAtOnce = 100
	bulkMemory = 7 * 24 * time.Hour
)

// BulkAction is what a bulk change does to each link. The values are stored.
type BulkAction string

// Each action, and its reverse.
const (
	BulkTag        BulkAction = "tag"
	BulkUntag      BulkAction = "untag"
	BulkArchive    BulkAction = "archive"
	BulkUnarchive  BulkAction = "unarchive"
	BulkDeactivate BulkAction = "deactivate"
	BulkActivate   BulkAction = "activate"
	BulkDelete     BulkAction = "delete"
	BulkUndelete   BulkAction = "undelete"
	BulkReplace    BulkAction = "replace"
	BulkMove       BulkAction = "move"
	bulkUnreplace  BulkAction = "unreplace"
)

// BulkRequest names its links by ID, or by a filter and the count that the caller was shown.
type BulkRequest struct {
	Action BulkAction
	Tags   []string
	// FolderID is for BulkMove, and is empty for no folder.
	FolderID      string
	IDs           []uuid.UUID
	Filter        *Filter
	ExpectedCount int
	// Except are links that pass the filter, and are left as they are.
	Except []uuid.UUID
	// Replacement is for BulkReplace, which leaves out the links that it would not change.
	Replacement    *Replacement
	undoes, folder *uuid.UUID
}

// BulkChange is one action on many links, and how far it has come.
type BulkChange struct {
	ID                  uuid.UUID
	Total, Done, Failed int
	// Failures are the first few.
	Failures []BulkFailure
}

// BulkFailure is a link that was left as it was.
type BulkFailure struct {
	ShortURL string `json:"shortUrl"`
	Message  string `json:"message"`
}

// Finished reports whether every link has been tried.
func (c BulkChange) Finished() bool { return c.Done+c.Failed >= c.Total }

// ChangeMany settles which links are meant, and changes them: at once if they are few, and else by a job.
func (s *Service) ChangeMany(ctx context.Context, in BulkRequest) (BulkChange, error) {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err != nil {
		return BulkChange{}, err
	}
	if in.Tags, err = CheckTags("tags", in.Tags); err != nil {
		return BulkChange{}, err
	} else if len(in.Tags) == 0 && (in.Action == BulkTag || in.Action == BulkUntag) {
		return BulkChange{}, fault.At("tags", fault.InvalidInput, "Name at least one tag.")
	}
	if in.folder, err = folders.Named(ctx, s.Store, in.FolderID); err != nil {
		return BulkChange{}, err
	}
	chosen, err := s.Chosen(ctx, in)
	if err == nil && in.Action == BulkReplace {
		if chosen, _, err = s.replaceable(ctx, chosen, in.Replacement); err == nil && len(chosen) == 0 {
			err = fault.At("replacement.from", fault.NotFound, "None of these links leads there.")
		}
	}
	if err != nil {
		return BulkChange{}, err
	}
	return s.beginBulk(ctx, caller, in, chosen)
}

func (s *Service) beginBulk(
	ctx context.Context, caller access.Principal, in BulkRequest, chosen []uuid.UUID,
) (BulkChange, error) {
	job := BulkJob{TenantID: caller.TenantID, ID: uuid.Must(uuid.NewV7()), standingBy: len(chosen) <= bulkAtOnce}
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, `
			INSERT INTO bulk_changes (id, tenant_id, user_id, key_id, action, tags, link_ids, total, created_at,
				replacement, undoes, folder_id)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
			job.ID, caller.TenantID, caller.UserID, caller.KeyID, in.Action, in.Tags, chosen, len(chosen), s.now(),
			in.Replacement, in.undoes, in.folder)
		return tx.Enqueue(ctx, job)
	})
	if err != nil {
		return BulkChange{}, err
	}
	if job.standingBy {
		_, _ = s.WorkBulk(ctx, job) // The work is accepted. The job does what this could not.
	}
	return s.BulkChange(ctx, job.ID)
}

// Chosen returns the links that a request names.
func (s *Service) Chosen(ctx context.Context, in BulkRequest) (chosen []uuid.UUID, err error) {
	switch count := cmp.Or(len(in.IDs), in.ExpectedCount); {
	case (in.Filter == nil) == (len(in.IDs) == 0):
		return nil, fault.At("ids", fault.InvalidInput, "Give either IDs or a filter.")
	case in.Filter != nil && count == 0:
		return nil, fault.At("expectedCount", fault.InvalidInput, "With a filter, give the totalCount that it gave.")
	case count < 1 || count > maxBulkChange:
		return nil, fault.At("expectedCount", fault.InvalidInput,
			"One change takes between 1 and %d links. Narrow the list.", maxBulkChange)
	case in.Filter == nil:
		chosen = slices.Compact(slices.SortedFunc(slices.Values(in.IDs), func(a, b uuid.UUID) int {
			return slices.Compare(a[:], b[:])
		}))
		var own int
		err = s.Store.QueryRow(ctx, `SELECT count(*) FROM links WHERE id = ANY($1)`, chosen).Scan(&own)
		if err == nil && own < len(chosen) {
			err = fault.At("ids", fault.NotFound, "%s", ErrNotFound.Message)
		}
		return chosen, err
	}
	err = s.filtered(ctx, *in.Filter, func(query *ent.LinkQuery) error {
		return query.Modify(func(links *sql.Selector) {
			links.Select(links.C(link.FieldID)).Limit(in.ExpectedCount + 1)
		}).Scan(ctx, &chosen)
	})
	switch {
	case err != nil:
		return nil, err
	case len(chosen) > in.ExpectedCount:
		return nil, fault.At("expectedCount", fault.InvalidInput,
			"More than %d links match now, so none was changed. Look at the list again.", in.ExpectedCount)
	}
	spared := map[uuid.UUID]bool{}
	for _, id := range in.Except {
		spared[id] = true
	}
	if chosen = slices.DeleteFunc(chosen, func(id uuid.UUID) bool { return spared[id] }); len(chosen) == 0 {
		return nil, fault.At("filter", fault.NotFound, "No link matches any more.")
	}
	return chosen, nil
}

// BulkChange returns one of the caller's, for a week.
func (s *Service) BulkChange(ctx context.Context, id uuid.UUID) (BulkChange, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return BulkChange{}, err
	}
	found, err := store.Rows[BulkChange](ctx, s.Store, `
		SELECT id, total, done, failed, failures FROM bulk_changes WHERE id = $1`, id)
	if err != nil {
		return BulkChange{}, err
	} else if len(found) == 0 {
		return BulkChange{}, fault.At("id", fault.NotFound, "There is no such change.")
	}
	return found[0], nil
}

// ForgetBulkChanges deletes the old ones.
func (s *Service) ForgetBulkChanges(ctx context.Context) error {
	_, err := s.Store.Exec(access.AcrossTenants(ctx), `
		DELETE FROM bulk_changes WHERE created_at < $1`, s.Now().Add(-bulkMemory))
	return err
}
