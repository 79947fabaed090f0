package linkfile

import (
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// dateFormat names a locale, or excelize searches all of them for each date, which doubles the time.
const dateFormat = "[$-409]yyyy-mm-dd hh:mm:ss"

// isDayZero is true of 0 in dateFormat, which some programs write for no date.
func isDayZero(text string) bool {
	return text == "1900-01-00 00:00:00" || text == "1904-01-01 00:00:00"
}

var builtInDates = []int{14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58}

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

// simplifyFormats has excelize write dates in a way that cannot be misread, keep the zeros that pad
// a code, and give other numbers as they are stored.
func (b *workbook) simplifyFormats() error {
	styles := b.file.Styles
	if styles.CellXfs == nil {
		return nil
	}
	dateStyle, err := b.file.NewStyle(&excelize.Style{CustomNumFmt: new(dateFormat)})
	if err != nil || styles.NumFmts == nil {
		return errDamaged
	}
	// Whatever is not listed becomes 0, which is General.
	simpler, date := map[int]int{}, *styles.CellXfs.Xf[dateStyle].NumFmtID
	for _, id := range builtInDates {
		simpler[id] = date
	}
	for _, format := range styles.NumFmts.NumFmt {
		switch id, code := format.NumFmtID, format.FormatCode; {
		case strings.Trim(code, "0") == "" && len(code) > 1 && len(code) <= 64:
			simpler[id] = id
		case strings.ContainsAny(formatLiterals.ReplaceAllString(code, ""), "dyDY"):
			simpler[id] = date
		default:
			simpler[id], format.FormatCode = 0, "General"
		}
	}
	for _, style := range styles.CellXfs.Xf {
		if style.NumFmtID != nil {
			*style.NumFmtID = simpler[*style.NumFmtID]
		}
	}
	return nil
}
