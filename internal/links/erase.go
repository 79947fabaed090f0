package links

import (
	"context"

	"github.com/google/uuid"

	"waypost/ent/link"
	"waypost/ent/predicate"
	"waypost/internal/core/access"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

const erasureChunk = 1000

// Erase turns all of a deleted tenant's links into bare tombstones. Its own record already stops them.
func (s *Service) Erase(ctx context.Context, tenant uuid.UUID) error {
	ctx = access.InTenant(ctx, tenant)
	if _, err := s.Store.Ent.IdempotencyKey.Delete().Exec(ctx); err != nil {
		return err
	}
	if _, err := s.Store.Exec(ctx, `DELETE FROM bulk_changes`); err != nil {
		return err
	}
	for _, unerased := range []predicate.Link{
		link.DeletedAtIsNil(), link.And(link.DeletedAtNotNil(), link.URLNEQ("")),
	} {
		for more := true; more; {
			err := s.Store.InTx(ctx, func(tx *store.Tx) error {
				ids, err := tx.Ent.Link.Query().Where(unerased).Limit(erasureChunk).IDs(ctx)
				if more = len(ids) > 0; !more {
					return err
				}
				err = tx.Ent.Link.Update().Where(link.IDIn(ids...)).SetURL("").SetURLDigest(0).ClearTitle().
					ClearNotes().ClearTags().ClearRouting().ClearExternalID().ClearMetadata().ClearFolderID().
					SetDeletedAt(s.now()).AddVersion(1).Exec(ctx)
				if err != nil {
					return err
				}
				if err := screening.Untrack(ctx, tx, ids...); err != nil {
					return err
				}
				if err := tx.Write(ctx, `DELETE FROM link_versions WHERE link_id = ANY($1)`, ids); err != nil {
					return err
				}
				return tx.Enqueue(ctx, publisher.Change{Subject: publisher.Link, ID: ids[0], More: ids[1:]})
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
