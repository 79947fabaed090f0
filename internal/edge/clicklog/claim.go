package clicklog

import (
	"errors"
	"os"
	"syscall"
)

// claimFolder holds a shared lock on the folder until the log is closed. A node that has had no
// click yet has no open segment, and its shipper must wait for it all the same.
func (w *Writer) claimFolder() {
	if os.MkdirAll(w.options.Dir, 0o750) != nil {
		return // The first write fails too, and says why.
	}
	folder, err := os.Open(w.options.Dir)
	if err != nil {
		return
	}
	defer folder.Close()
	if syscall.Flock(int(folder.Fd()), syscall.LOCK_SH) == nil {
		<-w.done
	}
}

// InUse reports whether a running node may still add to the log in a folder.
func InUse(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer folder.Close()
	if errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return true
	}
	segments, _ := List(dir) // A node that could not claim the folder is known by its open segment.
	for _, segment := range segments {
		if file, sealed, err := segment.Open(); err == nil && file.Close() == nil && !sealed {
			return true
		}
	}
	return false
}
