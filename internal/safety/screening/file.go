package screening

import (
	"crypto/sha256"
	"log/slog"
	"os"
	"sync"
	"time"
)

// blocklistFile follows the operator's file.
type blocklistFile struct {
	path string
	log  *slog.Logger

	mu      sync.Mutex
	list    *reading
	info    os.FileInfo // nil while the file's metadata cannot vouch for list
	failing bool
}

func openBlocklistFile(path string, log *slog.Logger) (*blocklistFile, error) {
	f := &blocklistFile{path: path, log: log.With("file", path), list: &reading{}}
	return f, f.refresh()
}

// current is empty where there is no file.
func (f *blocklistFile) current() *reading {
	if f == nil {
		return &reading{}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	err := f.refresh()
	if err != nil && !f.failing {
		f.log.Warn("cannot read the blocklist; keeping the last one", "error", err)
	}
	f.failing = err != nil
	return f.list
}

func (f *blocklistFile) refresh() error {
	now := time.Now()
	info, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	if f.info != nil && os.SameFile(f.info, info) && f.info.Size() == info.Size() &&
		f.info.ModTime().Equal(info.ModTime()) {
		return nil
	}
	data, err := os.ReadFile(f.path)
	if err != nil {
		return err
	}
	if sha256.Sum256(data) != f.list.digest {
		f.list = readBlocklist(data, f.list, f.log)
	}
	f.info = nil
	if settled(info.ModTime(), now) {
		f.info = info
	}
	return nil
}

// settled reports whether another write would get a different timestamp. File
// systems stamp with a coarse clock, some in steps of two seconds.
func settled(modified, now time.Time) bool {
	tick := 25 * time.Millisecond
	if modified.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return now.Sub(modified).Abs() > tick
}
