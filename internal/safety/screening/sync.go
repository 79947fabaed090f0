package screening

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/edge/destination"
	"waypost/internal/platform/store"
	"waypost/internal/safety/feeds"
)

const (
	copyChunk = 10_000
	// failedSyncRest is the longest wait after a failure. Feeds limit downloads, failed or not.
	failedSyncRest = time.Hour
)

// SyncLists downloads each list that is due, and drops those that have been turned off.
func (s *Screener) SyncLists(ctx context.Context) error {
	_, err := s.Store.Exec(ctx, `
		WITH gone AS (DELETE FROM list_syncs WHERE list <> ALL($1) RETURNING list)
		DELETE FROM list_entries WHERE EXISTS (SELECT FROM gone) AND list IN (SELECT list FROM gone)`, s.activeLists())
	for _, list := range s.Lists {
		err = errors.Join(err, s.syncIfDue(ctx, list))
	}
	return err
}

func (s *Screener) syncIfDue(ctx context.Context, list feeds.List) error {
	now := s.Now()
	due, err := s.Store.Exec(ctx, `
		INSERT INTO list_syncs AS s (list, tried_at) VALUES ($1, $2) ON CONFLICT (list) DO UPDATE SET tried_at = $2
		WHERE s.tried_at <= $3 OR (s.tried_at <= $4 AND (s.synced_at IS NULL OR s.synced_at < s.tried_at))`,
		list.Name(), now, now.Add(-list.Every()), now.Add(-failedSyncRest))
	if err != nil || due.RowsAffected() == 0 {
		return err
	}
	err = s.update(ctx, revision{list: list.Name()}, func(add func(pattern, string) error) error {
		usable := false
		err := list.Download(ctx, func(raw string, threat feeds.Threat) error {
			entry, err := destination.Parse(raw)
			if err != nil {
				return nil //nolint:nilerr // No link can have such a destination.
			}
			usable = true
			return add(pagePattern(entry), string(threat))
		})
		if err == nil && !usable {
			return errors.New("the download holds no URL")
		}
		return err
	})
	if err != nil {
		_, noted := s.Store.Exec(context.WithoutCancel(ctx), `UPDATE list_syncs SET problem = $2 WHERE list = $1`,
			list.Name(), printable(err.Error()))
		return errors.Join(fmt.Errorf("%s keeps its last list: %w", list.Name(), err), noted)
	}
	return nil
}

// revision is a new state of a list.
type revision struct {
	list   string
	digest []byte
	// A partial one keeps all entries but the removed. Any other keeps only those that it adds.
	partial bool
	removed []uuid.UUID
}

// update makes all of a revision, or none of it. New entries are queued for the sweep.
func (s *Screener) update(
	ctx context.Context, r revision, read func(add func(p pattern, reason string) error) error,
) error {
	list := r.list
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := stage(ctx, tx, list, read); err != nil {
			return err
		}
		tx.Queue(ctx, `
			SELECT pg_advisory_xact_lock(hashtextextended('list ' || $1, 0)),
				set_config('work_mem', '64MB', true)`, list)
		if r.partial {
			tx.Queue(ctx, `DELETE FROM list_entries WHERE id = ANY($1)`, r.removed)
		} else {
			tx.Queue(ctx, `
				DELETE FROM list_entries e WHERE list = $1 AND NOT EXISTS (SELECT FROM staged WHERE id = e.id)`, list)
		}
		s.sweepIfAdded(ctx, tx, tx.Queue(ctx, `
			WITH added AS (
				INSERT INTO list_entries (id, created_at, list, entry, key, params, reason)
				SELECT DISTINCT ON (id) id, $2, $1, entry, key, params, reason FROM staged s
				WHERE NOT EXISTS (SELECT FROM list_entries WHERE id = s.id)
				RETURNING id
			) INSERT INTO unswept_entries (entry_id) SELECT id FROM added`, list, s.Now()))
		tx.Queue(ctx, `
			INSERT INTO list_syncs (list, entries, digest, tried_at, synced_at) SELECT $1, count(*), $2, $3, $3
			FROM list_entries WHERE list = $1
			ON CONFLICT (list) DO UPDATE SET entries = excluded.entries, digest = $2, synced_at = $3,
				problem = NULL`, list, r.digest, s.Now())
		return nil
	})
}

func stage(ctx context.Context, tx *store.Tx, list string, read func(add func(pattern, string) error) error) error {
	if _, err := tx.Exec(ctx,
		`CREATE TEMPORARY TABLE staged (id uuid, entry text, key bytea, params bytea[], reason text)
			ON COMMIT DROP`); err != nil {
		return err
	}
	var rows [][]any
	flush := func() error {
		err := tx.CopyFrom(ctx, "staged", []string{"id", "entry", "key", "params", "reason"},
			pgx.CopyFromRows(rows))
		rows = rows[:0]
		return err
	}
	err := read(func(p pattern, reason string) error {
		rows = append(rows, []any{[16]byte(KeyOf(list, p.text)), p.text, []byte(p.key()), asBytes(p.params), reason})
		if len(rows) == copyChunk {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := flush(); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `ANALYZE staged`)
	return err
}
