package clicklog

import (
	"io"
	"os"
	"path/filepath"
	"time"
)

func (w *Writer) keepTrimming() {
	ticker := time.NewTicker(trimEvery)
	defer ticker.Stop()
	for {
		w.trim()
		select {
		case <-ticker.C:
		case <-w.closing:
			return
		}
	}
}

// trim deletes the oldest sealed segments until the folder is within its limits.
func (w *Writer) trim() {
	segments, err := List(w.options.Dir)
	if err != nil {
		return // The next write fails too, and says why.
	}
	var total int64
	for _, s := range segments {
		total += s.Size
	}
	trimDelivered(w.options.Dir, w.options.MaxBytes-total)
	oldest := w.options.Now().Add(-w.options.MaxAge)
	for _, s := range segments {
		reason := tooOld
		if !s.Modified.Before(oldest) {
			if total <= w.options.MaxBytes {
				break
			}
			reason = tooLarge
		}
		if events, ok := discard(s); ok {
			total -= s.Size
			w.counts.dropped[reason].Add(events)
			w.options.Log.Warn("deleted clicks that the shipper had not finished", "clicks", events, "reason",
				reasons[reason])
		}
	}
	w.counts.backlog.Store(total)
	removeLeft(w.options.Dir, segmentSuffix+unnamedSuffix, time.Hour)
	removeLeft(w.options.Dir, tallySuffix+unnamedSuffix, time.Hour)
	removeLeft(w.options.Dir, tallySuffix, tallyLifetime)
}

// discard deletes a segment if it is sealed, and counts its events.
func discard(s Segment) (events int64, ok bool) {
	file, sealed, err := s.Open()
	if err != nil {
		return 0, false
	}
	defer file.Close()
	if !sealed || os.Remove(s.Path) != nil {
		return 0, false
	}
	data, _ := io.ReadAll(io.LimitReader(file, segmentBytes+shardBytes)) // What cannot be read goes uncounted.
	Scan(s.ID, data, true, func(Event) { events++ })
	return events, true
}

// removeLeft deletes the small files of writers that died, or that no shipper came for.
func removeLeft(dir, suffix string, age time.Duration) {
	names, _ := filepath.Glob(filepath.Join(dir, "*"+suffix))
	for _, name := range names {
		if info, err := os.Stat(name); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(name)
		}
	}
}
