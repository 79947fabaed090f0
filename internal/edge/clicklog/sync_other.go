//go:build !linux

package clicklog

import "os"

func syncFile(file *os.File) error { return file.Sync() }
