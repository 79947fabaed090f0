package linkfile

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"waypost/internal/core/metadata"
	"waypost/internal/core/spreadsheet"
	"waypost/internal/edge/routing"
)

// Format is a kind of export.
type Format string

// The values are also the files' extensions.
const (
	CSV       Format = "csv"
	JSONLines Format = "jsonl"
	// Parquet is for warehouses, and is not read back.
	Parquet Format = "parquet"
)

// exported is a line of JSON. Its names are exportHeader's.
type exported struct {
	ShortURL       string           `json:"shortUrl"`
	Domain         string           `json:"domain"`
	Code           string           `json:"code"`
	URL            string           `json:"url"`
	Title          string           `json:"title"`
	Notes          string           `json:"notes"`
	Tags           []string         `json:"tags"`
	CreatedAt      *time.Time       `json:"createdAt"`
	StartsAt       *time.Time       `json:"startsAt"`
	ExpiresAt      *time.Time       `json:"expiresAt"`
	Clicks         *int64           `json:"clicks"`
	ImportedClicks int64            `json:"importedClicks"`
	ClickCap       *int64           `json:"clickCap"`
	RedirectStatus *int             `json:"redirectStatus"`
	State          string           `json:"state"`
	Archived       bool             `json:"archived"`
	Private        bool             `json:"private"`
	AnyCase        bool             `json:"anyCase"`
	Routing        *routing.Options `json:"routing"`
	ExternalID     string           `json:"externalId"`
	Metadata       metadata.Object  `json:"metadata"`
	ID             string           `json:"id"`
	Origin         string           `json:"origin"`
}

var exportHeader = []string{
	"shortUrl", "domain", "code", "url", "title", "notes", "tags", "createdAt", "startsAt", "expiresAt", "clicks",
	"importedClicks", "clickCap", "redirectStatus", "state", "archived", "private", "anyCase", "routing",
	"externalId", "metadata", "id", "origin",
}

// onlyExported is how many of the last columns no import reads.
const onlyExported = 2

// Writer streams an export, which Read gives back row for row.
type Writer struct {
	out *bufio.Writer
	// One of these is set.
	csv  *csv.Writer
	json *json.Encoder
}

// NewWriter returns a writer of JSON Lines if f says so, and otherwise of CSV.
func NewWriter(w io.Writer, f Format) *Writer {
	if f != JSONLines {
		return newCSVWriter(w, exportHeader)
	}
	writer := &Writer{out: bufio.NewWriterSize(w, bufferBytes)}
	writer.json = json.NewEncoder(writer.out)
	writer.json.SetEscapeHTML(false)
	return writer
}

const bufferBytes = 32 << 10

func newCSVWriter(w io.Writer, header []string) *Writer {
	writer := &Writer{out: bufio.NewWriterSize(w, bufferBytes)}
	// These only fill the buffer, which keeps any error for later calls.
	_, _ = writer.out.WriteString(spreadsheet.BOM)
	writer.csv = csv.NewWriter(writer.out)
	_ = writer.csv.Write(header)
	return writer
}

// Write adds a link. The row's Clicks are its total, of which importedClicks were counted elsewhere.
func (w *Writer) Write(row Row, shortURL string, importedClicks int64) error {
	if w.json != nil {
		return w.json.Encode(exported{
			shortURL, row.Host, row.Code, row.URL, row.Title, row.Notes, append([]string{}, row.Tags...),
			inUTC(row.CreatedAt), inUTC(row.StartsAt), inUTC(row.ExpiresAt), row.Clicks, importedClicks,
			row.ClickCap, row.RedirectStatus, stateOf(row), row.Archived, row.Private, row.AnyCase, row.Routing,
			row.ExternalID, row.Metadata.OrEmpty(), row.ID, row.Origin,
		})
	}
	cells, err := cellsOf(row, shortURL, importedClicks)
	if err != nil {
		return err
	}
	return w.csv.Write(cells)
}

func stateOf(row Row) string {
	if row.Deactivated {
		return "deactivated"
	}
	return "active"
}

func cellsOf(row Row, shortURL string, importedClicks int64) (cells []string, err error) {
	var options []byte
	if row.Routing != nil {
		options, err = json.Marshal(row.Routing)
	}
	return []string{
		escape(shortURL), escape(row.Host), escape(row.Code), escape(row.URL), escape(row.Title), escape(row.Notes),
		escape(tagsCell(row.Tags)),
		timeCell(row.CreatedAt), timeCell(row.StartsAt), timeCell(row.ExpiresAt), numberCell(row.Clicks),
		numberCell(&importedClicks),
		numberCell(row.ClickCap), numberCell(row.RedirectStatus), stateOf(row),
		strconv.FormatBool(row.Archived), strconv.FormatBool(row.Private), strconv.FormatBool(row.AnyCase),
		string(options), escape(row.ExternalID), row.Metadata.String(), row.ID, row.Origin,
	}, err
}

// Close writes what is buffered. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.csv != nil {
		w.csv.Flush()
	}
	return w.out.Flush()
}

func inUTC(t *time.Time) *time.Time {
	if t == nil {
		return nil
	}
	return new(t.UTC())
}

func timeCell(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func numberCell[N int | int64](n *N) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(int64(*n), 10)
}

// tagsCell joins with bars, or falls back on JSON where that would not split into the same tags.
func tagsCell(tags []string) string {
	if joined := strings.Join(tags, "|"); !strings.Contains(joined, "\r") &&
		slices.Equal(splitList(joined, "|"), tags) {
		return joined
	}
	list, _ := json.Marshal(tags) // Strings never fail.
	return string(list)
}

// convertible matches what a spreadsheet would turn into a number, a date or a truth value.
var convertible = regexp.MustCompile(`(?i)^\s*(?:[\d.,:/%$ -]*\d[\d.,:/%$ -]*(?:e[+-]?\d+)?|true|false|` +
	`(?:\d+[ /-]?)?(?:jan|feb|mar|march|apr|april|may|june?|july?|aug|sept?|oct|nov|dec)[ /-]?\d+)\s*$`)

// needsApostrophe looks past any that are there already, so that unescape can tell ours from the text's own.
func needsApostrophe(cell string) bool {
	cell = strings.TrimLeft(cell, "'")
	return spreadsheet.Text(cell) != cell || convertible.MatchString(cell)
}

func escape(cell string) string {
	if needsApostrophe(cell) {
		return "'" + cell
	}
	return cell
}

func unescape(cell string) string {
	if strings.HasPrefix(cell, "'") && needsApostrophe(cell) {
		return cell[1:]
	}
	return cell
}
