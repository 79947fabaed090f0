// Package geoip owns the lookup of a visitor's place in an mmdb file, and
// following that file as it changes.
package geoip

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/netip"
	"os"
	"sync/atomic"
	"time"
)

const pollInterval = time.Second

// Place is where an address is. Whatever is unknown is zero.
type Place struct {
	// Country is an upper-case ISO 3166-1 code.
	Country [2]byte
	// Region and City are English names.
	Region, City string
}

// Locator finds places. Locate is safe for concurrent use.
type Locator struct {
	path    string
	log     *slog.Logger
	current atomic.Pointer[database]

	// Only Open and then Watch touch these.
	seen        os.FileInfo
	lastProblem string
}

// Open loads the database at path. With an empty path, or until the file is
// there and valid, every place is unknown.
func Open(path string, log *slog.Logger) *Locator {
	l := &Locator{path: path, log: log}
	l.reload()
	return l
}

// Watch picks up changes to the file until ctx ends. Run it at most once.
func (l *Locator) Watch(ctx context.Context) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			l.reload()
		}
	}
}

// Locate takes no lock, and allocates only for a record that is not cached.
func (l *Locator) Locate(addr netip.Addr) Place {
	db := l.current.Load()
	if db == nil || !addr.IsValid() {
		return Place{}
	}
	return db.locate(addr.Unmap())
}

func (l *Locator) reload() {
	if l.path == "" {
		return
	}
	err := l.loadIfChanged()
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		l.lastProblem = ""
	} else if err.Error() != l.lastProblem {
		l.lastProblem = err.Error()
		l.log.Warn("cannot load the GeoIP database; keeping the last one, if any", "file", l.path, "error", err)
	}
}

func (l *Locator) loadIfChanged() error {
	info, err := os.Stat(l.path)
	if err != nil {
		return err
	}
	if l.seen != nil && os.SameFile(l.seen, info) && l.seen.Size() == info.Size() &&
		l.seen.ModTime().Equal(info.ModTime()) {
		return nil
	}
	// A copy in memory, since a mapped file that is overwritten faults.
	data, err := os.ReadFile(l.path)
	if err != nil {
		return err
	}
	// A file this fresh could change again under the same timestamp.
	l.seen = nil
	if time.Since(info.ModTime()).Abs() > pollInterval/10 {
		l.seen = info
	}
	db, err := openDatabase(data)
	if err != nil {
		return err
	}
	l.current.Store(db)
	l.log.Info("loaded the GeoIP database", "file", l.path,
		"type", db.reader.Metadata.DatabaseType, "built", db.reader.Metadata.BuildTime().UTC())
	return nil
}
