package linkfile

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// record is a row of cells, in any format.
type record struct {
	line  int
	cells []string
	// targets are where a workbook's cells link to, by column.
	targets map[int]string
	// formulas are the addresses that HYPERLINK formulas give. One that cannot be worked out is empty.
	formulas map[int]string
	problem  string
}

func (r record) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// link is the cell as an address. What is shown wins over its hyperlink, which editing leaves stale.
func (r record) link(column int) string {
	shown := trim(r.cell(column))
	if address := r.formulas[column]; address != "" {
		return address
	}
	cut := strings.HasSuffix(shown, "…") || strings.HasSuffix(shown, "...")
	if target := r.targets[column]; target != "" && (cut || !strings.Contains(shown, "://")) {
		return target
	}
	return shown
}

// width leaves out empty cells at the end.
func (r record) width() int {
	n := len(r.cells)
	for n > 0 && trim(r.cells[n-1]) == "" {
		n--
	}
	return n
}

func (r record) blank() bool { return r.problem == "" && r.width() == 0 }

func (r record) hasLink() bool {
	return len(r.targets)+len(r.formulas) > 0 ||
		slices.ContainsFunc(r.cells, func(cell string) bool { return isLink(trim(cell)) })
}

// table is a list of records that can be gone through again and again.
type table interface {
	// scan leaves out blank records.
	scan(ctx context.Context, each func(record) error) error
}

// namedTable is a table whose columns have names without a header.
type namedTable interface {
	allNames(ctx context.Context) ([]string, error)
}

// errEnough ends a scan early.
var errEnough = errors.New("enough was read")

func headOf(ctx context.Context, t table) ([]record, error) {
	var head []record
	size := 0
	err := t.scan(ctx, func(r record) error {
		head = append(head, r)
		for _, cell := range r.cells {
			size += len(cell)
		}
		if len(head) == headRecords || size > 4*maxRecordBytes {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return head, err
}
