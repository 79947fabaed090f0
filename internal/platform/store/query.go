package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Rows runs a query whose columns are the fields of T, in order.
func Rows[T any](ctx context.Context, db DB, query string, args ...any) ([]T, error) {
	found, _ := db.Query(ctx, query, args...)
	return pgx.CollectRows(found, pgx.RowToStructByPos[T])
}

// Column runs a query of one column.
func Column[T any](ctx context.Context, db DB, query string, args ...any) ([]T, error) {
	found, _ := db.Query(ctx, query, args...)
	return pgx.AppendRows([]T(nil), found, pgx.RowTo[T])
}

// rows are those of a batch's last statement. They end the batch when they close.
type rows struct {
	pgx.Rows
	batch   pgx.BatchResults
	release func()
	err     error
}

func (r *rows) Next() bool {
	if r.batch != nil && r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *rows) Close() {
	if r.batch == nil {
		return
	}
	if r.Rows != nil {
		if r.Rows.Close(); r.err == nil {
			r.err = r.Rows.Err()
		}
	}
	if err := r.batch.Close(); r.err == nil { // A statement by itself commits only here.
		r.err = err
	}
	if r.batch = nil; r.release != nil {
		r.release()
	}
}

func (r *rows) Err() error {
	if r.err == nil && r.Rows != nil {
		return r.Rows.Err()
	}
	return r.err
}

func (r *rows) CommandTag() pgconn.CommandTag {
	if r.Rows == nil {
		return pgconn.CommandTag{}
	}
	return r.Rows.CommandTag()
}

type firstRow struct{ rows pgx.Rows }

func (r firstRow) Scan(into ...any) error {
	defer r.rows.Close()
	missing := pgx.ErrNoRows
	if r.rows.Next() {
		missing = r.rows.Scan(into...)
	}
	if r.rows.Close(); r.rows.Err() != nil {
		return r.rows.Err()
	}
	return missing
}
