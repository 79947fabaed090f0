// Package folders owns a workspace's folders, and whom each is limited to. Postgres keeps a hidden folder's links from
// every statement: see access.Hiding.
package folders

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/identity/members"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const (
	maxFolders  = 500
	maxGrantees = 1000
)

// ErrNotFound answers for a folder that is unknown, hidden or another tenant's.
var ErrNotFound = fault.At("folderId", fault.NotFound, "There is no such folder.")

// Service keeps the folders.
type Service struct {
	Store *store.Store
	Audit *audit.Log
	Now   func() time.Time
}

// Folder holds links.
type Folder struct {
	ID      uuid.UUID
	Name    string
	Limited bool
	// Grantees are the users and keys that see a limited folder, beside those who manage folders and alone know them.
	Grantees []uuid.UUID
	// Keys are the grantees that are keys.
	Keys  []uuid.UUID
	Links int
}

// List returns those that the caller sees, by name.
func (s *Service) List(ctx context.Context) ([]Folder, error) {
	caller, err := access.Require(ctx, access.LinksRead)
	if err != nil {
		return nil, err
	}
	return store.Rows[Folder](ctx, s.Store, `
		SELECT id, name, grantees IS NOT NULL, CASE WHEN $1 THEN grantees END,
			ARRAY(SELECT id FROM api_keys WHERE id = ANY(grantees)),
			(SELECT count(*) FROM links WHERE folder_id = f.id AND deleted_at IS NULL)
		FROM folders f WHERE NOT removed ORDER BY lower(name)`, caller.Holds(access.SettingsWrite))
}

// Named returns the folder that a caller has named for a link, or nil for none. A sandbox has none, whatever is named.
func Named(ctx context.Context, db store.DB, id string) (folder *uuid.UUID, err error) {
	if caller, _ := access.Caller(ctx); id == "" || caller.InSandbox {
		return folder, nil
	}
	err = db.QueryRow(ctx, `SELECT id FROM folders WHERE id = $1 AND NOT removed`, ids.Folder.Parse(id)).Scan(&folder)
	if store.NoRows(err) {
		err = ErrNotFound
	}
	return folder, err
}

func (s *Service) change(ctx context.Context, work func(*store.Tx, access.Principal) (audit.Event, error)) error {
	caller, err := access.Require(ctx, access.SettingsWrite)
	if _, refusal := access.Require(ctx, access.LinksRead); cmp.Or(err, refusal) != nil {
		return cmp.Or(err, refusal)
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := members.Lock(ctx, tx, caller.TenantID); err != nil {
			return err
		}
		event, err := work(tx, caller)
		if store.NoRows(err) {
			return fault.At("id", fault.NotFound, "%s", ErrNotFound)
		} else if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, event)
	})
}

// Save makes a folder or, given an ID, replaces its name and its limit. That holds from each caller's next request.
func (s *Service) Save(ctx context.Context, id *uuid.UUID, f Folder) (saved Folder, err error) {
	err = s.change(ctx, func(tx *store.Tx, caller access.Principal) (event audit.Event, err error) {
		var before Folder
		if event.Action, f.ID = audit.FolderCreate, uuid.Must(uuid.NewV7()); id != nil {
			event.Action, f.ID = audit.FolderUpdate, *id
			err = tx.QueryRow(ctx, `SELECT name, grantees IS NOT NULL, grantees FROM folders WHERE id = $1
				AND NOT removed`, id).
				Scan(&before.Name, &before.Limited, &before.Grantees)
		}
		if err == nil {
			err = f.tidy(ctx, tx)
		}
		if err != nil {
			return event, err
		}
		event.Subject, event.Label = f.ID, f.Name
		event.Changes.Note("name", before.Name, f.Name)
		event.Changes.Note("limited to", before.inWords(), f.inWords())
		return event, tx.QueryRow(ctx, `
			INSERT INTO folders VALUES ($1, $2, $3, $4, false, $5) ON CONFLICT (id) DO UPDATE SET name = $3,
				grantees = $4
			RETURNING (SELECT count(*) FROM links WHERE folder_id = $1 AND deleted_at IS NULL),
				ARRAY(SELECT id FROM api_keys WHERE id = ANY(grantees))`,
			f.ID, caller.TenantID, f.Name, f.Grantees, s.Now()).Scan(&f.Links, &f.Keys)
	})
	return f, err
}

// tidy drops the grantees who are not the workspace's, such as a key that has been revoked since the form was opened.
func (f *Folder) tidy(ctx context.Context, tx *store.Tx) (err error) {
	if f.Name, err = fault.Name("name", f.Name); err != nil {
		return err
	} else if len(f.Grantees) > maxGrantees || len(f.Grantees) > 0 && !f.Limited {
		return fault.At("granteeIds", fault.InvalidInput,
			"Only a limited folder names people and keys, and at most %d.", maxGrantees)
	}
	var others int
	var taken bool
	err = tx.QueryRow(ctx, `
		SELECT count(*), coalesce(bool_or(lower(name) = lower($2)), false), CASE WHEN $3 THEN ARRAY(
			SELECT user_id FROM places WHERE user_id = ANY($4)
			UNION SELECT id FROM api_keys WHERE id = ANY($4) AND revoked_at IS NULL) END
		FROM folders WHERE id <> $1 AND NOT removed`, f.ID, f.Name, f.Limited, f.Grantees).Scan(&others, &taken,
		&f.Grantees)
	switch {
	case taken:
		return fault.At("name", fault.InvalidInput, "Another folder has this name.")
	case others >= maxFolders:
		return fault.New(fault.QuotaExceeded, "A workspace has at most %d folders.", maxFolders)
	}
	return err
}

// inWords counts the grantees, since the audit log holds no names.
func (f Folder) inWords() string {
	if !f.Limited {
		return ""
	}
	return fmt.Sprintf("admins and %d more", len(f.Grantees))
}

// Delete removes an empty folder, so that no link is shown by surprise to those from whom it was hidden.
func (s *Service) Delete(ctx context.Context, id uuid.UUID) error {
	return s.change(ctx, func(tx *store.Tx, _ access.Principal) (audit.Event, error) {
		event, used := audit.Event{Action: audit.FolderDelete, Subject: id}, false
		err := tx.QueryRow(ctx, `
			UPDATE folders SET removed = true WHERE id = $1 AND NOT removed
			RETURNING name, EXISTS (SELECT FROM links WHERE folder_id = $1 AND deleted_at IS NULL)`,
			id).Scan(&event.Label, &used)
		if used {
			err = fault.At("id", fault.InvalidInput, "This folder still has links. Move or delete them first.")
		}
		return event, err
	})
}

// Keep brings back a deleted folder that has a link again. It goes in the transaction that puts a link in one.
func Keep(ctx context.Context, tx *store.Tx, id *uuid.UUID) {
	if id != nil {
		tx.Queue(ctx, `UPDATE folders SET removed = false WHERE id = $1 AND removed`, id)
	}
}

// Erase deletes a deleted tenant's.
func (s *Service) Erase(ctx context.Context, tenant uuid.UUID) error {
	_, err := s.Store.Exec(access.InTenant(ctx, tenant), `DELETE FROM folders`)
	return err
}
