package linkfile

import (
	"bytes"
	"context"
	"regexp"
	"strings"
)

// delimited is CSV and its kin.
type delimited struct {
	text textFile
	// separator is noSeparator if there is only one column.
	separator string
	// width is how many cells most records have, or 0 while that is unknown.
	width int
	// own means that we wrote the file, so a cell of many lines is what it seems.
	own bool
}

// noSeparator is a code point that Unicode keeps out of all text.
const noSeparator = "\uffff"

var separatorLine = regexp.MustCompile(`(?i)^"?sep=([^\w\s"]|\t)"?[,;\t]*(?:[\r\n]|$)`)

// codeFence is a line that comes with a table copied from a chat or a wiki.
var codeFence = regexp.MustCompile("^```\\w*\\s*$")

// newDelimited takes the separator that gives the best header, or else the most even rows.
func newDelimited(ctx context.Context, text textFile, start []byte) *delimited {
	candidates := []string{"\t", ";", ",", "|"}
	best, bestScore := &delimited{separator: noSeparator, width: 1}, 0
	if declared := separatorLine.FindSubmatch(start); declared != nil {
		candidates, bestScore = []string{string(declared[1])}, -1
	}
	for _, separator := range candidates {
		trial := &delimited{text: textFile{file: bytes.NewReader(start), size: int64(len(start))}, separator: separator}
		head, _ := headOf(ctx, trial) // Only the context can fail, and the next scan says so.
		if score := trial.fit(head); score > bestScore {
			best, bestScore = trial, score
		}
	}
	best.text = text
	return best
}

// fit scores the separator, and learns the width.
func (d *delimited) fit(head []record) int {
	if at := namedHeader(head); at >= 0 {
		d.width, d.own = len(head[at].cells), sourceOf(keysOf(head[at].cells)) == Own
		return headRecords * knownNames(head[at])
	}
	if len(head) > 0 && len(head[0].cells) == 1 && namesDestination(keyOf(head[0].cells[0])) {
		return 0
	}
	var linked []record
	for _, r := range head {
		if r.hasLink() {
			linked = append(linked, r)
		}
	}
	if len(linked) == 0 {
		linked = head
	}
	widths, split := map[int]int{}, 0
	for _, r := range linked {
		if n := len(r.cells); n > 1 {
			split++
			if widths[n]++; widths[n] > widths[d.width] {
				d.width = n
			}
		}
	}
	if split*2 <= len(linked) { // Some addresses have commas in them.
		return 0
	}
	return widths[d.width]
}

func (d *delimited) scan(ctx context.Context, each func(record) error) error {
	in := newLines(d.text.reader())
	if first, ok := in.peek(0); ok && separatorLine.MatchString(first.text) {
		in.drop(1)
	}
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		first, ok := in.peek(0)
		if !ok {
			return in.err()
		}
		r := record{line: in.number}
		cells, used := parseRecord(in, d.separator)
		switch {
		case first.overlong:
			r.problem, used = "The line is longer than 1 MB.", 1
		case cells == nil || used > 1 && d.swallows(in, cells, used):
			r.problem, used = "A quotation mark in this row is not closed, or is out of place.", 1
			r.cells = strings.SplitN(strings.ReplaceAll(first.text, `"`, ""), d.separator, maxColumns)
		default:
			r.cells = cells
		}
		in.drop(used)
		if r.blank() || codeFence.MatchString(first.text) {
			continue
		}
		if err := each(r); err != nil {
			return err
		}
	}
}

// swallows reports whether a record of many lines is really rows between two stray quotes.
func (d *delimited) swallows(in *lines, cells []string, used int) bool {
	if d.own || d.width == 0 {
		return false
	}
	rowLike := func(n int) bool {
		next, _ := in.peek(n)
		r := record{cells: strings.SplitN(strings.ReplaceAll(next.text, `"`, ""), d.separator, maxColumns)}
		return r.hasLink() && (len(r.cells) >= d.width || len(cells) != d.width)
	}
	for n := 1; n < used; n++ {
		if rowLike(n) && (n < used-1 || rowLike(0)) {
			return true
		}
	}
	return false
}
