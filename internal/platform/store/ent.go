package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/jackc/pgx/v5"
	"github.com/lib/pq"

	"waypost/ent"
)

func entOn(db DB) *ent.Client { return ent.NewClient(ent.Driver(entDriver{db})) }

// entDriver gives ent's statements the same scope and transaction as raw ones.
type entDriver struct{ db DB }

func (d entDriver) Exec(ctx context.Context, query string, args, result any) error {
	tag, err := d.db.Exec(ctx, query, args.([]any)...)
	if into, wanted := result.(*sql.Result); wanted {
		*into = driver.RowsAffected(tag.RowsAffected())
	}
	return err
}

func (d entDriver) Query(ctx context.Context, query string, args, result any) error {
	found, err := d.db.Query(ctx, query, args.([]any)...)
	*result.(*entsql.Rows) = entsql.Rows{ColumnScanner: entRows{found}}
	return err
}

// Tx begins nothing. No model has edges, so each of ent's changes is one statement, or is inside our own transaction.
func (d entDriver) Tx(context.Context) (dialect.Tx, error) { return dialect.NopTx(d), nil }
func (entDriver) Close() error                             { return nil }
func (entDriver) Dialect() string                          { return dialect.Postgres }

type entRows struct{ pgx.Rows }

// Scan has pgx fill arrays itself, since pq's type cannot read their binary form.
func (r entRows) Scan(into ...any) error {
	into = slices.Clone(into)
	for i, target := range into {
		if array, ok := target.(*pq.StringArray); ok {
			into[i] = (*[]string)(array)
		}
	}
	return r.Rows.Scan(into...)
}

func (r entRows) Close() error {
	r.Rows.Close()
	return r.Err()
}

func (r entRows) Columns() (names []string, err error) {
	for _, field := range r.FieldDescriptions() {
		names = append(names, field.Name)
	}
	if names == nil { // The statement has failed.
		return nil, r.Close()
	}
	return names, nil
}

func (entRows) ColumnTypes() ([]*sql.ColumnType, error) { return nil, errors.ErrUnsupported }
func (entRows) NextResultSet() bool                     { return false }

// ForNoKeyUpdate is a query modifier that locks rows, yet lets others insert rows that refer to them.
func ForNoKeyUpdate(s *entsql.Selector) { s.For(entsql.LockNoKeyUpdate) }
