//go:build !linux

package lookup

func preferHugePages([]byte) {}
