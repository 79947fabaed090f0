package linkfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// namedHeader finds the first record that names several columns, one of them the destination.
func namedHeader(head []record) int {
	return slices.IndexFunc(head[:min(len(head), 50)], func(r record) bool {
		return r.problem == "" && knownNames(r) > 1 && !r.hasLink() &&
			slices.ContainsFunc(keysOf(r.cells), namesDestination)
	})
}

// splitHeader drops titles, and returns the header, if there is one, and the data.
func splitHeader(head []record) (names []string, data []record) {
	if at := namedHeader(head); at >= 0 {
		// Sorting a sheet can leave its header among the rows.
		first := slices.IndexFunc(head[:at], func(r record) bool {
			return r.hasLink() && r.width() >= max(3, head[at].width())
		})
		if first < 0 {
			first = at + 1
		}
		return head[at].cells, head[first:]
	}
	first := slices.IndexFunc(head, record.hasLink)
	if first < 0 {
		first = min(1, len(head))
	}
	width := usualWidth(head[first:])
	for at := first - 1; at >= 0; at-- {
		switch r := head[at]; {
		case r.problem != "" || r.width() >= width-1 && slices.ContainsFunc(r.cells, addressLike.MatchString):
			first = at
		case knownNames(r) > 0 && (r.width() > 1 || width <= 1):
			return r.cells, head[at+1:]
		case r.width() < max(2, width-1): // a title
		case (at == 0 || head[at-1].width() < r.width()) && !slices.ContainsFunc(r.cells, startsWithDigit) &&
			r.namesLinksOf(head[first:]):
			return r.cells, head[at+1:]
		default:
			first = at
		}
	}
	return nil, head[first:]
}

// addressLike marks a first row with a faulty address, which must not pass for a header or a title.
var addressLike = regexp.MustCompile(`^\s*\S*(?:\pL\.\pL\pL|:\S)\S*\s*$`)

// namesLinksOf is false of a row that merely lacks its address.
func (r record) namesLinksOf(data []record) bool {
	at := slices.IndexFunc(data, record.hasLink)
	if at < 0 {
		return true
	}
	column := slices.IndexFunc(data[at].cells, func(cell string) bool { return isLink(trim(cell)) })
	return column < 0 || trim(r.cell(column)) != ""
}

func startsWithDigit(cell string) bool { return strings.IndexFunc(trim(cell), unicode.IsDigit) == 0 }

// usualWidth is the widest that a fifth of the records are.
func usualWidth(records []record) int {
	if len(records) == 0 {
		return 0
	}
	widths := make([]int, len(records))
	for i, r := range records {
		widths[i] = r.width()
	}
	slices.Sort(widths)
	return widths[len(widths)*4/5]
}

// usualLength is the median count of cells, with the empty ones at the end.
func usualLength(records []record) int {
	if len(records) == 0 {
		return 0
	}
	sorted := slices.SortedFunc(slices.Values(records), func(a, b record) int { return len(a.cells) - len(b.cells) })
	return len(sorted[(len(sorted)-1)/2].cells)
}
