package linkfile

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	jsonStart = regexp.MustCompile(`^(?:\{\s*["}]|\[\s*(?:[{\[\]]|"[^"\n]*"\s*[,\]]))`)
	afterNote = regexp.MustCompile("^(?:```|//|/\\*|#).*\\n\\s*(?:\\[\\s*)?\\{\\s*\"")
	// phpMyAdmin lists a database's tables, each with its rows.
	tablesStart = regexp.MustCompile(`^\[\s*\{\s*"type"\s*:\s*"(?:header|database|table)"`)
	// YOURLS lists links as the members of an object.
	numberedLink = regexp.MustCompile(`^link_\d+$`)
)

// jsonTable has a record for each link in a JSON file, and a column for each name that any of them has.
type jsonTable struct {
	text textFile
	// byLine is true of JSON Lines, where a broken line spoils no other.
	byLine bool
	// bare is true of links that follow one another with no list around them.
	bare     bool
	inTables bool
	names    []string
	columns  map[string]int
}

func newJSONTable(text textFile, start string) *jsonTable {
	t := &jsonTable{text: text, columns: map[string]int{}, inTables: tablesStart.MatchString(start)}
	if start[0] != '{' {
		return t
	}
	first, rest, _ := strings.Cut(start, "\n")
	second, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
	opensList := strings.HasSuffix(trim(first), "[") || strings.HasSuffix(trim(first), "{")
	t.byLine = gjson.Valid(first) && isItem(first) || !opensList && !gjson.Valid(first) &&
		gjson.Valid(second) && isItem(second)
	t.bare = isItem(start)
	return t
}

// isItem tells a link from a reply that wraps a list of them. The text may be cut short.
func isItem(text string) bool {
	object := gjson.Parse(text)
	named := false
	object.ForEach(func(key, value gjson.Result) bool {
		named = value.Type == gjson.String && namesDestination(keyOf(key.Str))
		return !named
	})
	wraps := object.Get("links").IsArray() || object.Get("data").IsArray()
	return object.IsObject() && !wraps && (named || !holdsList(object, 0))
}

const maxJSONDepth = 8

func holdsList(object gjson.Result, depth int) (found bool) {
	object.ForEach(func(key, value gjson.Result) bool {
		found = value.IsArray() && (value.Get("0").IsObject() || value.Raw == "[]" && depth > 0) ||
			numberedLink.MatchString(key.Str) ||
			value.IsObject() && depth < maxJSONDepth && holdsList(value, depth+1)
		return !found
	})
	return found
}

// allNames goes through the whole file, since a link can leave out what it does not have.
func (t *jsonTable) allNames(ctx context.Context) ([]string, error) {
	err := t.scan(ctx, func(record) error { return nil })
	return t.names, err
}

func (t *jsonTable) scan(ctx context.Context, each func(record) error) error {
	return t.items(ctx, func(line int, text string) error {
		r := record{line: line, cells: make([]string, len(t.names))}
		switch item := gjson.Parse(text); {
		case len(text) > maxRecordBytes:
			r.problem = "The line is longer than 1 MB."
		case t.byLine && !json.Valid([]byte(text)):
			r.problem = "The line is not valid JSON."
		case item.IsObject():
			t.fill(&r, "", item)
		case item.Type == gjson.String && isLink(item.Str):
			t.put(&r, "url", item.Str)
		default:
			r.problem = "The item is not a JSON object."
		}
		if r.blank() {
			return nil
		}
		return each(r)
	})
}

// fill spreads an inner object, such as Shlink's "meta", over columns of its own.
func (t *jsonTable) fill(r *record, prefix string, object gjson.Result) {
	object.ForEach(func(key, value gjson.Result) bool {
		switch name := prefix + key.Str; {
		case value.IsObject() && prefix == "" && !meanings[keyOf(name)].field.isJSON():
			t.fill(r, name+".", value)
		case value.Type == gjson.String || value.Type == gjson.Null:
			t.put(r, name, value.Str)
		default:
			t.put(r, name, value.Raw)
		}
		return true
	})
}

func (t *jsonTable) put(r *record, name, value string) {
	column, known := t.columns[name]
	if !known {
		if len(t.names) == maxColumns || len(name) > 200 {
			return
		}
		name = strings.Clone(name)
		column, t.columns[name] = len(t.names), len(t.names)
		t.names, r.cells = append(t.names, name), append(r.cells, "")
	}
	r.cells[column] = value
}

// items gives each link's text, with its line or its place in the list.
func (t *jsonTable) items(ctx context.Context, each func(line int, text string) error) error {
	if t.byLine {
		return t.lines(ctx, each)
	}
	w := &jsonWalk{input: rationed{reader: t.text.reader()}, inTables: t.inTables}
	w.decoder = json.NewDecoder(&w.input)
	var stopped error
	w.emit = func(text string) error {
		w.count++
		if stopped = ctx.Err(); stopped == nil {
			stopped = each(w.count, text)
		}
		return stopped
	}
	err := w.all(t.bare)
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case stopped != nil:
		return stopped
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return invalid("The JSON ends too soon, after %d links. The file may have been cut short.", w.count)
	case isSyntax || errors.Is(err, errOverlong) || errors.Is(err, errTooDeep):
		return invalid("The JSON cannot be read at or after line %d: %v.", t.lineAt(w.decoder.InputOffset()), err)
	}
	return err
}

func (t *jsonTable) lineAt(offset int64) int {
	in := newLines(io.LimitReader(t.text.reader(), offset))
	for _, ok := in.peek(0); ok; _, ok = in.peek(0) {
		in.drop(1)
	}
	return max(1, in.number-1)
}

func (t *jsonTable) lines(ctx context.Context, each func(line int, text string) error) error {
	for in := newLines(t.text.reader()); ctx.Err() == nil; in.drop(1) {
		next, ok := in.peek(0)
		if !ok {
			return in.err()
		}
		if text := trim(next.text); text != "" {
			if err := each(in.number, text); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
