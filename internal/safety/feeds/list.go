package feeds

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	downloadTimeout = 15 * time.Minute
	maxListBytes    = 1 << 30
	maxEntryBytes   = 1 << 20
	// A few odd entries must not hold back a list, but more than one in this many is another format.
	entriesPerOddOne = 10
)

var (
	errTooLarge  = errors.New("the list is too large")
	errLongEntry = errors.New("the list is malformed: an entry has no end")
)

type list struct {
	endpoint
	every    time.Duration
	threat   Threat
	read     func(file io.Reader, each func(entry string) error) error
	maxBytes int64
}

func (l *list) Every() time.Duration { return l.every }

func (l *list) Download(ctx context.Context, each func(url string, threat Threat) error) error {
	if err := l.download(ctx, each); err != nil {
		return l.failure(err)
	}
	return nil
}

func (l *list) download(ctx context.Context, each func(string, Threat) error) error {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	response, err := l.get(ctx, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, packed, err := textOf(response.Body)
	if err != nil {
		return err
	}
	file := &meter{text: text, left: l.maxBytes}
	var urls, odd int
	err = l.read(file, func(entry string) error {
		file.sinceEntry = 0
		if entry = strings.TrimSpace(entry); !isURL(entry) {
			odd++
			return nil
		}
		urls++
		return each(entry, l.threat)
	})
	switch {
	case err != nil:
		return err
	case odd > 1 && odd*entriesPerOddOne > urls:
		return fmt.Errorf("the list is malformed: %d of its %d entries are not URLs", odd, odd+urls)
	case urls == 0:
		return errors.New("the list has no entries")
	case !packed && !hasKnownEnd(response) && file.last != '\n' && file.last != ']':
		return errors.New("the list is cut short")
	}
	return nil
}

// hasKnownEnd is false for a body that ends whenever its connection does.
func hasKnownEnd(r *http.Response) bool {
	return r.ContentLength >= 0 || len(r.TransferEncoding) > 0 || r.Uncompressed || r.ProtoMajor > 1
}

// textOf undoes gzip and a byte-order mark, and refuses a web page.
func textOf(body io.Reader) (text io.Reader, packed bool, err error) {
	raw := bufio.NewReader(body)
	text = raw
	magic, err := peek(raw, 2)
	if err != nil {
		return nil, false, err
	}
	if packed = magic == "\x1f\x8b"; packed {
		if text, err = gzip.NewReader(raw); err != nil {
			return nil, false, err
		}
	}
	decoded := bufio.NewReader(transform.NewReader(text, xunicode.BOMOverride(transform.Nop)))
	start, err := peek(decoded, 512)
	if strings.HasPrefix(strings.TrimSpace(start), "<") {
		return nil, false, errors.New("answered with a web page, not a list")
	}
	return decoded, packed, err
}

func peek(r *bufio.Reader, n int) (string, error) {
	start, err := r.Peek(n)
	if errors.Is(err, io.EOF) {
		err = nil
	} else if err != nil {
		err = unreadable(err)
	}
	return string(start), err
}

func isURL(entry string) bool {
	scheme, rest, _ := strings.Cut(entry, "://")
	return (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")) && rest != "" &&
		utf8.ValidString(rest) && !strings.ContainsFunc(rest, unicode.IsControl)
}

// meter bounds the file, and what a reader can gather in memory while it looks for an entry's end.
type meter struct {
	text       io.Reader
	left       int64
	sinceEntry int
	last       byte
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.text.Read(p)
	m.left, m.sinceEntry = m.left-int64(n), m.sinceEntry+n
	switch {
	case m.left < 0:
		return 0, errTooLarge
	case m.sinceEntry > maxEntryBytes:
		return 0, errLongEntry
	case n > 0:
		m.last = p[n-1]
	}
	return n, err
}
