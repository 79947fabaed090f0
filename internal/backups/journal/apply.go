package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// Hook does what the services would have done beside writing these rows. ErrConflict leaves a row out.
type Hook func(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error

// ErrConflict means that a row cannot stand beside what the database holds.
var ErrConflict = errors.New("it conflicts with the database")

// change is some rows of one table, to be written together.
type change struct {
	table
	rows []row
}

// apply writes one entry back, in one transaction.
func (j *Journal) apply(ctx context.Context, e *entry, r *Replay) error {
	ctx = access.AcrossTenants(ctx)
	err := j.Store.InTx(ctx, func(tx *store.Tx) error {
		var lastQueued int64
		if err := tx.QueryRow(ctx, `SELECT coalesce(max(id), 0) FROM journal_queue`).
			Scan(&lastQueued); err != nil {
			return err
		}
		var changes []change
		for _, t := range tables {
			rows, err := r.withoutSuperseded(ctx, tx, t, e)
			if err != nil {
				return err
			}
			if len(rows) > 0 {
				changes = append(changes, change{t, rows})
			}
		}
		if err := r.writeAll(ctx, tx, changes); err != nil {
			return err
		}
		return tx.Write(ctx, `
			UPDATE journal_queue SET replayed = true WHERE id > $1 AND changed_at = now()`, lastQueued)
	})
	r.Entries, r.Links, r.Epoch, r.Until = r.Entries+1, r.Links+len(e.Sections["links"]), max(r.Epoch, e.Epoch), e.At
	if e.ClicksAnnounced {
		r.ClicksAnnounced = e.At
	}
	return err
}

// withoutSuperseded drops the rows that this database changed after the entry was written. A deletion always stands.
func (r *Replay) withoutSuperseded(ctx context.Context, tx *store.Tx, t table, e *entry) ([]row, error) {
	rows := slices.Clone(e.Sections[t.section()])
	if len(rows) == 0 || t.appendOnly {
		return rows, nil
	}
	later, err := store.Column[uuid.UUID](ctx, tx, `
		SELECT key FROM journal_own_changes WHERE table_name = $1 AND key = ANY($2) AND changed_at > $3
		UNION SELECT unnest(keys) FROM journal_queue
		WHERE NOT replayed AND table_name = $1 AND keys && $2 AND changed_at > $3`,
		t.queue(), keysOf(rows), e.At)
	return slices.DeleteFunc(rows, func(one row) bool {
		superseded := one.Image != nil && slices.Contains(later, one.Key)
		if superseded && t.follows == "" {
			r.conflict(t, one.Key, "it was changed again in this database")
		}
		return superseded
	}), err
}

// writeAll takes a change that is refused apart, and tries its rows again for as long as that helps:
// one row may be in another's way, as when two domains swap being the default.
func (r *Replay) writeAll(ctx context.Context, tx *store.Tx, changes []change) error {
	for lastTry := false; len(changes) > 0; {
		var refused []change
		progress := false
		for _, c := range changes {
			err := tx.Try(ctx, func() error { return r.write(ctx, tx, c) })
			parts := c.byKey()
			switch {
			case err == nil:
				progress = true
			case !isConflict(err):
				return fmt.Errorf("%s: %w", c.name, err)
			case lastTry && len(parts) == 1:
				r.conflict(c.table, c.rows[0].Key, inWords(err))
			default:
				refused, progress = append(refused, parts...), progress || len(parts) > 1
			}
		}
		changes, lastTry = refused, !progress
	}
	return nil
}

func (r *Replay) conflict(t table, key uuid.UUID, why string) {
	if text := fmt.Sprintf("%s %s: %s", t.name, key, why); !slices.Contains(r.Conflicts, text) {
		r.Conflicts = append(r.Conflicts, text)
	}
}

func inWords(conflict error) string {
	if refused, ok := errors.AsType[*pgconn.PgError](conflict); ok {
		return cmp.Or(refused.Detail, refused.Message)
	}
	return conflict.Error()
}

func isConflict(err error) bool {
	refused, ok := errors.AsType[*pgconn.PgError](err)
	return errors.Is(err, ErrConflict) || (ok && strings.HasPrefix(refused.Code, "23"))
}

// byKey keeps together the rows that one key brought, such as the entries of a ledger transaction.
func (c change) byKey() (parts []change) {
	for start, i := 0, 1; i <= len(c.rows); i++ {
		if i == len(c.rows) || c.rows[i].Key != c.rows[start].Key {
			parts, start = append(parts, change{c.table, c.rows[start:i]}), i
		}
	}
	return parts
}

func (r *Replay) write(ctx context.Context, tx *store.Tx, c change) error {
	var images []json.RawMessage
	var written, deleted []uuid.UUID
	for _, one := range c.rows {
		if one.Image == nil {
			deleted = append(deleted, one.Key)
		} else {
			images, written = append(images, one.Image), append(written, one.Key)
		}
	}
	if len(deleted) > 0 {
		if err := tx.Write(ctx, fmt.Sprintf(`DELETE FROM %s WHERE %s = ANY($1)`, c.name, c.deletedBy),
			deleted); err != nil {
			return err
		}
	}
	if len(images) == 0 {
		return nil
	}
	if err := c.upsert(ctx, tx, images); err != nil {
		return err
	}
	if after := r.After[c.section()]; after != nil {
		return after(ctx, tx, written)
	}
	return nil
}

// upsert writes the columns that both the images and today's table have, so an older release's entries still fit.
func (t table) upsert(ctx context.Context, tx *store.Tx, images []json.RawMessage) error {
	columns, err := store.Column[string](ctx, tx, `
		SELECT attname::text FROM pg_attribute
		WHERE attrelid = $1::text::regclass AND attnum > 0 AND attgenerated = '' AND NOT attisdropped
			AND attname::text IN (SELECT json_object_keys($2::json))`, t.name, string(images[0]))
	if err != nil {
		return err
	}
	var names, assignments []string
	for _, column := range columns {
		if name := (pgx.Identifier{column}).Sanitize(); !slices.Contains(t.derived, column) {
			names, assignments = append(names, name), append(assignments, name+" = excluded."+name)
		}
	}
	action := "UPDATE SET " + strings.Join(assignments, ", ")
	if t.appendOnly {
		action = "NOTHING"
	}
	list, err := json.Marshal(images)
	if err != nil {
		return err
	}
	return tx.Write(ctx, fmt.Sprintf(`
		INSERT INTO %[1]s (%[2]s) SELECT %[2]s FROM json_populate_recordset(NULL::%[1]s, $1::json)
		ON CONFLICT (%[3]s) DO %[4]s`,
		t.name, strings.Join(names, ", "), cmp.Or(t.unique, "id"), action), string(list))
}

func keysOf(rows []row) []uuid.UUID {
	keys := make([]uuid.UUID, len(rows))
	for i, one := range rows {
		keys[i] = one.Key
	}
	return keys
}
