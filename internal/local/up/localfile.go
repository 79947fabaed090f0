package up

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The five supervised processes, as Local.PIDs and Local.AdminURLs name them.
const (
	Postgres = "postgres"
	Redis    = "redis"
	Serve    = "serve"
	Ship     = "ship"
	Redirect = "redirect"
)

// Local is the content of local.json. It exists from the end of a start to the beginning of a stop.
type Local struct {
	APIURL             string            `json:"apiUrl"`
	ShortURL           string            `json:"shortUrl"`
	Email              string            `json:"email,omitempty"`
	Password           string            `json:"password,omitempty"`
	APIKey             string            `json:"apiKey"`
	OperatorKey        string            `json:"operatorKey"`
	BackupKey          string            `json:"backupKey"`
	WelcomeLink        string            `json:"welcomeLink,omitempty"`
	DatabaseURL        string            `json:"databaseUrl"`
	RedisURL           string            `json:"redisUrl"`
	RedirectRedisURL   string            `json:"redirectRedisUrl"`
	RedirectReplicaURL string            `json:"redirectReplicaUrl"`
	ClickHouseURL      string            `json:"clickhouseUrl,omitempty"`
	AdminURLs          map[string]string `json:"adminUrls"`
	PIDs               map[string]int    `json:"pids"`
	// UpPID is the supervisor. If it is not running, it was killed and the file is stale.
	UpPID int `json:"upPid"`
	// Ready is false while one of the five is being restarted.
	Ready bool `json:"ready"`
}

// LocalPath returns where a data folder's local.json is.
func LocalPath(dir string) string { return filepath.Join(dir, "local.json") }

// ReadLocal returns a data folder's local.json. The error is fs.ErrNotExist if there is none.
func ReadLocal(dir string) (Local, error) {
	var file Local
	data, err := os.ReadFile(LocalPath(dir))
	if err != nil {
		return file, err
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return Local{}, fmt.Errorf("read %s: %w", LocalPath(dir), err)
	}
	return file, nil
}

// removeLocal deletes a data folder's local.json, if there is one.
func removeLocal(dir string) error {
	if err := os.Remove(LocalPath(dir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
