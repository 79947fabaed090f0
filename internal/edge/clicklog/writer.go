package clicklog

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	defaultMaxBytes = 10 << 30
	defaultMaxAge   = 7 * 24 * time.Hour

	shardCount = 16
	shardBytes = 512 << 10

	writeEvery   = 50 * time.Millisecond
	syncEvery    = time.Second
	trimEvery    = 5 * time.Second
	segmentBytes = 16 << 20
	segmentAge   = time.Hour
	closeTimeout = 5 * time.Second
)

// Options say where the log is and how much of it to keep. Only Dir is required.
type Options struct {
	Dir      string
	MaxBytes int64         // of the whole folder; 10 GiB by default
	MaxAge   time.Duration // 7 days by default
	Now      func() time.Time
	Log      *slog.Logger
}

// Writer appends events to the log. It is safe for concurrent use.
type Writer struct {
	shards  [shardCount]shard
	options Options
	write   func(*os.File, []byte) (int, error)
	counts  counts

	current atomic.Pointer[openSegment]
	spare   []byte // traded for each shard's buffer in turn
	failing bool
	filled  chan *openSegment

	closeOnce     sync.Once
	closing, done chan struct{}
}

type shard struct {
	mu      sync.Mutex
	records []byte
	_       [96]byte // keeps neighbours off one cache line
}

// Open returns a running writer. It does not touch the disk, so a bad one cannot keep a node from starting.
func Open(options Options) (*Writer, error) { return open(options, (*os.File).Write) }

func open(options Options, write func(*os.File, []byte) (int, error)) (*Writer, error) {
	if options.Dir == "" {
		return nil, errors.New("the click log needs a folder")
	}
	if options.MaxBytes < 0 || options.MaxAge < 0 {
		return nil, errors.New("the click log's size and age limits may not be negative")
	}
	options.MaxBytes = cmp.Or(options.MaxBytes, defaultMaxBytes)
	options.MaxAge = cmp.Or(options.MaxAge, defaultMaxAge)
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Now == nil {
		options.Now = time.Now
	}
	w := &Writer{
		options: options, write: write, spare: make([]byte, 0, shardBytes),
		filled: make(chan *openSegment, 4), closing: make(chan struct{}), done: make(chan struct{}),
	}
	for i := range w.shards {
		w.shards[i].records = make([]byte, 0, shardBytes)
	}
	go w.claimFolder()
	go w.keepWriting()
	go w.keepSyncing()
	go w.keepTrimming()
	return w, nil
}

// Append copies the event into memory; it neither waits for the disk nor allocates. Callers with
// different shard numbers, such as their connection's, seldom share a lock. When every buffer is
// full, the event is dropped and counted.
func (w *Writer) Append(shard uint64, e *Event) {
	for i := range uint64(shardCount) {
		s := &w.shards[(shard+i)%shardCount]
		s.mu.Lock()
		if cap(s.records)-len(s.records) >= maxRecord {
			s.records = appendUnsigned(s.records, e)
			s.mu.Unlock()
			return
		}
		s.mu.Unlock()
	}
	w.counts.dropped[bufferFull].Add(1)
}

// Close writes out what was appended before it, and seals the segment. It gives up on a stuck disk.
func (w *Writer) Close() error {
	w.closeOnce.Do(func() { close(w.closing) })
	select {
	case <-w.done:
		return nil
	case <-time.After(closeTimeout):
		return errors.New("the click log's disk is stuck: the last clicks may be lost")
	}
}

func (w *Writer) keepWriting() {
	defer close(w.filled)
	ticker := time.NewTicker(writeEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			w.writeOut()
		case <-w.closing:
			w.writeOut()
			w.rotate()
			return
		}
	}
}

func (w *Writer) writeOut() {
	if s := w.current.Load(); s != nil &&
		(w.options.Now().Sub(s.begun) >= min(segmentAge, w.options.MaxAge) || s.removed()) {
		w.rotate()
	}
	for i := range w.shards {
		s := &w.shards[i]
		s.mu.Lock()
		records := s.records
		if len(records) > 0 {
			s.records, w.spare = w.spare[:0], records
		}
		s.mu.Unlock()
		if len(records) == 0 {
			continue
		}
		written, err := w.store(records)
		kept := countWhole(records[:written])
		w.counts.written.Add(int64(kept))
		if err != nil {
			w.counts.dropped[diskError].Add(int64(countWhole(records) - kept))
		}
		w.report(err)
	}
}

func (w *Writer) store(records []byte) (written int, err error) {
	s := w.current.Load()
	if s == nil {
		if s, err = createSegment(w.options.Dir, w.options.Now()); err != nil {
			return 0, err
		}
		w.current.Store(s)
	}
	sign(records, s.id)
	written, err = w.write(s.file, records)
	s.size += int64(written)
	// Small segments under a small limit, since only whole ones can be deleted.
	if err != nil || s.size >= min(segmentBytes, w.options.MaxBytes/4) {
		w.rotate()
	}
	return written, err
}

func (w *Writer) rotate() {
	if s := w.current.Swap(nil); s != nil {
		w.filled <- s
	}
}

// report logs the start and the end of a spell of failures.
func (w *Writer) report(err error) {
	switch {
	case err != nil && !w.failing:
		w.options.Log.Error("dropping clicks: the log cannot be written", "error", err)
	case err == nil && w.failing:
		w.options.Log.Info("the click log is being written again")
	}
	w.failing = err != nil
}

// keepSyncing runs apart from the writes, which a slow fsync would otherwise hold up.
func (w *Writer) keepSyncing() {
	defer close(w.done)
	ticker := time.NewTicker(syncEvery)
	defer ticker.Stop()
	for {
		var err error
		select {
		case s, more := <-w.filled:
			if !more {
				return
			}
			err = s.seal()
		case <-ticker.C:
			if s := w.current.Load(); s != nil {
				err = syncFile(s.file)
			}
		}
		if err != nil {
			w.counts.syncErrors.Add(1)
		}
	}
}
