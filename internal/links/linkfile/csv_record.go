package linkfile

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxRecordLines = 10_000

// parseRecord returns the next record's cells and how many lines they take, or nil if its quotes are broken.
// Each record has a csv.Reader of its own, so that a quote that is never closed takes no other row with it.
func parseRecord(in *lines, separator string) ([]string, int) {
	first, _ := in.peek(0)
	text := recordText{in: in, lines: []string{strings.TrimPrefix(first.text, "\ufeff")}}
	if !strings.Contains(first.text, `"`) {
		cells := strings.SplitN(text.lines[0], separator, maxColumns+2)
		return cells[:min(len(cells), maxColumns+1)], 1
	}
	for range maxColumns {
		text.used, text.size, text.rest = 0, 0, ""
		in.buffer.Reset(&text)
		reader := csv.NewReader(in.buffer)
		reader.Comma, _ = utf8.DecodeRuneInString(separator)
		cells, err := reader.Read()
		if err == nil && (len(cells) <= maxColumns || text.used == 1) {
			return text.withLineEndings(slices.Clone(cells[:min(len(cells), maxColumns+1)])), text.used
		}
		stray, ok := errors.AsType[*csv.ParseError](err)
		if !ok || !mendQuote(&text.lines[stray.Line-1], stray, separator) {
			break
		}
	}
	return nil, 0
}

// mendQuote rewrites a cell whose meaning is plain, such as `12"` or `"Best" deals`. With LazyQuotes,
// the second would take in the rows after it.
func mendQuote(line *string, stray *csv.ParseError, separator string) bool {
	head, tail := (*line)[:stray.Column-1], (*line)[stray.Column:]
	before := head
	if at := strings.LastIndex(head, separator); at >= 0 {
		before = head[at+len(separator):]
	}
	after, _, _ := strings.Cut(tail, separator)
	start, end := head[:len(head)-len(before)], tail[len(after):]
	switch unquoted := errors.Is(stray, csv.ErrBareQuote); {
	case unquoted && strings.Trim(before, " ") == "":
		*line = start + `"` + tail
	case !unquoted && trim(after) == "":
		*line = head + `"` + end
	case unquoted || strings.Count(before, `"`)%2 == 1:
		*line = start + `"` + strings.ReplaceAll(before+`"`+after, `"`, `""`) + `"` + end
	default:
		return false
	}
	return true
}

// recordText gives a csv.Reader one line at a time, up to the bounds of a record.
type recordText struct {
	in         *lines
	lines      []string
	used, size int
	rest       string
}

func (t *recordText) Read(p []byte) (int, error) {
	if t.rest == "" {
		next, ok := t.in.peek(t.used)
		if t.size += len(next.text); !ok || t.size > maxRecordBytes || t.used == maxRecordLines {
			return 0, io.ErrUnexpectedEOF
		}
		if t.used == len(t.lines) {
			t.lines = append(t.lines, next.text)
		}
		t.rest = t.lines[t.used] + "\n"
		t.used++
	}
	n := copy(p, t.rest)
	t.rest = t.rest[n:]
	return n, nil
}

// withLineEndings puts back those inside cells, which a csv.Reader changes to LF.
func (t *recordText) withLineEndings(cells []string) []string {
	for i, n := 0, 0; n < t.used-1; i++ {
		pieces := strings.Split(cells[i], "\n")
		for j := range pieces[1:] {
			pieces[j] += t.in.ahead[n].ending
			n++
		}
		cells[i] = strings.Join(pieces, "")
	}
	return cells
}
