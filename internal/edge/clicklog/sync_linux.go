package clicklog

import (
	"cmp"
	"os"
	"syscall"
	_ "unsafe" // for linkname
)

// syncFile tells the scheduler beforehand that the call will block. Left to notice by itself, it takes
// up to 20 ms, and a busy node with one core serves nobody meanwhile.
func syncFile(file *os.File) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var failed error
	err = raw.Control(func(fd uintptr) {
		if errno := blockingSync(fd); errno != 0 {
			failed = os.NewSyscallError("fsync", errno)
		}
	})
	return cmp.Or(err, failed)
}

//go:nosplit
func blockingSync(fd uintptr) syscall.Errno {
	entersyscallblock()
	_, _, errno := syscall.RawSyscall(syscall.SYS_FSYNC, fd, 0, 0)
	exitsyscall()
	return errno
}

// The runtime keeps these two reachable for this use: go.dev/issue/67401.

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
