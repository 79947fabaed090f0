package linkfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"waypost/internal/core/fault"
)

// textFile is in UTF-8, unless a byte order mark or a person says otherwise.
type textFile struct {
	file io.ReaderAt
	size int64
	// named is nil for UTF-8.
	named encoding.Encoding
}

// CheckEncoding refuses a label that the WHATWG's Encoding Standard does not have. The empty one is UTF-8.
func CheckEncoding(label string) error {
	_, err := encodingOf(label)
	return err
}

func encodingOf(label string) (named encoding.Encoding, err error) {
	if label == "" {
		return named, nil
	}
	found, err := htmlindex.Get(label)
	if err != nil || found == encoding.Replacement {
		return nil, fault.At("encoding", fault.InvalidInput,
			"%.40q is not an encoding that can be read. Use a name such as windows-1252 or shift_jis.", label)
	} else if found != unicode.UTF8 {
		named = found
	}
	return named, nil
}

func (t textFile) reader() io.Reader {
	decoder := transform.Nop.(transform.Transformer)
	if t.named != nil {
		decoder = t.named.NewDecoder()
	}
	return transform.NewReader(io.NewSectionReader(t.file, 0, t.size), unicode.BOMOverride(decoder))
}

func (t textFile) start() ([]byte, error) {
	start, err := io.ReadAll(io.LimitReader(t.reader(), sniffBytes))
	if err != nil {
		return nil, fmt.Errorf("read the file: %w", err)
	}
	return start, nil
}

// wrongEncoding names the first line that is not text in the file's encoding, if there is one.
func (t textFile) wrongEncoding(ctx context.Context) (question string, err error) {
	number, wrong := 1, false
	in := newLines(transform.NewReader(t.reader(), encoding.UTF8Validator))
	for next, ok := in.peek(0); ok && !wrong && ctx.Err() == nil; next, ok = in.peek(0) {
		// A decoder writes U+FFFD for what it cannot read. Taken for UTF-8, ISO-2022 has escapes and UTF-16 has NULs.
		wrong = t.named != nil && strings.ContainsRune(next.text, utf8.RuneError) ||
			strings.Contains(next.text, "\x1b$") ||
			number == 1 && strings.Count(strings.Trim(next.text, "\x00"), "\x00") > 1
		if in.drop(1); next.ending != "" && !wrong {
			number++
		}
	}
	if err := in.err(); !wrong && !errors.Is(err, encoding.ErrInvalidUTF8) {
		return "", errors.Join(err, ctx.Err())
	}
	name := "UTF-8"
	if t.named != nil {
		name, _ = htmlindex.Name(t.named)
	}
	return fmt.Sprintf("The file's encoding is not %s: line %d cannot be read in it. Name the encoding, such as "+
		"windows-1252, windows-1251 or shift_jis, or save the file as CSV UTF-8.", name, number), nil
}

// undecoded returns a few cells that are not plain text in UTF-8, as they are in the file, to try encodings on.
func (t textFile) undecoded() (cells [][]byte) {
	in := bufio.NewScanner(io.NewSectionReader(t.file, 0, t.size))
	in.Buffer(nil, 2*maxRecordBytes)
	for in.Split(splitLine); len(cells) < 4 && in.Scan(); {
		if line := in.Bytes(); bytes.Count(line, []byte{0}) > 1 { // No cell of it can be told apart.
			return [][]byte{bytes.Clone(line[:min(len(line), 120)&^1])}
		} else if utf8.Valid(line) {
			continue
		}
		for cell := range bytes.FieldsFuncSeq(in.Bytes(), func(r rune) bool {
			return strings.ContainsRune(",;\t\"\r\n", r)
		}) {
			cell = cell[:min(len(cell), 120)]
			if !utf8.Valid(cell) && len(cells) < 4 && !slices.ContainsFunc(cells, func(c []byte) bool {
				return bytes.Equal(c, cell)
			}) {
				cells = append(cells, bytes.Clone(cell))
			}
		}
	}
	return cells
}
