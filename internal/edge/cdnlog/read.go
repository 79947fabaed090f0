package cdnlog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/geoip"
)

const maxLineBytes = 256 << 10

var gzipMagic = []byte{0x1f, 0x8b}

// Reader turns log files into lines with no address.
type Reader struct {
	Visitors *clicklog.VisitorHasher
	Places   *geoip.Locator
}

// Report says what a file held that was not sent.
type Report struct {
	// Damaged counts the lines that could not be read. The lost rest of a gzip stream counts as one.
	Damaged      int
	FirstProblem string
	// HeldBack means that the file ends in something that may not be whole yet.
	HeldBack bool
}

func (r *Report) note(line int, problem error) {
	if errors.Is(problem, errMayGrow) {
		r.HeldBack = true
	} else if r.Damaged++; r.Damaged == 1 {
		r.FirstProblem = fmt.Sprintf("line %d: %v", line, problem)
	}
}

// Read sends the redirects in a log of either CDN, gzipped or not. settled says that nothing is still
// writing it. Damage is skipped and reported; only the disk's errors and those of send are returned.
func (r *Reader) Read(file io.Reader, settled bool, send func(Batch) error) (report Report, err error) {
	text, zipped, end := decompress(file)
	var (
		p      parser
		batch  Batch
		number int
	)
	for end == nil {
		var line []byte
		var tooLong bool
		number++
		if line, tooLong, end = nextLine(text); end != nil && !errors.Is(end, io.EOF) {
			break
		}
		if tooLong {
			report.note(number, fmt.Errorf("it is longer than %d bytes", maxLineBytes))
		} else if err := r.take(&batch, &p, string(line), end != nil && !zipped && !settled); err != nil {
			report.note(number, err)
		}
		if len(batch.Lines) == batchLines {
			if err := send(batch); err != nil {
				return report, err
			}
			batch = Batch{}
		}
	}
	switch {
	case errors.Is(end, io.EOF):
	case errors.As(end, new(*fs.PathError)):
		return report, end
	case errors.Is(end, io.ErrUnexpectedEOF) && !settled:
		report.HeldBack = true
	default:
		report.note(max(number, 1), fmt.Errorf("the rest of the gzip stream cannot be read: %w", end))
	}
	if len(batch.Lines) > 0 {
		err = send(batch)
	}
	return report, err
}

func (r *Reader) take(batch *Batch, p *parser, text string, mayGrow bool) error {
	fields, err := p.parse(text, mayGrow)
	if err != nil || fields == nil {
		return err
	}
	req, err := fields.request()
	if err == nil && req.isRedirect() {
		batch.Lines = append(batch.Lines, r.line(&req))
	}
	return err
}

func decompress(file io.Reader) (text *bufio.Reader, zipped bool, err error) {
	text = bufio.NewReaderSize(file, maxLineBytes)
	start, err := text.Peek(len(gzipMagic))
	if !bytes.Equal(start, gzipMagic) {
		return text, false, err
	}
	inflated, err := gzip.NewReader(text)
	if err != nil {
		return nil, true, err
	}
	return bufio.NewReaderSize(inflated, maxLineBytes), true, nil
}

// nextLine passes over all of a line that does not fit the buffer.
func nextLine(text *bufio.Reader) (line []byte, tooLong bool, err error) {
	for {
		if line, err = text.ReadSlice('\n'); !errors.Is(err, bufio.ErrBufferFull) {
			return line, tooLong, err
		}
		tooLong = true
	}
}
