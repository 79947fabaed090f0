package links

// A link's row is written whole, from ent's own list of its columns, so that a new column needs no change here.

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/platform/store"
)

var (
	columns = strings.Join(link.Columns, ", ")
	// givenRows reads $1. A row's JSON leaves out zero values, which the blank row supplies.
	givenRows = `SELECT ` + columns +
		` FROM json_populate_recordset(json_populate_record(NULL::links, '` + blankRow() + `'), $1::json)`
)

func blankRow() string {
	blank := map[string]any{}
	for field := range reflect.TypeFor[ent.Link]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if kind := field.Type.Kind(); link.ValidColumn(name) && kind != reflect.Pointer && kind != reflect.Slice {
			blank[name] = reflect.Zero(field.Type).Interface()
		}
	}
	encoded, _ := json.Marshal(blank) //nolint:errchkjson // Zero values always encode.
	return string(encoded)
}

// insert queues new rows, whose codes must have been reserved.
func insert(ctx context.Context, tx *store.Tx, rows ...*ent.Link) error {
	return queueRows(ctx, tx, `INSERT INTO links (`+columns+`) `+givenRows, rows)
}

// save queues a row that the transaction has locked.
func save(ctx context.Context, tx *store.Tx, row *ent.Link) error {
	return queueRows(ctx, tx, `UPDATE links SET (`+columns+`) = (`+givenRows+`) WHERE id = $2`,
		[]*ent.Link{row}, row.ID)
}

func queueRows(ctx context.Context, tx *store.Tx, statement string, rows []*ent.Link, more ...any) error {
	for _, row := range rows {
		row.URLDigest = digest(row.URL)
	}
	encoded, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	tx.Queue(ctx, statement, append([]any{string(encoded)}, more...)...)
	return nil
}
