package clicklog

import (
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
)

const patience, poll = 30 * time.Second, 5 * time.Millisecond

func openWriter(t *testing.T, options Options, write func(*os.File, []byte) (int, error)) *Writer {
	t.Helper()
	options.Log = slog.New(slog.DiscardHandler)
	w, err := open(options, write)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, w.Close()) })
	return w
}

// visitorsIn counts how often each visitor stands in the folder's log.
func visitorsIn(t *testing.T, dir string) map[uint64]int {
	t.Helper()
	seen := map[uint64]int{}
	for _, segment := range list(t, dir) {
		data, err := os.ReadFile(segment.Path)
		require.NoError(t, err)
		Scan(segment.ID, data, true, func(e Event) { seen[e.Visitor]++ })
	}
	return seen
}

func list(t *testing.T, dir string) []Segment {
	t.Helper()
	segments, err := List(dir)
	require.NoError(t, err)
	return segments
}

func awaitCount(t *testing.T, counter *atomic.Int64, want int64) {
	t.Helper()
	require.Eventually(t, func() bool { return counter.Load() == want }, patience, poll)
}

func isSealed(t *testing.T, s Segment) bool {
	t.Helper()
	file, sealed, err := s.Open()
	require.NoError(t, err)
	require.NoError(t, file.Close())
	return sealed
}

func TestConcurrentAppendsAreEachWrittenOnce(t *testing.T) {
	const callers, each = 8, 5000
	dir := filepath.Join(t.TempDir(), "not", "yet")
	w := openWriter(t, Options{Dir: dir}, (*os.File).Write)
	var group sync.WaitGroup
	for caller := range uint64(callers) {
		group.Go(func() {
			for i := range uint64(each) {
				w.Append(caller, &Event{Visitor: caller*each + i})
			}
		})
	}
	group.Wait()
	require.NoError(t, w.Close())

	require.Len(t, visitorsIn(t, dir), callers*each)
	require.EqualValues(t, callers*each, w.counts.written.Load())
}

func TestAppendDoesNotAllocate(t *testing.T) {
	w := openWriter(t, Options{Dir: t.TempDir()}, (*os.File).Write)
	event := &Event{At: time.Now(), City: "Accra", UserAgent: []byte("Firefox")}
	require.Zero(t, testing.AllocsPerRun(5000, func() { w.Append(0, event) }))
}

func TestASegmentIsSealedWhenItsWriterMovesOn(t *testing.T) {
	dir := t.TempDir()
	var ahead atomic.Int64
	w := openWriter(t, Options{
		Dir: dir, Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) },
	}, (*os.File).Write)
	w.Append(0, &Event{})
	awaitCount(t, &w.counts.written, 1)
	segment := list(t, dir)[0]
	require.False(t, isSealed(t, segment))

	ahead.Store(int64(segmentAge))
	require.Eventually(t, func() bool { return isSealed(t, segment) }, patience, poll)
}

func TestAFullDiskDropsAndCountsThenRecovers(t *testing.T) {
	dir := t.TempDir()
	var full atomic.Bool
	full.Store(true)
	w := openWriter(t, Options{Dir: dir}, func(file *os.File, data []byte) (int, error) {
		if !full.Load() {
			return file.Write(data)
		}
		written, _ := file.Write(data[:headerBytes+3])
		return written, syscall.ENOSPC
	})
	w.Append(0, &Event{Visitor: 1})
	w.Append(0, &Event{Visitor: 2})
	awaitCount(t, &w.counts.dropped[diskError], 2)

	full.Store(false)
	w.Append(0, &Event{Visitor: 3})
	require.NoError(t, w.Close())
	require.Equal(t, map[uint64]int{3: 1}, visitorsIn(t, dir))
}

func TestAStuckDiskHoldsUpNoAppendAndEveryDropIsCounted(t *testing.T) {
	const appended = 20_000 // more than the buffers hold
	dir, unstuck := t.TempDir(), make(chan struct{})
	w := openWriter(t, Options{Dir: dir}, func(file *os.File, data []byte) (int, error) {
		<-unstuck
		return file.Write(data)
	})
	agent := make([]byte, maxUserAgent)
	for i := range uint64(appended) {
		w.Append(0, &Event{Visitor: i, UserAgent: agent})
	}
	close(unstuck)
	require.NoError(t, w.Close())

	dropped := int(w.counts.dropped[bufferFull].Load())
	require.Positive(t, dropped)
	require.Len(t, visitorsIn(t, dir), appended-dropped)
}

func TestADeletedFolderIsMadeAgain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "clicks")
	w := openWriter(t, Options{Dir: dir}, (*os.File).Write)
	w.Append(0, &Event{Visitor: 1})
	awaitCount(t, &w.counts.written, 1)
	require.NoError(t, os.RemoveAll(dir))
	require.Eventually(t, func() bool { return w.current.Load() == nil }, patience, poll)

	w.Append(0, &Event{Visitor: 2})
	require.NoError(t, w.Close())
	require.Equal(t, map[uint64]int{2: 1}, visitorsIn(t, dir))
}

func TestTheOldestSegmentsGoWhenTheLogIsTooOldOrTooLarge(t *testing.T) {
	dir := t.TempDir()
	for visitor, age := range []time.Duration{8 * 24 * time.Hour, 3 * time.Hour, 2 * time.Hour, time.Hour} {
		id := uuid.New()
		path, then := filepath.Join(dir, SegmentName(id)), time.Now().Add(-age)
		require.NoError(t, os.WriteFile(path, AppendRecord(nil, id, &Event{Visitor: uint64(visitor)}), 0o600))
		require.NoError(t, os.Chtimes(path, then, then))
	}
	notes := filepath.Join(dir, "notes.txt")
	require.NoError(t, os.WriteFile(notes, make([]byte, 1000), 0o600))

	const limit = 2 * (headerBytes + minPayload)
	w := openWriter(t, Options{Dir: dir, MaxBytes: limit}, (*os.File).Write)
	awaitCount(t, &w.counts.backlog, limit)
	require.Equal(t, map[uint64]int{2: 1, 3: 1}, visitorsIn(t, dir))
	require.Equal(t, []int64{1, 1}, []int64{w.counts.dropped[tooOld].Load(), w.counts.dropped[tooLarge].Load()})
	require.FileExists(t, notes)
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	_, err := Open(Options{})
	require.ErrorContains(t, err, "needs a folder")
	_, err = Open(Options{Dir: t.TempDir(), MaxAge: -1})
	require.ErrorContains(t, err, "negative")
}
