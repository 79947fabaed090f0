// Package paging owns how every list is cut into pages: the size limit and the opaque cursor.
package paging

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"time"

	"entgo.io/ent/dialect"
	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/internal/core/fault"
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

// Window is a checked request, over rows that are ordered by a key and then by ID.
type Window struct {
	size        int
	oldestFirst bool
	resumes     bool
	key         int64
	id          uuid.UUID
}

// lastMicrosecond is the end of the year 9999.
const lastMicrosecond = 253402300800_000_000

// Cursor names a row's place, and keeps its meaning when the row is deleted.
func Cursor(createdAt time.Time, id uuid.UUID) string { return RankCursor(createdAt.UnixMicro(), id) }

// RankCursor is Cursor for a list that is ordered by a count.
func RankCursor(rank int64, id uuid.UUID) string {
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint64(id[:], uint64(rank)))
}

// Window checks the request.
func (r Request) Window(oldestFirst bool) (w Window, err error) {
	w.oldestFirst, w.resumes = oldestFirst, r.After != nil
	if w.size, err = Size(r.First); err != nil || !w.resumes {
		return w, err
	}
	raw, err := base64.RawURLEncoding.DecodeString(*r.After)
	if err != nil || len(raw) != 24 || binary.BigEndian.Uint64(raw[16:]) >= lastMicrosecond {
		return w, fault.At("after", fault.InvalidInput, "The cursor is not one that this list gave.")
	}
	w.id, w.key = uuid.UUID(raw[:16]), int64(binary.BigEndian.Uint64(raw[16:]))
	return w, nil
}

// Apply is a query modifier that orders by created_at. It asks for one row too many, which shows whether more follow.
func (w Window) Apply(s *sql.Selector) { w.applyBy("created_at", s) }

func (w Window) applyBy(column string, s *sql.Selector) {
	direction, beyond := " DESC", sql.CompositeLT
	if w.oldestFirst {
		direction, beyond = " ASC", sql.CompositeGT
	}
	if w.resumes {
		s.Where(beyond([]string{s.C(column), s.C("id")}, time.UnixMicro(w.key), w.id))
	}
	s.OrderExpr(sql.Expr(s.C(column)+direction), sql.Expr(s.C("id")+direction)).Limit(w.size + 1)
}

// ApplyRank is Apply for a list with the highest of a count first. It is given the two columns.
func (w Window) ApplyRank(s *sql.Selector, rank, id string) {
	if w.resumes { // Not as a row, which Postgres would not simplify where the rank is a constant.
		s.Where(sql.And(sql.LTE(rank, w.key), sql.Or(sql.LT(rank, w.key), sql.LT(id, w.id))))
	}
	s.OrderExpr(sql.Expr(rank+" DESC"), sql.Expr(id+" DESC")).Limit(w.size + 1)
}

// Admits is ApplyRank's condition, for a list that is ranked in memory.
func (w Window) Admits(rank int64, id uuid.UUID) bool {
	return !w.resumes || rank < w.key || rank == w.key && bytes.Compare(id[:], w.id[:]) < 0
}

// Size is how many rows a page holds.
func (w Window) Size() int { return w.size }

// Cut turns the rows of a query that the window modified into a page.
func Cut[T any](w Window, rows []T) Page[T] {
	return Page[T]{Items: rows[:min(w.size, len(rows))], HasMore: len(rows) > w.size}
}

// Query is Apply for a table that ent does not know.
func (w Window) Query(table string, columns []string, conditions ...*sql.Predicate) (query string, args []any) {
	return w.QueryBy("created_at", table, columns, conditions...)
}

// QueryBy is Query for rows that are ordered by another time.
func (w Window) QueryBy(at, table string, columns []string, conditions ...*sql.Predicate) (query string, args []any) {
	rows := sql.Dialect(dialect.Postgres).Select().From(sql.Table(table))
	for _, column := range columns {
		rows.AppendSelectExpr(sql.Raw(column))
	}
	for _, condition := range conditions {
		rows.Where(condition)
	}
	w.applyBy(at, rows)
	return rows.Query()
}
