package clicklog

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// DeliveredLifetime is longer than the day between two backups, so that a restore loses no click.
const DeliveredLifetime = 26 * time.Hour

func deliveredDir(dir string) string { return filepath.Join(dir, "delivered") }

// KeepDelivered puts aside a segment or tally that the API has stored whole.
func KeepDelivered(path string, now time.Time) error {
	kept := deliveredDir(filepath.Dir(path))
	if err := os.MkdirAll(kept, 0o750); err != nil {
		return os.Remove(path) // On a full disk, new clicks need the room more.
	}
	_ = os.Chtimes(path, now, now) // Only its owner may. It is then kept from its last click instead.
	return os.Rename(path, filepath.Join(kept, filepath.Base(path)))
}

// RecallDelivered puts the delivered files back in the log, to be offered again.
func RecallDelivered(dir string) error {
	for _, file := range logFiles(deliveredDir(dir)) {
		err := os.Rename(filepath.Join(deliveredDir(dir), file.Name()), filepath.Join(dir, file.Name()))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// ForgetDelivered deletes the delivered files that the last backup has too.
func ForgetDelivered(dir string, now time.Time) {
	for _, file := range logFiles(deliveredDir(dir)) {
		if now.Sub(file.ModTime()) > DeliveredLifetime {
			_ = os.Remove(filepath.Join(deliveredDir(dir), file.Name())) // If it stays, it is tried again.
		}
	}
}

// trimDelivered deletes the oldest delivered files until the rest fit in the room that undelivered clicks leave.
func trimDelivered(dir string, room int64) {
	for _, file := range slices.Backward(logFiles(deliveredDir(dir))) {
		if room -= file.Size(); room < 0 {
			_ = os.Remove(filepath.Join(deliveredDir(dir), file.Name()))
		}
	}
}

// Copy adds all that one log holds, delivered or not, to another. It returns how many files that was.
func Copy(from, to string) (copied int, err error) {
	if err := os.MkdirAll(to, 0o750); err != nil {
		return 0, err
	}
	// In this order, a file that is put aside meanwhile is still found.
	for _, dir := range []string{from, deliveredDir(from)} {
		for _, file := range logFiles(dir) {
			if have, err := os.Stat(filepath.Join(to, file.Name())); err == nil && have.Size() >= file.Size() {
				continue
			}
			switch err := copyFile(filepath.Join(dir, file.Name()), filepath.Join(to, file.Name())); {
			case err == nil:
				copied++
			case !errors.Is(err, fs.ErrNotExist):
				return copied, err
			}
		}
	}
	return copied, nil
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	// A shipper must not take half a copy for a sealed segment.
	target, err := os.OpenFile(to+unnamedSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o640)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	if err := errors.Join(err, target.Close()); err != nil {
		return err
	}
	return os.Rename(target.Name(), to)
}

// logFiles returns a folder's segments and tallies, oldest first.
func logFiles(dir string) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(dir) // A folder that is not there has none.
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), segmentSuffix) || strings.HasSuffix(entry.Name(), tallySuffix) {
			if info, err := entry.Info(); err == nil {
				files = append(files, info)
			}
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return files
}
