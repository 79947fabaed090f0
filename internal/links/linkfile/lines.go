package linkfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
)

type line struct {
	text, ending string
	// overlong means that text is only the line's start.
	overlong bool
}

// lines reads lines that end in LF, CRLF or CR, and can look ahead.
type lines struct {
	scanner *bufio.Scanner
	ahead   []line
	// number is that of the line at peek(0).
	number int
	// buffer saves each record's csv.Reader from making one.
	buffer *bufio.Reader
}

func newLines(text io.Reader) *lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, 64<<10), 2*maxRecordBytes)
	scanner.Split(splitLine)
	return &lines{scanner: scanner, number: 1, buffer: bufio.NewReader(nil)}
}

// splitLine keeps the ending, and gives a line that is too long in pieces without one.
func splitLine(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && len(data) > 0 && (atEOF || len(data) > maxRecordBytes):
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		end++
	}
	return end + 1, data[:end+1], nil
}

func (l *lines) peek(n int) (line, bool) {
	for len(l.ahead) <= n {
		if !l.scanner.Scan() {
			return line{}, false
		}
		piece := l.scanner.Text()
		length := len(bytes.TrimRight(l.scanner.Bytes(), "\r\n"))
		next := line{text: piece[:length], ending: piece[length:], overlong: length > maxRecordBytes}
		for ended := next.ending != ""; next.overlong && !ended && l.scanner.Scan(); {
			ended = bytes.ContainsAny(l.scanner.Bytes(), "\r\n")
		}
		l.ahead = append(l.ahead, next)
	}
	return l.ahead[n], true
}

func (l *lines) drop(n int) {
	if l.number += n; n == len(l.ahead) {
		l.ahead = l.ahead[:0]
	} else {
		l.ahead = l.ahead[n:]
	}
}

func (l *lines) err() error {
	if err := l.scanner.Err(); err != nil {
		return fmt.Errorf("read the file: %w", err)
	}
	return nil
}
