package linkfile

import (
	"regexp"
	"strings"
)

// hyperlinkCall is a cell's HYPERLINK formula. excelize can work formulas out, but only with the whole sheet in memory.
type hyperlinkCall struct {
	// parts are joined to give the address. There are none if it is not made of texts and cells of this sheet.
	parts []addressPart
	// labelled means that the cell shows something else than the address.
	labelled bool
}

// addressPart is a text, or else a cell. One that is not fixed moves as its formula is filled down or across.
type addressPart struct {
	text                  string
	cell                  place
	fixedColumn, fixedRow bool
}

var (
	hyperlinkStart = regexp.MustCompile(`(?i)\bHYPERLINK\(`)
	formulaToken   = regexp.MustCompile(`"(?:[^"]|"")*"|[(),;&]|[^\s"(),;&]+`)
	cellReference  = regexp.MustCompile(`^(\$?)([A-Za-z]{1,3})(\$?)(\d{1,7})$`)
	joinsTexts     = regexp.MustCompile(`(?i)^(?:_xlfn\.)?CONCAT(?:ENATE)?$`)
)

// parseHyperlink returns nil for a formula that makes no hyperlink.
func parseHyperlink(formula string) *hyperlinkCall {
	at := hyperlinkStart.FindStringIndex(formula)
	if at == nil {
		return nil
	}
	call, depth := &hyperlinkCall{}, 0
	understood := strings.Trim(formula[:at[0]], "=+ ") == ""
	for _, token := range formulaToken.FindAllString(formula[at[1]:], -1) {
		if ends := token == ")" || token == "," || token == ";"; ends && depth == 0 {
			call.labelled = token != ")"
			break
		}
		switch reference := cellReference.FindStringSubmatch(token); {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case token[0] == '"':
			call.parts = append(call.parts, addressPart{text: strings.ReplaceAll(token[1:len(token)-1], `""`, `"`)})
		case reference != nil:
			call.parts = append(call.parts, addressPart{
				cell:        placeOf(reference[2] + reference[4]),
				fixedColumn: reference[1] != "", fixedRow: reference[3] != "",
			})
		case token != "&" && token != "," && token != ";" && !joinsTexts.MatchString(token):
			understood = false
		}
	}
	if !understood {
		call.parts = nil
	}
	return call
}

// moved returns the formula as it is in another cell that shares it.
func (c *hyperlinkCall) moved(from, to place) *hyperlinkCall {
	moved := &hyperlinkCall{labelled: c.labelled}
	for _, part := range c.parts {
		if part.cell != (place{}) && !part.fixedColumn {
			part.cell.column += to.column - from.column
		}
		if part.cell.row != 0 && !part.fixedRow {
			part.cell.row += to.row - from.row
		}
		moved.parts = append(moved.parts, part)
	}
	return moved
}

// address is empty if it cannot be worked out. The cell shows the given text.
func (c *hyperlinkCall) address(shown string, textAt func(place) string) string {
	if !c.labelled && shown != "" && !strings.HasPrefix(shown, "=") {
		return trim(shown)
	}
	var address strings.Builder
	for _, part := range c.parts {
		text := part.text
		if part.cell != (place{}) {
			// A cell that is empty, or whose own formula has no saved result, would leave a hole in it.
			if text = textAt(part.cell); text == "" || text[0] == '=' {
				return ""
			}
		}
		if address.WriteString(text); address.Len() > maxCellBytes {
			return ""
		}
	}
	return trim(address.String())
}
