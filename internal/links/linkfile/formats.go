package linkfile

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
)

// document is an open file. Only a workbook has several tables, and only a workbook has no text.
type document struct {
	tables []table
	text   *textFile
	close  func()
}

const sniffBytes = 128 << 10

// open tells the format by content, since names and media types are often wrong.
func open(ctx context.Context, file *os.File, label string) (document, error) {
	info, err := file.Stat()
	if err != nil {
		return document{}, fmt.Errorf("measure the file: %w", err)
	}
	if info.Size() > MaxBytes {
		return document{}, errTooLarge
	}
	text := textFile{file: file, size: info.Size()}
	start, err := text.start()
	if err != nil {
		return document{}, err
	}
	if bytes.HasPrefix(start, []byte("PK\x03\x04")) {
		return openWorkbook(ctx, file, info.Size())
	}
	if err := refuseBinary(start); err != nil {
		return document{}, err
	}
	if text.named, err = encodingOf(label); err != nil {
		return document{}, err
	}
	if start, err = text.start(); err != nil {
		return document{}, err
	}
	t, err := tableIn(ctx, text, start)
	return document{tables: []table{t}, text: &text, close: func() {}}, err
}

func tableIn(ctx context.Context, text textFile, start []byte) (table, error) {
	first := string(bytes.TrimSpace(start))
	switch {
	case afterNote.MatchString(first):
		return nil, invalid("Line 1 is a comment or a code fence, which JSON does not allow. Keep only the JSON.")
	case jsonStart.MatchString(first) && !tomlTable.MatchString(first):
		return newJSONTable(text, first), nil
	}
	lines := statementsIn(first)
	if list := newRedirectList(text, lines); list != nil {
		return list, nil
	}
	for _, format := range otherFormats {
		if format.start.MatchString(strings.Join(lines, "\n")) {
			return nil, unsupported(format.name, format.advice)
		}
	}
	return newDelimited(ctx, text, start), nil
}

var (
	blockComment = regexp.MustCompile(`(?ms)^/\*[!*\s].*?\*/;?`)
	tomlTable    = regexp.MustCompile(`^\[\[[a-z]\w*\]\]`)
)

// statementsIn returns the first lines that are neither blank nor a comment.
func statementsIn(start string) (lines []string) {
	if strings.HasPrefix(start, "/*") || strings.HasPrefix(start, "--") {
		start = blockComment.ReplaceAllString(start, "")
	}
	for line := range strings.FieldsFuncSeq(start, func(r rune) bool { return r == '\r' || r == '\n' }) {
		line = trim(line)
		if line != "" && line[0] != '#' && !strings.HasPrefix(line, "--") && !strings.HasPrefix(line, "//") {
			if lines = append(lines, line); len(lines) == 20 {
				break
			}
		}
	}
	return lines
}

const (
	writeCSV = "Write its links as a CSV file with the columns code and url, and import that."
	saveCSV  = "Open it in a spreadsheet program, save it as CSV or xlsx, and import that."
	queryCSV = "Export the table of links as CSV instead. In phpMyAdmin, open the table (yourls_url for YOURLS), " +
		"choose Export, and pick CSV."
)

const yamlLine = `(?:- )?["']?[\w/.-]+["']?:(?: [^\n,;\t]*)?`

// otherFormats would otherwise pass for a CSV of one column. Each is known by its first statements.
var otherFormats = []struct {
	name, advice string
	start        *regexp.Regexp
}{
	{"a SQL dump", queryCSV, regexp.MustCompile(`^(?:(?i:(?:insert|replace)(?: ignore)? into \S+ ?(?:\(|values)|` +
		`(?:create|drop) (?:table|database) (?:if |\S+ ?[(;]))|(?:SET|USE|PRAGMA|BEGIN|START|LOCK)\b[^\n]*;(?:\n|$)|` +
		`\\restrict )`)},
	{"an Apache configuration", writeCSV, regexp.MustCompile(`(?i)^(?:Rewrite(?:Engine|Rule|Cond|Base)\s|` +
		`Redirect(?:Match|Permanent|Temp)?\s+(?:\w+\s+)?"?[/^]|<(?:IfModule|VirtualHost)|Options\s+[+-])`)},
	{"a web page or an XML file", saveCSV, regexp.MustCompile(`(?i)^<(?:\?xml|!doctype|html|table|head|meta|body)`)},
	{"PHP code", queryCSV, regexp.MustCompile(`^<\?php`)},
	{"JSON from an old phpMyAdmin", queryCSV, regexp.MustCompile(`^\[\s*\{\s*"`)},
	{"an nginx configuration", "Import only its map of paths to addresses. " + writeCSV, regexp.MustCompile(
		`^(?:(?:server|http|events|location\s[^\n]*?|if \([^\n]*\))\s*\{|rewrite\s+\S+\s+\S+[^\n]*;)`)},
	{"a Caddyfile", writeCSV, regexp.MustCompile(`^(?:redir\s+[/@]|[^\n{"]*\{\n)`)},
	{"a TOML or INI file", writeCSV, regexp.MustCompile(`^\[\[?[\w.]+\]\]?\n[\w"/-]+\s*=`)},
	{"a YAML file", writeCSV, regexp.MustCompile(
		`^` + yamlLine + `\n` + yamlLine + `(?:$|\n- |\n` + yamlLine + `(?:\n|$))`)},
}

func unsupported(kind, advice string) error {
	return invalid("This is %s, which cannot be imported. %s", kind, advice)
}

func refuseBinary(start []byte) error {
	kind := http.DetectContentType(start)
	switch {
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return unsupported("an old Excel file (.xls) or a workbook with a password", saveCSV)
	case bytes.HasPrefix(start, []byte("SQLite format 3\x00")):
		return unsupported("a SQLite database",
			`Export its table of links as CSV: sqlite3 -csv -header FILE "SELECT * FROM links".`)
	case bytes.HasPrefix(start, []byte("PGDMP")):
		return unsupported("a Postgres dump",
			`Restore it, and export its links as CSV: \copy links TO FILE CSV HEADER.`)
	case kind == "application/pdf":
		return unsupported("a PDF", writeCSV)
	case kind == "application/x-gzip" || kind == "application/x-rar-compressed":
		return invalid("This is a compressed file. Unpack it, and import what is inside.")
	case bytes.HasPrefix(start, []byte(`{\rtf`)):
		return unsupported("a word processor's document", writeCSV)
	case strings.HasPrefix(kind, "image/") && bytes.Contains(start, []byte{0, 0}): // "BMW" begins like one too.
		return unsupported("a picture", writeCSV)
	}
	return nil
}
