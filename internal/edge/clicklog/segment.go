package clicklog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/uuid"
)

// Version is the format that this program writes and reads. It stands in each segment's name, where
// no torn write can damage it.
const Version = 1

const (
	segmentSuffix = ".clicks"
	unnamedSuffix = ".new"
)

// Segment is one file of the log, named ID.vVERSION.clicks.
type Segment struct {
	ID       uuid.UUID
	Version  int
	Path     string
	Size     int64
	Modified time.Time
}

// List returns the segments in a folder, oldest first. A folder that is not there yet has none.
func List(dir string) ([]Segment, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var segments []Segment
	for _, entry := range entries {
		id, version, ok := parseName(entry.Name())
		if !ok || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil { // else it has just been deleted
			segments = append(segments,
				Segment{id, version, filepath.Join(dir, entry.Name()), info.Size(), info.ModTime()})
		}
	}
	slices.SortFunc(segments, func(a, b Segment) int { return a.Modified.Compare(b.Modified) })
	return segments, nil
}

// SegmentName returns the file name of a segment in today's format.
func SegmentName(id uuid.UUID) string { return fmt.Sprintf("%s.v%d%s", id, Version, segmentSuffix) }

func parseName(name string) (id uuid.UUID, version int, ok bool) {
	stem, ok := strings.CutSuffix(name, segmentSuffix)
	idText, versionText, _ := strings.Cut(stem, ".v")
	id, idErr := uuid.Parse(idText)
	version, versionErr := strconv.Atoi(versionText)
	return id, version, ok && idErr == nil && versionErr == nil
}

// Open opens the segment for reading. A sealed one has no writer and never grows again: the writer's
// lock ends when it moves on or dies.
func (s Segment) Open() (file *os.File, sealed bool, err error) {
	if file, err = os.Open(s.Path); err != nil {
		return nil, false, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if err != nil && !errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, false, errors.Join(fmt.Errorf("lock %s: %w", s.Path, err), file.Close())
	}
	return file, err == nil, nil
}

// openSegment is the segment that a writer is filling.
type openSegment struct {
	id    uuid.UUID
	path  string
	file  *os.File
	begun time.Time
	size  int64
}

// createSegment locks the file before naming it, so that no reader takes it for sealed.
func createSegment(dir string, now time.Time) (*openSegment, error) {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	s := &openSegment{id: uuid.New(), begun: now}
	s.path = filepath.Join(dir, SegmentName(s.id))
	unnamed := s.path + unnamedSuffix
	var err error
	if s.file, err = os.OpenFile(unnamed, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640); err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(s.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		err = os.Rename(unnamed, s.path)
	}
	if err != nil {
		return nil, errors.Join(err, s.file.Close(), os.Remove(unnamed))
	}
	return s, nil
}

// removed reports whether someone has deleted the file, so that what is written to it goes nowhere.
func (s *openSegment) removed() bool {
	_, err := os.Stat(s.path)
	return errors.Is(err, fs.ErrNotExist)
}

// seal makes the segment durable and gives up its lock.
func (s *openSegment) seal() error {
	if s.size == 0 {
		_ = os.Remove(s.path) // The shipper deletes it otherwise.
		return s.file.Close()
	}
	return errors.Join(syncFile(s.file), s.file.Close())
}
