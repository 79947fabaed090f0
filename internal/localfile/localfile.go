// Package localfile owns local.json, through which a running `waypost up` tells other programs
// where it listens and how to sign in.
package localfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The five supervised processes, as File.PIDs and File.AdminURLs name them.
const (
	Postgres = "postgres"
	Redis    = "redis"
	Serve    = "serve"
	Ship     = "ship"
	Redirect = "redirect"
)

// File is the content of local.json. It exists from the end of a start to the beginning of a stop.
type File struct {
	APIURL           string            `json:"apiUrl"`
	ShortURL         string            `json:"shortUrl"`
	Email            string            `json:"email,omitempty"`
	Password         string            `json:"password,omitempty"`
	APIKey           string            `json:"apiKey"`
	OperatorKey      string            `json:"operatorKey"`
	BackupKey        string            `json:"backupKey"`
	WelcomeLink      string            `json:"welcomeLink,omitempty"`
	DatabaseURL      string            `json:"databaseUrl"`
	RedisURL         string            `json:"redisUrl"`
	RedirectRedisURL string            `json:"redirectRedisUrl"`
	AdminURLs        map[string]string `json:"adminUrls"`
	PIDs             map[string]int    `json:"pids"`
	// UpPID is the supervisor. If it is not running, it was killed and the file is stale.
	UpPID int `json:"upPid"`
	// Ready is false while one of the five is being restarted.
	Ready bool `json:"ready"`
}

// Path returns where a data folder's local.json is.
func Path(dir string) string { return filepath.Join(dir, "local.json") }

// Read returns a data folder's local.json. The error is fs.ErrNotExist if there is none.
func Read(dir string) (File, error) {
	var file File
	data, err := os.ReadFile(Path(dir))
	if err != nil {
		return file, err
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return File{}, fmt.Errorf("read %s: %w", Path(dir), err)
	}
	return file, nil
}

// Remove deletes a data folder's local.json, if there is one.
func Remove(dir string) error {
	if err := os.Remove(Path(dir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
