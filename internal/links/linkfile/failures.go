package linkfile

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"waypost/internal/edge/routing"
)

// A file of failed rows has an export's columns, and these. A cell that could not be read is written back as it was, so
// that its row fails until that cell is mended.
const (
	// unreadKey heads what is wrong with a row whose cells may be shifted or cut short, and ends in a checksum of them.
	// The row is refused for as long as they are unchanged.
	unreadKey   = "unread"
	passwordKey = "password"
	losesKey    = "loses"
	zoneKey     = "timezone"
)

var failureHeader = slices.Concat(
	[]string{"line", "reason"}, exportHeader[1:len(exportHeader)-onlyExported], []string{unreadKey, passwordKey,
		losesKey, "timeZone"})

// FailureWriter writes rows that did not go in, as CSV that can be mended and imported.
type FailureWriter struct {
	*Writer
	source, timeZone string
}

// NewFailureWriter is given the import's source, and the time zone that was chosen for it, if any.
func NewFailureWriter(w io.Writer, source, timeZone string) FailureWriter {
	return FailureWriter{newCSVWriter(w, failureHeader), source, timeZone}
}

// WriteFailure adds a row.
func (w FailureWriter) WriteFailure(row Row, reason string) error {
	exported, err := cellsOf(row, "", 0)
	if err != nil {
		return err
	}
	cells := slices.Concat([]string{strconv.Itoa(row.Line), escape(reason)}, exported[1:len(exported)-onlyExported],
		[]string{"", "", escape(strings.Join(row.Losses, "|")), w.timeZone})
	for i, name := range failureHeader {
		switch text, unread := row.Unread[keyOf(name)]; {
		case name == unreadKey && (unread || row.Problem != "" && len(row.Unread) == 0):
			cells[i] = escape(cmp.Or(text, row.Problem) + " " + checksumOf(row))
		case unread:
			cells[i] = escape(text)
		case name == "importedClicks" && (w.source != Own || row.ClicksFromElsewhere):
			cells[i] = ""
		}
	}
	return w.csv.Write(cells)
}

var checksumAtEnd = regexp.MustCompile(` ?\[[0-9a-f]{8}\]$`)

// checksumOf goes by values, which saving the file in a spreadsheet does not change.
func checksumOf(row Row) string {
	if row.Misaddressed { // No change to another cell mends it.
		var targets []string
		for _, rule := range cmp.Or(row.Routing, &routing.Options{}).Rules {
			targets = append(targets, rule.URL)
		}
		return fmt.Sprintf("[%08x]", crc32.ChecksumIEEE(fmt.Appendln(nil, row.Code, row.URL, targets)))
	}
	unread := maps.Clone(row.Unread)
	delete(unread, unreadKey)
	delete(unread, passwordKey)
	seconds := func(t *time.Time) int64 { return cmp.Or(t, &time.Time{}).Unix() }
	return fmt.Sprintf("[%08x]", crc32.ChecksumIEEE(fmt.Appendln(nil, row.Code, row.URL, row.Title, row.Notes, row.Tags,
		seconds(row.CreatedAt), seconds(row.StartsAt), seconds(row.ExpiresAt), numberCell(row.Clicks), unread)))
}

// refuseIfUnmended is for a row from a file of failed rows.
func (d *draft) refuseIfUnmended(unread string) {
	checksum := checksumAtEnd.FindString(unread)
	misaddressed := d.Row
	misaddressed.Misaddressed = true
	if trim(checksum) == checksumOf(misaddressed) {
		d.Misaddressed = true
	}
	if unread != "" && (checksum == "" || trim(checksum) == checksumOf(d.Row)) {
		d.fail("The fault in the row's %q cell is not mended. Mend it or, if the row is right, empty that cell.",
			unreadKey)
		d.keepUnread(unreadKey, strings.TrimSuffix(unread, checksum))
	}
}

// fail is for a fault that the row's cells will not show in a file of failed rows.
func (d *draft) fail(format string, args ...any) {
	d.Problem, d.damaged = cmp.Or(d.Problem, fmt.Sprintf(format, args...)), true
}

// failAddress is fail for a fault in the code or the destination.
func (d *draft) failAddress(format string, args ...any) {
	d.Misaddressed = d.Misaddressed || d.Problem == ""
	d.fail(format, args...)
}

// refuse is for a cell that cannot be read.
func (d *draft) refuse(key, value, format string, args ...any) {
	if !slices.ContainsFunc(failureHeader, func(name string) bool { return keyOf(name) == key }) {
		d.fail(format, args...)
		return
	}
	d.Problem = cmp.Or(d.Problem, fmt.Sprintf(format, args...))
	d.keepUnread(key, value)
}

func (d *draft) keepUnread(key, value string) {
	if d.Unread == nil {
		d.Unread = map[string]string{}
	}
	d.Unread[key] = value
}

// keepOriginal saves a damaged row's cells, but for IP addresses, and unless one of them may be a password.
func (m *rowMaker) keepOriginal(d *draft, r record) {
	if _, kept := d.Unread[unreadKey]; !d.damaged || kept || r.width() == 0 {
		return
	}
	text := d.Problem
	if m.Source == Own || !slices.ContainsFunc(m.keys, namesPassword) {
		cells := slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return isIP(trim(cell)) })
		text += " It was: " + clip(strings.Join(cells, " | "), 4000)
	}
	d.keepUnread(unreadKey, text)
}
