// Package backup owns the backup file: writing a snapshot of Postgres to one, and loading one into an
// empty database. Package recovery does what must follow. docs/formats.md describes the file.
package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"waypost/migrations"
)

const (
	// Format is the layout that this release writes and reads.
	Format = 1

	maxManifestBytes = 64 << 10
)

// Manifest is a backup's first line.
type Manifest struct {
	Format   int       `json:"waypostBackup"`
	Schema   int64     `json:"schema"`
	Postgres int       `json:"postgres"`
	TakenAt  time.Time `json:"takenAt"`
	// Secrets are those that `waypost up` made for itself. Other installations keep their own.
	Secrets json.RawMessage `json:"secrets,omitempty"`
}

// Archive is a backup that has been read to its end, and found whole.
type Archive struct {
	Manifest
	dump  *io.SectionReader
	spool *os.File
}

var errDamaged = errors.New("the backup is cut short or damaged: its checksum does not match")

// Open checks a backup. One that comes through a pipe is kept in the temporary folder until Close.
func Open(source *os.File) (_ *Archive, err error) {
	a := &Archive{}
	defer func() {
		if err != nil {
			a.Close()
		}
	}()
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	size := info.Size()
	if !info.Mode().IsRegular() {
		if size, err = a.spoolFrom(source); err != nil {
			return nil, fmt.Errorf("copy the backup to %s: %w", os.TempDir(), err)
		}
		source = a.spool
	}
	line, _ := bufio.NewReader(io.NewSectionReader(source, 0, maxManifestBytes)).ReadBytes('\n')
	if err := a.parse(line); err != nil {
		return nil, err
	}
	dumpBytes := size - int64(len(line)) - sha256.Size
	if dumpBytes <= 0 {
		return nil, errDamaged
	}
	a.dump = io.NewSectionReader(source, int64(len(line)), dumpBytes)
	return a, verify(source, size-sha256.Size)
}

// Close frees the copy of a piped backup.
func (a *Archive) Close() {
	if a.spool != nil {
		_ = a.spool.Close()
	}
}

func (a *Archive) spoolFrom(pipe io.Reader) (size int64, err error) {
	if a.spool, err = os.CreateTemp("", "waypost-restore-"); err != nil {
		return 0, err
	}
	if err := os.Remove(a.spool.Name()); err != nil { // Nameless, it goes with the process, however that ends.
		return 0, err
	}
	return io.Copy(a.spool, pipe)
}

func (m *Manifest) parse(line []byte) error {
	err := json.Unmarshal(line, m) // A later format may change the other fields' types.
	switch {
	case m.Format > Format:
		return fmt.Errorf("the backup has format %d, and this release reads up to %d: use a newer release of Waypost", m.Format, Format)
	case err != nil || m.Format < 1:
		return errors.New("this is not a Waypost backup, or its first line is damaged")
	case m.Schema > migrations.Latest():
		return fmt.Errorf("the backup has schema version %d, and this release reads up to %d: use a newer release of Waypost", m.Schema, migrations.Latest())
	}
	return nil
}

func verify(source io.ReaderAt, signedBytes int64) error {
	sum, stored := sha256.New(), make([]byte, sha256.Size)
	_, err := io.Copy(sum, io.NewSectionReader(source, 0, signedBytes))
	if err == nil {
		_, err = source.ReadAt(stored, signedBytes)
	}
	if err == nil && !bytes.Equal(sum.Sum(nil), stored) {
		return errDamaged
	}
	return err
}

// write ends with the checksum, so that a backup which failed halfway is never taken for a whole one.
func write(out io.Writer, manifest Manifest, dump func(io.Writer) error) error {
	sum := sha256.New()
	signed := io.MultiWriter(out, sum)
	if err := json.NewEncoder(signed).Encode(manifest); err != nil {
		return err
	}
	if err := dump(signed); err != nil {
		return err
	}
	_, err := out.Write(sum.Sum(nil))
	return err
}
