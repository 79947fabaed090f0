package linkfile

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// sharedStrings keeps a workbook's texts on disk, as there can be millions.
type sharedStrings struct {
	// bounds has where each text starts, and then where the last ends.
	texts, bounds spool
	count         int
}

func loadSharedStrings(ctx context.Context, b *workbook) (*sharedStrings, error) {
	s := new(sharedStrings)
	if err := s.load(ctx, b); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *sharedStrings) load(ctx context.Context, b *workbook) error {
	if err := errors.Join(s.texts.create(), s.bounds.create()); err != nil {
		return fmt.Errorf("make room for a workbook's texts: %w", err)
	}
	// A bufio.Writer keeps its first error for Flush.
	texts, bounds := bufio.NewWriter(s.texts.file), bufio.NewWriter(s.bounds.file)
	_, _ = bounds.Write(make([]byte, 4))
	var item cellText
	var end uint32
	err := b.tokens(ctx, b.stringsPart, func(token xml.Token) error {
		item.add(token)
		if e, ok := token.(xml.EndElement); ok && e.Name.Local == "si" {
			n, _ := texts.WriteString(item.take())
			end += uint32(n)
			_, _ = bounds.Write(binary.LittleEndian.AppendUint32(bounds.AvailableBuffer(), end))
			s.count++
		}
		return nil
	})
	if err != nil {
		return err
	}
	return errors.Join(texts.Flush(), bounds.Flush())
}

func (s *sharedStrings) at(index string) (string, error) {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= s.count {
		return "", errDamaged
	}
	var bounds [8]byte
	if err := s.bounds.read(bounds[:], int64(i)*4); err != nil {
		return "", err
	}
	start, end := binary.LittleEndian.Uint32(bounds[:]), binary.LittleEndian.Uint32(bounds[4:])
	text := make([]byte, end-start)
	err = s.texts.read(text, int64(start))
	return string(text), err
}

func (s *sharedStrings) close() {
	if s != nil {
		s.texts.file.Close()
		s.bounds.file.Close()
	}
}

const pageBytes = 4 << 10

// spool is a temporary file with a cache of its pages.
type spool struct {
	file  *os.File
	pages [512]struct {
		start int64
		data  []byte
	}
}

// create unlinks the file at once, so that a crash leaves nothing behind.
func (s *spool) create() (err error) {
	if s.file, err = os.CreateTemp("", "waypost-workbook-"); err != nil {
		return err
	}
	return os.Remove(s.file.Name())
}

func (s *spool) read(into []byte, offset int64) error {
	for len(into) > 0 {
		page, start := &s.pages[offset/pageBytes%int64(len(s.pages))], offset-offset%pageBytes
		if page.data == nil || page.start != start {
			if page.data == nil {
				page.data = make([]byte, pageBytes)
			}
			if _, err := s.file.ReadAt(page.data, start); err != nil && !errors.Is(err, io.EOF) {
				return fmt.Errorf("read a workbook's texts: %w", err)
			}
			page.start = start
		}
		n := copy(into, page.data[offset-start:])
		into, offset = into[n:], offset+int64(n)
	}
	return nil
}

// cellText gathers a value or the runs of a text, without its guide to pronunciation.
type cellText struct {
	text             []byte
	inText, phonetic bool
}

func (c *cellText) add(token xml.Token) {
	switch token := token.(type) {
	case xml.StartElement:
		c.phonetic = c.phonetic || token.Name.Local == "rPh"
		c.inText = token.Name.Local == "t" || token.Name.Local == "v"
	case xml.EndElement:
		c.phonetic = c.phonetic && token.Name.Local != "rPh"
		c.inText = false
	case xml.CharData:
		if c.inText && !c.phonetic && len(c.text) < maxRecordBytes {
			c.text = append(c.text, token...)
		}
	}
}

var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (c *cellText) take() string {
	text := string(c.text)
	if c.text = c.text[:0]; !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16) // The pattern has checked it.
		return string(rune(code))
	})
}
