package linkfile

import (
	"context"
	"os"
)

// Inspect tells how Read would take a file. Neither moves the file's offset.
func Inspect(ctx context.Context, file *os.File, o Options) (Layout, error) {
	doc, err := open(ctx, file)
	if err != nil {
		return Layout{}, err
	}
	defer doc.close()
	s, err := doc.choose(ctx, o)
	if err != nil {
		return Layout{}, err
	}
	if o.DateOrder == "" {
		if _, s.AmbiguousDate, err = s.settleDates(ctx); err != nil {
			return Layout{}, err
		}
	}
	return s.Layout, nil
}

// Read passes each row to each, in order, and stops at its first error. A row that cannot be read
// has a Problem. What Inspect would ask about is an error here.
func Read(ctx context.Context, file *os.File, o Options, each func(Row) error) error {
	doc, err := open(ctx, file)
	if err != nil {
		return err
	}
	defer doc.close()
	s, err := doc.choose(ctx, o)
	if err != nil {
		return err
	}
	if s.NeedsColumns {
		return invalid("The columns could not be told apart. Say which one holds the destination, and which the code.")
	}
	maker, count := newRowMaker(s, o), 0
	return s.scanData(ctx, func(r record) error {
		if count++; count > MaxRows {
			return errTooManyRows
		}
		rows, err := maker.rows(ctx, r)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := each(row); err != nil {
				return err
			}
		}
		return nil
	})
}
