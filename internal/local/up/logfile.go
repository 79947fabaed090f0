package up

import (
	"os"
	"path/filepath"
	"sync"
)

const logFileLimit = 10 << 20

// logFile keeps a store's output off the console. A full file replaces the one older file.
type logFile struct {
	path  string
	limit int64

	mu   sync.Mutex
	file *os.File
}

func (l *logFile) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
			return 0, err
		}
		file, err := os.OpenFile(l.path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
		if err != nil {
			return 0, err
		}
		l.file = file
	}
	n, err := l.file.Write(p)
	if err != nil {
		return n, err
	}
	info, err := l.file.Stat()
	if err != nil || info.Size() < l.limit {
		return n, err
	}
	l.release()
	return n, os.Rename(l.path, l.path+".1")
}

func (l *logFile) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.release()
}

func (l *logFile) release() {
	if l.file != nil {
		_ = l.file.Close()
		l.file = nil
	}
}
