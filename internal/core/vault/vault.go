// Package vault owns where backups and the journal are kept, a folder or an S3 bucket, and their encryption.
package vault

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path/filepath"

	"time"
)

// Settings say where backups go and what encrypts them.
type Settings struct {
	URL string `env:"BACKUP_URL"`
	// Key may be several, newest first, with commas between.
	Key       string `env:"BACKUP_KEY"`
	SecretKey string `env:"SECRET_KEY"`
}

const minKeyLength = 32

// Check refuses values that parse but cannot work.
func (s *Settings) Check() error {
	for _, key := range ParseKeys(s.Key) {
		if len(key) < minKeyLength {
			return fmt.Errorf("WAYPOST_BACKUP_KEY: each key must be at least %d random characters", minKeyLength)
		}
	}
	if s.URL == "" {
		return nil
	}
	if _, err := Open(s.URL); err != nil {
		return fmt.Errorf("WAYPOST_BACKUP_URL: %w", err)
	}
	return nil
}

// Keys ends with the installation's secret keys, so that a backup is encrypted even if it was given no key of its own.
func (s *Settings) Keys() Keys { return ParseKeys(s.Key + "," + s.SecretKey) }

// Place holds files under names with slashes.
type Place interface {
	// Prepare makes a folder that is missing. Nothing else does, since a missing folder may be a disk that is not
	// mounted.
	Prepare() error
	// Put stores a file whole or not at all. Its size is -1 if it is not known.
	Put(ctx context.Context, name string, content io.Reader, size int64) error
	// Get fails with fs.ErrNotExist only if the place is there and the file is not.
	Get(ctx context.Context, name string) (io.ReadCloser, error)
	// List returns the files in a folder and below it, in the order of their names.
	List(ctx context.Context, folder string) ([]File, error)
	Delete(ctx context.Context, name string) error
}

// File is one of a place's files.
type File struct {
	Name     string
	Modified time.Time
}

// Open contacts nothing.
func Open(address string) (Place, error) {
	if filepath.IsAbs(address) {
		return folder(address), nil
	}
	parsed, err := url.Parse(address)
	switch {
	case err != nil:
	case parsed.Scheme == "file" && parsed.Host == "" && filepath.IsAbs(parsed.Path):
		return folder(parsed.Path), nil
	case parsed.Scheme == "s3" && parsed.Host != "":
		return openBucket(parsed)
	}
	return nil, errors.New("give a folder as file:///var/lib/waypost/backups, or a bucket as s3://BUCKET/PREFIX")
}

// FolderURL is the address of a folder.
func FolderURL(dir string) string { return (&url.URL{Scheme: "file", Path: dir}).String() }

// Read returns a small file, or nil if the place does not have it.
func Read(ctx context.Context, from Place, name string) ([]byte, error) {
	file, err := from.Get(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// Has reports whether the place has a file.
func Has(ctx context.Context, in Place, name string) (bool, error) {
	file, err := in.Get(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, file.Close()
}

// Write stores a small file.
func Write(ctx context.Context, to Place, name string, content []byte) error {
	return to.Put(ctx, name, bytes.NewReader(content), int64(len(content)))
}
