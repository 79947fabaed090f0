package geoupdate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/oschwald/maxminddb-golang/v2"
)

// localCopy returns the origin of a machine's database, which is zero if that is missing or damaged.
// A database with no origin beside it is the operator's own, and must be left alone.
func localCopy(path string) (have origin, operators bool, err error) {
	noted, err := os.ReadFile(originPath(path))
	if errors.Is(err, fs.ErrNotExist) {
		return origin{}, exists(path), nil
	}
	if err == nil {
		err = json.Unmarshal(noted, &have)
	}
	if err != nil {
		return origin{}, false, fmt.Errorf("cannot read %s: %w", originPath(path), err)
	}
	db, err := maxminddb.Open(path)
	if err != nil {
		return origin{}, false, nil //nolint:nilerr // It is to be replaced.
	}
	have.Downloaded = cmp.Or(have.Downloaded, have.Built)
	return have, false, db.Close()
}

func originPath(databasePath string) string { return databasePath + ".source.json" }

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// install swaps a database in, and notes its origin beside it.
func install(path string, db database) error {
	noted, err := json.Marshal(db.origin)
	if err != nil {
		return err
	}
	// After a crash between the two, a first database must not pass for the operator's own.
	if !exists(path) {
		if err := replaceFile(originPath(path), noted); err != nil {
			return err
		}
	}
	if err := replaceFile(path, db.mmdb); err != nil {
		return err
	}
	return replaceFile(originPath(path), noted)
}

// replaceFile leaves either the old file or the whole new one, whatever crashes.
func replaceFile(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(data)
	// The redirect server may run as another user.
	if err := errors.Join(err, temp.Chmod(0o644), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
