package links

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// keptVersions bounds a link's history.
const keptVersions = 100

// Version is a link as it was from one edit to the next.
type Version struct {
	Revision int
	At       time.Time
	Author   *string
	URL      string
	Changes  audit.Changes
}

// keepVersion stores what an edit replaces. The link must be locked.
func keepVersion(ctx context.Context, tx *store.Tx, before, after *ent.Link) error {
	if codes.IsProbe(before.Code) || before.Revision == after.Revision {
		return nil
	}
	return tx.Write(ctx, `
		WITH old AS (DELETE FROM link_versions WHERE link_id = $1 AND number <= $2::integer - $6)
		INSERT INTO link_versions (link_id, number, replaced_at, replaced_by, fields) VALUES ($1, $2, $3, $4, $5)`,
		before.ID, before.Revision, after.UpdatedAt, access.Actor(ctx), snapshotOf(before), keptVersions+1)
}

// History returns the versions of a link that the caller has read, newest first.
func (s *Service) History(ctx context.Context, row *ent.Link) ([]Version, error) {
	type replaced struct {
		Revision int
		At       time.Time
		By       *string
		Fields   *snapshot
	}
	// The creation comes first, as the edit that replaced nothing.
	edits, err := store.Rows[replaced](ctx, s.Store, `
		SELECT number, replaced_at, `+access.NameSQL("replaced_by")+`, fields FROM (
			SELECT number, replaced_at, replaced_by, fields FROM link_versions WHERE link_id = $1 AND number < $2
			UNION ALL SELECT 0, created_at, created_by, NULL FROM links WHERE id = $1
		) edits ORDER BY number`, row.ID, row.Revision)
	var versions []Version
	for i, edit := range edits {
		made := snapshotOf(row)
		if i+1 < len(edits) {
			if made = *edits[i+1].Fields; edits[i+1].Revision != edit.Revision+1 {
				continue // What it made is no longer kept.
			}
		}
		version := Version{Revision: edit.Revision + 1, At: edit.At, Author: edit.By, URL: made.URL}
		if edit.Fields != nil {
			version.Changes = changesBetween(*edit.Fields, made)
		}
		versions = append(versions, version)
	}
	slices.Reverse(versions)
	return versions, err
}

// snapshotAt returns an earlier version, or nil if there is none.
func snapshotAt(ctx context.Context, db store.DB, link uuid.UUID, revision int) (found *snapshot, err error) {
	stored, err := store.Column[[]byte](ctx, db, `
		SELECT fields FROM link_versions WHERE link_id = $1 AND number = $2::bigint`, link, revision)
	if err != nil || len(stored) == 0 {
		return found, err
	}
	return found, json.Unmarshal(stored[0], &found)
}

// refuseOverwrite lets two edits that began from one revision both stand, unless they disagree about a field.
func refuseOverwrite(ctx context.Context, tx *store.Tx, began int, current, after *ent.Link) error {
	if began == current.Revision {
		return nil
	}
	base, err := snapshotAt(ctx, tx, current.ID, began)
	if err != nil {
		return err
	} else if base == nil {
		return fault.At("expectedRevision", fault.EditConflict, "This link has changed since you opened it.")
	}
	theirs := changesBetween(*base, snapshotOf(current))
	for _, mine := range changesBetween(snapshotOf(current), snapshotOf(after)) {
		if slices.ContainsFunc(theirs, func(c audit.Change) bool { return c.Field == mine.Field }) {
			return fault.At("expectedRevision", fault.EditConflict,
				"Someone else has changed this link's %s since you opened it.", mine.Field)
		}
	}
	return nil
}

// Restore is an edit back to an earlier version.
func (s *Service) Restore(ctx context.Context, id uuid.UUID, revision int) (Result, error) {
	current, err := s.toChange(ctx, id)
	if err != nil {
		return Result{}, err
	}
	earlier, err := s.restorable(ctx, current, revision)
	if err != nil {
		return Result{}, err
	}
	earlier.Private, earlier.Archived = false, false
	restored := settingNames(func(one setting) bool {
		return !slices.Contains([]string{"private", "archived", "password"}, one.name)
	})
	return s.edit(ctx, current, audit.LinkRestore, UpdateInput{Settings: earlier.Settings, Sent: restored})
}

// PreviewRestore returns what Restore would change in a link that the caller has read.
func (s *Service) PreviewRestore(ctx context.Context, current *ent.Link, revision int) (audit.Changes, error) {
	earlier, err := s.restorable(ctx, current, revision)
	if err != nil {
		return nil, err
	}
	return changesBetween(snapshotOf(current), *earlier), nil
}

// restorable returns a link's settings as they would be after a restore.
func (s *Service) restorable(ctx context.Context, current *ent.Link, revision int) (earlier *snapshot, err error) {
	now := snapshotOf(current)
	if revision == current.Revision {
		return &now, nil
	}
	if earlier, err = snapshotAt(ctx, s.Store, current.ID, revision); err != nil {
		return nil, err
	} else if earlier == nil {
		return nil, fault.At("revision", fault.NotFound, "This link has no such version.")
	}
	// Undoing an edit must not uncover the link, and no version holds its password.
	earlier.Private, earlier.Archived, earlier.Password = now.Private, now.Archived, now.Password
	earlier.ExternalID = now.ExternalID
	return earlier, nil
}
