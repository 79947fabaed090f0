package imports

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// kept is how long an import and its failed rows stay, finished or not.
const kept = 30 * 24 * time.Hour

// Purge drops the files and good rows of the imports that have ended, and all of those that are old.
func (s *Service) Purge(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	if err := s.remove(ctx, `touched_at < $1`, s.Now().Add(-kept)); err != nil {
		return err
	}
	ended, err := store.Rows[struct{ ID uuid.UUID }](ctx, s.Store, `
		SELECT id FROM imports WHERE NOT cleared AND state <> ALL($1)`, unfinished)
	for _, one := range ended {
		if err == nil {
			err = s.dropRows(ctx, one.ID, false)
		}
		if err == nil {
			_, err = s.Store.Exec(ctx, `
				WITH file AS (DELETE FROM import_files WHERE import_id = $1) UPDATE imports SET cleared = true
				WHERE id = $1`, one.ID)
		}
	}
	return err
}

// Erase forgets a deleted tenant's imports.
func (s *Service) Erase(ctx context.Context, tenant uuid.UUID) error {
	ctx = access.InTenant(ctx, tenant)
	return s.remove(ctx, `tenant_id = $1`, tenant)
}

func (s *Service) remove(ctx context.Context, condition string, arg any) error {
	gone, err := store.Rows[struct{ ID uuid.UUID }](ctx, s.Store, `
		UPDATE imports SET state = 'CANCELLED', worker = NULL, account = NULL WHERE `+condition+` RETURNING id`, arg)
	for _, one := range gone {
		if err == nil {
			err = s.dropRows(ctx, one.ID, true)
		}
		if err == nil {
			_, err = s.Store.Exec(ctx, `DELETE FROM imports WHERE id = $1`, one.ID)
		}
	}
	return err
}

// dropRows works in steps, so that no transaction is long.
func (s *Service) dropRows(ctx context.Context, id uuid.UUID, failedToo bool) error {
	const step = 50_000
	var last int
	err := s.Store.QueryRow(ctx, `
		SELECT coalesce(max(number), -1) FROM import_rows WHERE import_id = $1`, id).Scan(&last)
	for from := 0; from <= last && err == nil; from += step {
		_, err = s.Store.Exec(ctx, `
			DELETE FROM import_rows WHERE import_id = $1 AND number >= $2 AND number < $3 AND (reason IS NULL OR $4)`,
			id, from, from+step, failedToo)
	}
	return err
}
