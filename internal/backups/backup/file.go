// Package backup owns the backup file: writing a snapshot of Postgres to one, on demand and on a schedule, and
// loading one into an empty database. Package recovery does what must follow. docs/formats.md describes the file.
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

	"waypost/internal/backups/journal"
	"waypost/internal/clicks/chclicks"
	"waypost/internal/core/vault"
	"waypost/internal/local/up"
	"waypost/migrations"
)

const (
	// Format is the layout that this release writes. It reads every earlier one.
	Format = 2

	maxLineBytes = 64 << 10
)

// label is all that a backup shows without its key.
type label struct {
	Format int `json:"waypostBackup"`
	// Folder is the data folder of `waypost up` that was backed up. On the same machine, the key is there.
	Folder string `json:"folder,omitempty"`
}

// Manifest describes a backup.
type Manifest struct {
	label
	Schema   int64        `json:"schema"`
	Postgres int          `json:"postgres"`
	TakenAt  time.Time    `json:"takenAt"`
	Journal  journal.Mark `json:"journal"`
	Secrets  up.Secrets   `json:"secrets"`
	// Clicks is set if they are in ClickHouse. The dump is then the first of several pieces, parted by Boundary.
	Clicks   *chclicks.Snapshot `json:"clicks,omitempty"`
	Boundary string             `json:"boundary,omitempty"`
}

// Archive is a backup that has been read to its end, and found whole.
type Archive struct {
	Manifest
	// dump reads what follows the manifest, from its start.
	dump  func() (io.Reader, error)
	spool *os.File
}

var errDamaged = errors.New("the backup is cut short or damaged")

// Open checks a backup. One that is not a file is kept in the temporary folder until Close.
// keysOf is given the data folder that the backup names, if any.
func Open(source io.Reader, keysOf func(folder string) vault.Keys) (_ *Archive, err error) {
	a := &Archive{}
	defer func() {
		if err != nil {
			a.Close()
		}
	}()
	file, err := a.seekable(source)
	if err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(io.NewSectionReader(file, 0, maxLineBytes)).ReadBytes('\n')
	err = json.Unmarshal(line, &a.label)
	switch {
	case a.Format > Format:
		return nil, fmt.Errorf("the backup has format %d, and this release reads up to %d: %s", a.Format,
			Format, useNewer)
	case err != nil || a.Format < 1:
		return nil, errors.New("this is not a Waypost backup, or its first line is damaged")
	case a.Format == 1:
		err = a.openPlain(file, line)
	default:
		err = a.openEncrypted(file, line, keysOf(a.Folder))
	}
	if err == nil && a.Schema > migrations.Latest() {
		err = fmt.Errorf("the backup has schema version %d, and this release reads up to %d: %s",
			a.Schema, migrations.Latest(), useNewer)
	}
	return a, err
}

const useNewer = "use a newer release of Waypost"

// Close frees the copy of a piped backup.
func (a *Archive) Close() {
	if a.spool != nil {
		_ = a.spool.Close()
	}
}

func (a *Archive) seekable(source io.Reader) (_ *io.SectionReader, err error) {
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(file, 0, info.Size()), nil
		}
	}
	if a.spool, err = os.CreateTemp("", "waypost-restore-"); err != nil {
		return nil, err
	}
	if err := os.Remove(a.spool.Name()); err != nil { // Nameless, it goes with the process, however that ends.
		return nil, err
	}
	size, err := io.Copy(a.spool, source)
	if err != nil {
		return nil, fmt.Errorf("copy the backup to %s: %w", os.TempDir(), err)
	}
	return io.NewSectionReader(a.spool, 0, size), nil
}

func (a *Archive) openEncrypted(file *io.SectionReader, line []byte, keys vault.Keys) error {
	shown := a.label
	a.dump = func() (io.Reader, error) {
		plain, err := keys.Decrypt(io.NewSectionReader(file, int64(len(line)), file.Size()))
		if err != nil {
			return nil, err
		}
		dump := bufio.NewReader(plain)
		manifest, err := dump.ReadBytes('\n')
		if err != nil {
			return nil, err
		}
		a.Manifest = Manifest{}
		return dump, json.Unmarshal(manifest, &a.Manifest)
	}
	dump, err := a.dump()
	if errors.Is(err, vault.ErrWrongKey) {
		return fmt.Errorf("the backup is encrypted, and %w", err)
	} else if err == nil {
		_, err = io.Copy(io.Discard, dump)
	}
	if err != nil || a.label != shown {
		return errDamaged
	}
	return nil
}

// openPlain reads format 1: the manifest, the dump, and the SHA-256 of both.
func (a *Archive) openPlain(file *io.SectionReader, line []byte) error {
	signed := file.Size() - sha256.Size
	if json.Unmarshal(line, &a.Manifest) != nil || signed <= int64(len(line)) {
		return errDamaged
	}
	sum, stored := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, signed)); err != nil {
		return err
	}
	if _, err := file.ReadAt(stored, signed); err != nil || !bytes.Equal(sum.Sum(nil), stored) {
		return errDamaged
	}
	a.dump = func() (io.Reader, error) {
		return io.NewSectionReader(file, int64(len(line)), signed-int64(len(line))), nil
	}
	return nil
}

// write leaves the encryption unfinished if the dump fails, so that half a backup is never taken for a whole one.
func write(out io.Writer, keys vault.Keys, manifest Manifest, dump func(io.Writer) error) error {
	if err := json.NewEncoder(out).Encode(manifest.label); err != nil {
		return err
	}
	encrypted, err := keys.Encrypt(out)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(encrypted).Encode(manifest); err != nil {
		return err
	}
	if err := dump(encrypted); err != nil {
		return err
	}
	return encrypted.Close()
}
