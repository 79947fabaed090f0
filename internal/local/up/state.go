package up

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"waypost/internal/core/vault"
)

const stateFile = "state.json"

// state is what one start leaves for the next.
type state struct {
	PostgresPassword      string      `json:"postgresPassword"`
	NodesPassword         string      `json:"nodesPassword"`
	RedisPassword         string      `json:"redisPassword"`
	RedisReadOnlyPassword string      `json:"redisReadOnlyPassword"`
	IngestToken           string      `json:"ingestToken"`
	SecretKey             string      `json:"secretKey"`
	VisitorKey            string      `json:"visitorKey"`
	CertificateKey        string      `json:"certificateKey"`
	BackupKey             string      `json:"backupKey"`
	BackupURL             string      `json:"backupUrl,omitempty"`
	BackupKeyShown        bool        `json:"backupKeyShown"`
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
		return s,
			fmt.Errorf(
				"%s is missing, and it held the password of the database beside it: restore it, "+
					"or choose another folder with --data", path)
	}
	for _, secret := range []*string{
		&s.PostgresPassword, &s.RedisPassword, &s.RedisReadOnlyPassword, &s.IngestToken, &s.SecretKey, &s.VisitorKey,
		&s.CertificateKey, &s.NodesPassword,
	} {
		if *secret == "" {
			*secret = newSecret()
		}
	}
	return s, nil
}

// useBackupKey puts a given key first. The earlier ones stay, since they open what they encrypted.
func (s *state) useBackupKey(given string) {
	keys := vault.ParseKeys(given)
	for _, key := range vault.ParseKeys(s.BackupKey) {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	s.BackupKey = cmp.Or(strings.Join(keys, ","), newSecret())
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
	err = vault.WriteFile(path, func(to io.Writer) error {
		_, err := to.Write(append(data, '\n'))
		return err
	})
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}
