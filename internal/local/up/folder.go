package up

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// ErrRunning means that a data folder is in use.
var ErrRunning = errors.New("another waypost up is already running")

// Secrets are what the data in a folder is of little use without. The stores' passwords are not
// among them, since each folder makes its own.
type Secrets struct {
	SecretKey      string      `json:"secretKey"`
	VisitorKey     string      `json:"visitorKey"`
	CertificateKey string      `json:"certificateKey"`
	BackupKey      string      `json:"backupKey"`
	Credentials    Credentials `json:"credentials"`
}

// ReadSecrets returns the secrets of a folder in which `up` has run.
func ReadSecrets(dir string) (secrets Secrets, err error) {
	data, err := os.ReadFile(filepath.Join(dir, stateFile))
	if err != nil {
		return secrets, fmt.Errorf("%s is not a data folder of `waypost up`: %w", dir, err)
	}
	return secrets, json.Unmarshal(data, &secrets)
}

// Folder is a data folder whose two stores are running, and nothing else.
type Folder struct{ stack *stack }

// WithStores lends a folder, which may be new, to a command. It fails with ErrRunning if `up` has it.
func WithStores(ctx context.Context, dir string, use func(Folder) error) error {
	s, lock, err := claim(Options{DataDir: dir})
	if err != nil {
		return err
	}
	defer lock.Close()
	if err = s.prepare(); err == nil {
		err = s.startStores(ctx)
	}
	if err == nil {
		err = use(Folder{s})
	}
	return errors.Join(err, s.stop())
}

// Variables are the settings that `serve` would get.
func (f Folder) Variables() map[string]string {
	return f.stack.settings(os.Environ()).serve.waypostOnly()
}

// RunningVariables are Variables for a folder in which `up` is running.
func RunningVariables(dir string) (_ map[string]string, err error) {
	local, err := ReadLocal(dir)
	if err != nil {
		return nil, fmt.Errorf("%s is in use, but `waypost up` is not ready there: try again", dir)
	}
	s := newStack(Options{DataDir: dir})
	if s.state, err = loadState(dir); err != nil {
		return nil, err
	}
	variables := Folder{s}.Variables()
	variables[envAPIURL], variables[envShortURL] = local.APIURL, local.ShortURL
	variables[envClickHouse] = cmp.Or(variables[envClickHouse], local.ClickHouseURL)
	return variables, nil
}

// Adopt replaces the folder's secrets with those of the data that it has been given. An empty key changes nothing.
func (f Folder) Adopt(secrets Secrets) error {
	own := &f.stack.state
	own.SecretKey, own.VisitorKey = cmp.Or(secrets.SecretKey, own.SecretKey), cmp.Or(secrets.VisitorKey, own.VisitorKey)
	own.CertificateKey, own.Credentials = cmp.Or(secrets.CertificateKey, own.CertificateKey), secrets.Credentials
	if secrets.BackupKey != "" {
		own.BackupKey = secrets.BackupKey
		own.useBackupKey(os.Getenv(envBackupKey))
	}
	return own.save(f.stack.DataDir)
}

// ClickDir is where a data folder keeps its click log, unless the settings say otherwise.
func ClickDir(dir string) string { return filepath.Join(dir, "clicks") }

// BackupDir is where a data folder keeps its backups and journal, unless the settings say otherwise.
func BackupDir(dir string) string { return filepath.Join(dir, "backups") }
