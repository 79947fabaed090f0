package up

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const stateFile = "state.json"

// state is what one start leaves for the next.
type state struct {
	PostgresPassword      string      `json:"postgresPassword"`
	RedisPassword         string      `json:"redisPassword"`
	RedisReadOnlyPassword string      `json:"redisReadOnlyPassword"`
	IngestToken           string      `json:"ingestToken"`
	SecretKey             string      `json:"secretKey"`
	VisitorKey            string      `json:"visitorKey"`
	CertificateKey        string      `json:"certificateKey"`
	Ports                 ports       `json:"ports"`
	Credentials           Credentials `json:"credentials"`
}

// loadState reads the folder's state, and makes any secret that it lacks.
func loadState(dir string) (state, error) {
	var s state
	path := filepath.Join(dir, stateFile)
	data, err := os.ReadFile(path)
	switch {
	case err == nil:
		if err := json.Unmarshal(data, &s); err != nil {
			return s, fmt.Errorf("read %s: %w", path, err)
		}
	case !errors.Is(err, fs.ErrNotExist):
		return s, err
	case exists(filepath.Join(dir, postgresDir, "data")):
		return s, fmt.Errorf("%s is missing, and it held the password of the database beside it: restore it, or choose another folder with --data", path)
	}
	for _, secret := range []*string{
		&s.PostgresPassword, &s.RedisPassword, &s.RedisReadOnlyPassword, &s.IngestToken, &s.SecretKey, &s.VisitorKey, &s.CertificateKey,
	} {
		if *secret == "" {
			*secret = newSecret()
		}
	}
	return s, nil
}

func (s state) save(dir string) error { return replaceJSON(filepath.Join(dir, stateFile), s) }

func newSecret() string {
	var secret [32]byte
	_, _ = rand.Read(secret[:]) // It never fails.
	return hex.EncodeToString(secret[:])
}

// replaceJSON writes a private file so that a reader, or a crash, finds the old content or the new.
func replaceJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(append(data, '\n'))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
