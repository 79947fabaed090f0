// Package pgclicks is the clicks.Store that needs nothing but Postgres: a partition of raw clicks for each day, and
// rollups that the flush writes.
package pgclicks

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"waypost/internal/clicks"
	"waypost/internal/platform/store"
)

const day = 24 * time.Hour

// Store is safe for concurrent use, also by several processes.
type Store struct {
	// RankAllUpTo is the most clicks for which every link is ranked, with no search for those that could lead.
	RankAllUpTo int64

	db        *store.Store
	counter   *clicks.Counter
	retention clicks.Retention
	now       func() time.Time
}

// New returns a store.
func New(db *store.Store, counter *clicks.Counter, retention clicks.Retention, now func() time.Time) *Store {
	return &Store{db: db, counter: counter, retention: retention, now: now, RankAllUpTo: 100_000}
}

var rowColumns = []string{
	"batch_id", "at", "visitor", "tenant_id", "link_id", "class", "variant", "scanned",
	"country", "region", "city", "referrer", "language", "user_agent", "device", "browser", "os", "utm", "tiebreak",
}

// Add implements clicks.Writer.
func (s *Store) Add(ctx context.Context, tx *store.Tx, rows []clicks.Row) error {
	// Rows that are read together are stored together.
	slices.SortFunc(rows, func(a, b clicks.Row) int {
		return cmp.Or(bytes.Compare(a.Tenant[:], b.Tenant[:]), bytes.Compare(a.Link[:], b.Link[:]))
	})
	days, earliest, counts := map[time.Time]bool{}, rows[0].At, map[uuid.UUID]clicks.Counts{}
	for i := range rows {
		r := &rows[i]
		if r.At.Before(earliest) {
			earliest = r.At
		}
		days[r.At.UTC().Truncate(day)], counts[r.Link] = true, counts[r.Link].Plus(r.Counts())
	}
	tx.Queue(ctx, `SELECT ensure_click_partition(day) FROM unnest($1::date[]) day`, slices.Collect(maps.Keys(days)))
	var batch int64
	var token uuid.UUID
	err := tx.QueryRow(ctx, `INSERT INTO uncounted_batches (size, earliest) VALUES ($1, $2) RETURNING id, token`,
		len(rows), earliest).Scan(&batch, &token)
	if err != nil {
		return err
	}
	tx.AfterCommit(func() { s.counter.Stored(ctx, map[uuid.UUID]map[uuid.UUID]clicks.Counts{token: counts}) })
	return tx.CopyFrom(ctx, "clicks", rowColumns, pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) {
		r := &rows[i]
		// As plain arrays, the IDs are not turned into text and back.
		return []any{
			batch, r.At, int64(r.Visitor), [16]byte(r.Tenant), [16]byte(r.Link), int16(r.Class), int16(r.Variant),
			r.Scanned, orNull(r.Country), orNull(r.Region), orNull(r.City), orNull(r.Referrer), orNull(r.Language),
			r.UserAgent, orNull(r.Device), orNull(r.Browser), orNull(r.OS), orNull(r.UTM), int32(r.Tiebreak),
		}, nil
	}))
}

func orNull(text string) pgtype.Text { return pgtype.Text{String: text, Valid: text != ""} }

// Flush implements clicks.Writer. The rollups commit with the totals.
func (s *Store) Flush(ctx context.Context) error {
	return s.counter.FlushTotals(ctx,
		func(ctx context.Context, tx *store.Tx, batches []int64, earliest pgtype.Timestamptz) error {
			return rollUp(ctx, tx, `batch_id = ANY($1) AND at >= $2`, batches, earliest)
		})
}
