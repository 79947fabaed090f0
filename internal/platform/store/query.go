package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Rows runs a query whose columns are the fields of T, in order.
func Rows[T any](ctx context.Context, s *Store, query string, args ...any) ([]T, error) {
	rows, err := s.Pool.Query(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// Column runs a query of one column in a transaction.
func Column[T any](ctx context.Context, tx *Tx, query string, args ...any) (values []T, err error) {
	rows, err := tx.SQL.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value T
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
