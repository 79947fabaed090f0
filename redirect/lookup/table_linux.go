package lookup

import "golang.org/x/sys/unix"

// preferHugePages is only advice: the table works without them.
func preferHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
