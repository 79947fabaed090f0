package journal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/klauspost/compress/zstd"

	"waypost/internal/core/vault"
	"waypost/internal/platform/store"
	"waypost/migrations"
)

// entry is the rows that changed, as they stood at one instant.
type entry struct {
	Schema          int64            `json:"schema"`
	Epoch           int              `json:"epoch"`
	At              time.Time        `json:"at"`
	ClicksAnnounced bool             `json:"clicksAnnounced,omitempty"`
	Sections        map[string][]row `json:"sections"`
}

type row struct {
	Key uuid.UUID `json:"key"`
	// Image is absent for a row that has been deleted.
	Image json.RawMessage `json:"image,omitempty"`
}

// takeQueued empties the queue, but for a long backlog of links, and returns the keys by table.
// A restored copy also notes which rows it changed by itself.
func takeQueued(
	ctx context.Context, tx *store.Tx, isCopy bool,
) (keys map[string][]uuid.UUID, oldest time.Time, err error) {
	rows, _ := tx.Query(ctx, `
		WITH bulk AS (
			SELECT id, sum(cardinality(keys)) OVER (ORDER BY id) - cardinality(keys) AS earlier
			FROM journal_queue WHERE table_name IN `+bulkTables+` ORDER BY id LIMIT $1
		), taken AS (
			DELETE FROM journal_queue
			WHERE table_name NOT IN `+bulkTables+` OR id <= (SELECT max(id) FROM bulk WHERE earlier < $1)
			RETURNING table_name, keys, changed_at, replayed
		), own AS (
			INSERT INTO journal_own_changes
			SELECT table_name, key, max(changed_at) FROM taken, unnest(keys) key WHERE $2 AND NOT replayed GROUP BY 1, 2
			ON CONFLICT (table_name, key) DO UPDATE SET changed_at = excluded.changed_at
		)
		SELECT table_name, array_agg(DISTINCT key), min(min(changed_at)) OVER () FROM taken, unnest(keys) key
		GROUP BY 1`,
		bulkKeys, isCopy)
	keys = map[string][]uuid.UUID{}
	var name string
	var some []uuid.UUID
	_, err = pgx.ForEachRow(rows, []any{&name, &some, &oldest}, func() error {
		keys[name], some = some, nil
		return nil
	})
	return keys, oldest, err
}

// readEntry reads the queued rows. The transaction's one snapshot makes them agree with each other.
func readEntry(ctx context.Context, tx *store.Tx, keys map[string][]uuid.UUID) (e entry, err error) {
	e = entry{Schema: migrations.Latest(), ClicksAnnounced: keys[clicksAnnounced] != nil, Sections: map[string][]row{}}
	if err := tx.QueryRow(ctx, `SELECT epoch, clock_timestamp() FROM installation`).Scan(&e.Epoch, &e.At); err != nil {
		return e, err
	}
	for _, t := range tables {
		if keys[t.queue()] == nil {
			continue
		}
		join := "JOIN"
		if t.deletedBy != "" {
			join = "LEFT JOIN"
		}
		query := fmt.Sprintf(`SELECT k, to_json(t) FROM unnest($1::uuid[]) k %s %s t ON %s ORDER BY k`,
			join, t.name, cmp.Or(t.join, "t.id = k"))
		rows, _ := tx.Query(ctx, query, keys[t.queue()])
		found, err := pgx.CollectRows(rows, func(from pgx.CollectableRow) (r row, err error) {
			return r, from.Scan(&r.Key, (*[]byte)(&r.Image))
		})
		if err != nil {
			return e, fmt.Errorf("read %s: %w", t.name, err)
		}
		if len(found) > 0 {
			e.Sections[t.section()] = found
		}
	}
	return e, nil
}

func (e *entry) seal(keys vault.Keys) ([]byte, error) {
	var sealed bytes.Buffer
	encrypted, err := keys.Encrypt(&sealed)
	if err != nil {
		return nil, err
	}
	compressed, err := zstd.NewWriter(encrypted,
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(128<<10))
	if err != nil {
		return nil, err
	}
	err = errors.Join(json.NewEncoder(compressed).Encode(e), compressed.Close(), encrypted.Close())
	return sealed.Bytes(), err
}

// errNewerRelease stops a restore. Any other entry that cannot be read only leaves it in doubt.
var errNewerRelease = errors.New("a newer release of Waypost wrote the journal: restore with that release")

func openEntry(sealed []byte, keys vault.Keys) (e entry, err error) {
	compressed, err := keys.Decrypt(bytes.NewReader(sealed))
	if err != nil {
		return e, err
	}
	plain, err := zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return e, err
	}
	defer plain.Close()
	if err := json.NewDecoder(plain).Decode(&e); err != nil {
		return e, err
	}
	if e.Schema > migrations.Latest() {
		return e, errNewerRelease
	}
	return e, nil
}
