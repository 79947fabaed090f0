// Package paging owns how every list is cut into pages: the size limit and the opaque cursor.
package paging

import (
	"encoding/base64"
	"encoding/binary"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/internal/fault"
)

// The size of a page.
const (
	DefaultSize = 50
	MaxSize     = 250
)

// Request asks for the First rows After a cursor. Both are optional.
type Request struct {
	First *int
	After *string
}

// Page is some rows, and whether more follow.
type Page[T any] struct {
	Items   []T
	HasMore bool
}

// Size checks a page size.
func Size(first *int) (int, error) {
	if first == nil {
		return DefaultSize, nil
	}
	if *first < 0 || *first > MaxSize {
		return 0, fault.At("first", fault.InvalidInput, "A page holds between 0 and %d items, not %d.", MaxSize, *first)
	}
	return *first, nil
}

// Window is a checked request, over a table that is ordered by created_at and id.
type Window struct {
	size        int
	oldestFirst bool
	at          time.Time
	id          uuid.UUID
}

// Cursor names a row's place, and keeps its meaning when the row is deleted.
func Cursor(createdAt time.Time, id uuid.UUID) string {
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint64(id[:], uint64(createdAt.UnixMicro()))) //nolint:gosec // Read back as signed.
}

// Window checks the request.
func (r Request) Window(oldestFirst bool) (w Window, err error) {
	w.oldestFirst = oldestFirst
	if w.size, err = Size(r.First); err != nil || r.After == nil {
		return w, err
	}
	raw, err := base64.RawURLEncoding.DecodeString(*r.After)
	if err == nil && len(raw) == 24 {
		w.id, w.at = uuid.UUID(raw[:16]), time.UnixMicro(int64(binary.BigEndian.Uint64(raw[16:]))) //nolint:gosec // Written as signed.
	}
	if w.at.Year() < 1970 || w.at.Year() > 9999 {
		return w, fault.At("after", fault.InvalidInput, "The cursor is not one that this list gave.")
	}
	return w, nil
}

// Apply is a query modifier. It asks for one row too many, which shows whether more follow.
func (w Window) Apply(s *sql.Selector) {
	columns := []string{s.C("created_at"), s.C("id")}
	direction, beyond := sql.Desc, sql.CompositeLT
	if w.oldestFirst {
		direction, beyond = sql.Asc, sql.CompositeGT
	}
	if !w.at.IsZero() {
		s.Where(beyond(columns, w.at, w.id))
	}
	s.OrderBy(direction(columns[0]), direction(columns[1])).Limit(w.size + 1)
}

// Cut turns the rows of a query that the window modified into a page.
func Cut[T any](w Window, rows []T) Page[T] {
	return Page[T]{Items: rows[:min(w.size, len(rows))], HasMore: len(rows) > w.size}
}
