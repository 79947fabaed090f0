package linkfile

import (
	"context"
	"os"
)

// Inspect tells how Read would take a file. Neither moves the file's offset.
func Inspect(ctx context.Context, file *os.File, o Options) (Layout, error) {
	doc, err := open(ctx, file, o.Encoding)
	if err != nil {
		return Layout{}, err
	}
	defer doc.close()
	c, err := doc.read(ctx, o)
	if err != nil {
		return Layout{}, err
	}
	if c.WrongEncoding != "" || doc.text != nil && doc.text.named != nil {
		c.Undecoded = doc.text.undecoded()
	}
	for i := 0; i < len(c.sheets) && o.DateOrder == "" && c.AmbiguousDate == "" && err == nil; i++ {
		_, c.AmbiguousDate, err = c.sheets[i].settleDates(ctx)
	}
	return c.Layout, err
}

// read goes no further than the encoding, if that is wrong.
func (d document) read(ctx context.Context, o Options) (*contents, error) {
	if d.text != nil {
		if question, err := d.text.wrongEncoding(ctx); err != nil || question != "" {
			return &contents{Layout: Layout{WrongEncoding: question}}, err
		}
	}
	return d.survey(ctx, o)
}

// Read passes each row to each, in order, and stops at its first error. A row that cannot be read
// has a Problem. What Inspect would ask about is an error here.
func Read(ctx context.Context, file *os.File, o Options, each func(Row) error) error {
	doc, err := open(ctx, file, o.Encoding)
	if err != nil {
		return err
	}
	defer doc.close()
	c, err := doc.read(ctx, o)
	switch {
	case err != nil:
		return err
	case c.WrongEncoding != "":
		return invalid("%s", c.WrongEncoding)
	case c.NeedsColumns:
		return invalid("The columns could not be told apart. Say which one holds the destination, and which the code.")
	}
	count := 0
	for i := 0; i < len(c.sheets) && err == nil; i++ {
		maker := newRowMaker(c.sheets[i], o)
		if len(c.sheets) > 1 {
			maker.sheetName = c.sheets[i].name
		}
		err = c.sheets[i].scanData(ctx, func(r record) error {
			if count++; count > MaxRows {
				return errTooManyRows
			}
			rows, err := maker.rows(ctx, r)
			for i := 0; i < len(rows) && err == nil; i++ {
				err = each(rows[i])
			}
			return err
		})
	}
	return err
}
