package vault

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

type folder string

func (f folder) Prepare() error { return os.MkdirAll(string(f), 0o700) }

// path fails if the folder itself is gone, and never with fs.ErrNotExist.
func (f folder) path(name string) (string, error) {
	if info, err := os.Stat(string(f)); err != nil || !info.IsDir() {
		return "", fmt.Errorf("the folder %s is missing or cannot be opened", string(f))
	}
	return filepath.Join(string(f), filepath.FromSlash(name)), nil
}

func (f folder) Put(_ context.Context, name string, content io.Reader, _ int64) error {
	path, err := f.path(name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	err = WriteFile(path, func(to io.Writer) error {
		_, err := io.Copy(to, content)
		return err
	})
	if err != nil || os.Geteuid() != 0 {
		return err
	}
	return f.handOver(name)
}

// handOver gives what an operator's command wrote as root to the folder's owner, as whom `serve` runs.
func (f folder) handOver(name string) error {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	info, err := root.Stat(".")
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	for ; name != "." && owner.Uid != 0 && err == nil; name = filepath.Dir(name) {
		err = root.Lchown(name, int(owner.Uid), int(owner.Gid))
	}
	return err
}

func (f folder) Get(_ context.Context, name string) (io.ReadCloser, error) {
	path, err := f.path(name)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

func (f folder) List(_ context.Context, dir string) (files []File, err error) {
	if _, err := f.path(dir); err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(string(f)), dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return ignoreMissing(err)
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, File{Name: name, Modified: info.ModTime()})
		}
		return ignoreMissing(err)
	})
	return files, err
}

func (f folder) Delete(_ context.Context, name string) error {
	path, err := f.path(name)
	if err != nil {
		return err
	}
	if err := os.Remove(path); err != nil {
		return ignoreMissing(err)
	}
	if strings.Contains(name, "/") {
		_ = os.Remove(filepath.Dir(path)) // It goes only if it is empty.
	}
	return nil
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// WriteFile gives a private file its name only once it is whole and on the disk.
func WriteFile(path string, fill func(io.Writer) error) error {
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	file, err := os.CreateTemp(dir.Name(), "."+filepath.Base(path)+"-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return dir.Sync()
}
