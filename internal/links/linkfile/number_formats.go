package linkfile

import (
	"context"
	"encoding/xml"
	"regexp"
	"strings"
)

func (b *workbook) loadFormats(ctx context.Context) error {
	custom, inCellStyles := map[int]numberFormat{}, false
	return b.elements(ctx, "xl/styles.xml", func(e xml.StartElement) error {
		switch id := number(attribute(e, "numFmtId")); e.Name.Local {
		case "numFmt":
			if _, known := custom[id]; !known && len(custom) < maxListed {
				custom[id] = formatOf(id, attribute(e, "formatCode"))
			}
		case "cellXfs", "cellStyleXfs":
			inCellStyles = e.Name.Local == "cellXfs"
		case "xf":
			if inCellStyles && len(b.formats) < maxListed {
				format, isCustom := custom[id]
				if !isCustom {
					format = formatOf(id, "")
				}
				b.formats = append(b.formats, format)
			}
		}
		return nil
	})
}

// numberFormat is as much of a cell's format as changes what its number means.
type numberFormat struct {
	isDate bool
	// digits is the length that zeros pad it to.
	digits int
}

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

func formatOf(id int, code string) numberFormat {
	switch {
	case code == "":
		return numberFormat{
			isDate: id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 58,
		}
	case strings.Trim(code, "0") == "":
		return numberFormat{digits: min(len(code), 64)}
	default:
		return numberFormat{isDate: strings.ContainsAny(formatLiterals.ReplaceAllString(code, ""), "dyDY")}
	}
}
