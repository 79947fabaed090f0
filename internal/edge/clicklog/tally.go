package clicklog

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	// TallyPath is where the API takes tallies.
	TallyPath = "/ingest/served"
	// MaxTallyBytes is the most that one may take up as JSON.
	MaxTallyBytes = 1 << 10

	tallySuffix   = ".served"
	tallyLifetime = 30 * 24 * time.Hour
)

// Tally is how many clicks one run of a node has served on one UTC day. It only grows, so the
// highest copy is the right one, however often each is delivered.
type Tally struct {
	ID     uuid.UUID `json:"id"`
	Day    time.Time `json:"day"`
	Served int64     `json:"served"`
	// Final says that the node has stopped.
	Final bool `json:"final"`
}

// Check refuses what no node writes.
func (t Tally) Check() error {
	if t.ID == uuid.Nil || t.Day.IsZero() || t.Served < 0 {
		return errors.New("a tally needs an id, a day and a count that is not negative")
	}
	return nil
}

// Path is the tally's file in a log's folder.
func (t Tally) Path(dir string) string { return filepath.Join(dir, t.ID.String()+tallySuffix) }

// Tallies reads the sound tallies in a log's folder. One that cannot be read shows at reconciliation.
func Tallies(dir string) (tallies []Tally) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), tallySuffix) {
			continue
		}
		var tally Tally
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err == nil && json.Unmarshal(data, &tally) == nil && tally.Check() == nil {
			tallies = append(tallies, tally)
		}
	}
	return tallies
}

// save replaces the file whole, so that no reader sees half of it.
func (t Tally) save(dir string) error {
	data, err := json.Marshal(t)
	unnamed := t.Path(dir) + unnamedSuffix
	if err = errors.Join(err, os.MkdirAll(dir, 0o750), os.WriteFile(unnamed, data, 0o640)); err != nil {
		return err
	}
	return os.Rename(unnamed, t.Path(dir))
}
