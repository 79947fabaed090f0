package linkfile

import (
	"regexp"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// These name a locale, or excelize searches all of them for each date, which doubles the time. A cell that shows only
// its day may hold a time too, so dayFormat has one, behind a mark.
const (
	dateFormat = "[$-409]yyyy-mm-dd hh:mm:ss"
	dayFormat  = "[$-409]yyyy-mm-dd  hh:mm:ss"
)

// tidyDate drops the midnight of a cell that is only a day. It gives 0 for day zero, which programs write for no date.
func tidyDate(text string) string {
	if len(text) > len(dayFormat) || len(text) < len(time.DateTime) || text[4] != '-' || text[10] != ' ' {
		return text
	}
	switch day, clock := text[:10], strings.TrimSpace(text[10:]); {
	case clock == "00:00:00" && (day == "1900-01-00" || day == "1904-01-01"):
		return "0"
	case text[10:] == "  00:00:00":
		return day
	case len(clock) == len(time.TimeOnly) && clock[2] == ':':
		return day + " " + clock
	}
	return text
}

var builtInDays = []int{14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58}

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

// simplifyFormats has excelize write dates in a way that cannot be misread, keep the zeros that pad
// a code, and give other numbers as they are stored.
func (b *workbook) simplifyFormats() error {
	styles := b.file.Styles
	if styles.CellXfs == nil {
		return nil
	}
	dateStyle, err := b.file.NewStyle(&excelize.Style{CustomNumFmt: new(dateFormat)})
	dayStyle, dayErr := b.file.NewStyle(&excelize.Style{CustomNumFmt: new(dayFormat)})
	if err != nil || dayErr != nil || styles.NumFmts == nil {
		return errDamaged
	}
	// Whatever is not listed becomes 0, which is General.
	date, day := *styles.CellXfs.Xf[dateStyle].NumFmtID, *styles.CellXfs.Xf[dayStyle].NumFmtID
	const builtInDateAndTime = 22
	simpler := map[int]int{builtInDateAndTime: date}
	for _, id := range builtInDays {
		simpler[id] = day
	}
	for _, format := range styles.NumFmts.NumFmt {
		symbols := formatLiterals.ReplaceAllString(format.FormatCode, "")
		switch id, code := format.NumFmtID, format.FormatCode; {
		case strings.Trim(code, "0") == "" && len(code) > 1 && len(code) <= 64:
			simpler[id] = id
		case strings.ContainsAny(symbols, "dyDY") && strings.ContainsAny(symbols, "hH") && id != day:
			simpler[id] = date
		case strings.ContainsAny(symbols, "dyDY"):
			simpler[id] = day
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
