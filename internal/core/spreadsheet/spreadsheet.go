// Package spreadsheet owns keeping people's text as text in files that a spreadsheet will open.
package spreadsheet

import "strings"

// BOM begins a CSV file, so that Excel reads it as UTF-8.
const BOM = "\ufeff"

// Text returns a cell that cannot be taken for a formula.
func Text(cell string) string {
	if start := strings.TrimSpace(cell); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
		return "'" + cell
	}
	return cell
}
