package links

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Outcome is one item of bulk work.
type Outcome struct {
	Result
	// Made is true of a link that the call has created, and not found or edited.
	Made bool
	Err  error
}

func errTooMany(field string, most, given int) error {
	return fault.At(field, fault.InvalidInput, "At most %d links can be done at once, not %d.", most, given)
}

// each works in order, so that of two items that clash the earlier wins, and a wallet runs out at the end.
func each[T any](
	ctx context.Context, field string, items []T, most int, work func(T) (Result, error),
) ([]Outcome, error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return nil, err
	}
	if len(items) > most {
		return nil, errTooMany(field, most, len(items))
	}
	outcomes := make([]Outcome, len(items))
	for i, item := range items {
		result, err := work(item)
		outcomes[i] = Outcome{Result: result, Err: err}
	}
	return outcomes, nil
}

// DeactivateEach deactivates links.
func (s *Service) DeactivateEach(ctx context.Context, ids []uuid.UUID) ([]Outcome, error) {
	return each(ctx, "ids", ids, paging.MaxSize, func(id uuid.UUID) (Result, error) { return s.Deactivate(ctx, id) })
}

// DeleteEach deletes links.
func (s *Service) DeleteEach(ctx context.Context, ids []uuid.UUID) ([]Outcome, error) {
	return each(ctx, "ids", ids, paging.MaxSize, func(id uuid.UUID) (Result, error) { return s.Delete(ctx, id) })
}

// ArchiveEach archives links, or undoes that. No visitor sees it, so a blocked link can be tidied away too.
func (s *Service) ArchiveEach(ctx context.Context, ids []uuid.UUID, archived bool) ([]Outcome, error) {
	return each(ctx, "ids", ids, paging.MaxSize, func(id uuid.UUID) (Result, error) {
		return s.archive(ctx, id, archived)
	})
}

func (s *Service) archive(ctx context.Context, id uuid.UUID, archived bool) (Result, error) {
	return s.changeOwn(ctx, id, audit.LinkUpdate, func(_ *store.Tx, row *ent.Link) error {
		row.Archived = archived
		return nil
	})
}

// TagEach adds and removes tags.
func (s *Service) TagEach(ctx context.Context, ids []uuid.UUID, add, remove []string) ([]Outcome, error) {
	_, refusal := access.Require(ctx, access.LinksWrite)
	add, addErr := CheckTags("add", add)
	remove, removeErr := CheckTags("remove", remove)
	if err := cmp.Or(refusal, addErr, removeErr); err != nil {
		return nil, err
	}
	return each(ctx, "ids", ids, paging.MaxSize, func(id uuid.UUID) (Result, error) {
		return s.retag(ctx, id, add, remove)
	})
}

func (s *Service) retag(ctx context.Context, id uuid.UUID, add, remove []string) (Result, error) {
	return s.changeOwn(ctx, id, audit.LinkUpdate, func(_ *store.Tx, row *ent.Link) (err error) {
		row.Tags, err = CheckTags("add", slices.DeleteFunc(slices.Concat(row.Tags, add), func(tag string) bool {
			return slices.Contains(remove, tag)
		}))
		return err
	})
}

// Tag is a tag in use.
type Tag struct {
	Name  string
	Links int
}

// Tags returns the caller's tags, in alphabetical order.
func (s *Service) Tags(ctx context.Context) ([]Tag, error) {
	caller, err := access.Require(ctx, access.LinksRead)
	if err != nil {
		return nil, err
	}
	return store.Rows[Tag](ctx, s.Store, `
		SELECT tag, count(*) FROM links, jsonb_array_elements_text(tags) tag
		WHERE tenant_id = $1 AND tags IS NOT NULL AND deleted_at IS NULL GROUP BY tag ORDER BY tag LIMIT 1000`,
		caller.TenantID)
}
