package links

import (
	"context"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Gone stands for the short URL of a link that its workspace no longer has.
const Gone = "(transferred)"

// Searchable names the view of the links that a context shows, in which Postgres can use the search and tag indexes.
func Searchable(ctx context.Context) string {
	if len(access.Hidden(ctx)) > 0 {
		return "shown_links"
	}
	return "tenant_links"
}

// AnyHidden reports whether a context keeps any link from its tenant's statements.
func (s *Service) AnyHidden(ctx context.Context) (hidden bool, err error) {
	if folders := access.Hidden(ctx); len(folders) > 0 {
		err = s.Store.QueryRow(access.Hiding(ctx, nil), `SELECT EXISTS (SELECT FROM links WHERE folder_id = ANY($1))`,
			folders).Scan(&hidden)
	}
	return hidden, err
}

// Shown returns the links whose clicks the caller may read, or nil for all.
func (s *Service) Shown(ctx context.Context) ([]uuid.UUID, error) {
	if hidden, err := s.AnyHidden(ctx); err != nil || !hidden {
		return nil, err
	}
	shown, err := store.Column[uuid.UUID](ctx, s.Store, `SELECT id FROM shown_links`)
	return append([]uuid.UUID{}, shown...), err
}

// move puts a link in a folder that the caller was seen to have, or in none.
func (s *Service) move(ctx context.Context, id uuid.UUID, folder *uuid.UUID) (Result, error) {
	return s.changeOwn(ctx, id, audit.LinkMove, func(_ *store.Tx, row *ent.Link) error {
		row.FolderID = folder
		return nil
	})
}
