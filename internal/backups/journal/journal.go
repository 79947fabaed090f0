// Package journal owns the record, outside Postgres, of what a restore must never undo.
//
// Triggers queue the keys of changed rows. The writer reads those rows as they now stand, and stores them beside the
// backups as a numbered entry. A restore writes the later entries back. docs/formats.md describes the files.
package journal

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/core/vault"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
)

// Journal is one database's journal.
type Journal struct {
	Store *store.Store
	Redis projection.Handle
	Vault vault.Settings
	Log   *slog.Logger
}

// Mark is a point in a journal. Each restore begins a new journal, so that a copy never writes in its original's.
type Mark struct {
	Place    string    `json:"place"`
	ID       uuid.UUID `json:"id"`
	Position int64     `json:"position"`
}

const (
	root        = "journal"
	entrySuffix = ".age"
	perFolder   = 10_000
)

func (m Mark) folder() string { return path.Join(root, m.ID.String()) }

func (m Mark) entry(position int64) string {
	return fmt.Sprintf("%s/%08d/%012d%s", m.folder(), position/perFolder, position, entrySuffix)
}

// successor names the file that says which journal has taken over from this one.
func (m Mark) successor() string { return m.folder() + "/successor.json" }

func positionOf(file vault.File) (position int64, isEntry bool) {
	number, isEntry := strings.CutSuffix(path.Base(file.Name), entrySuffix)
	position, err := strconv.ParseInt(number, 10, 64)
	return position, isEntry && err == nil
}

// state is the row of the journal table.
type state struct {
	Mark
	Unsent  []byte
	Sources []Source
}

// sent is the last entry that the place is known to have.
func (s state) sent() int64 {
	if s.Unsent != nil {
		return s.Position - 1
	}
	return s.Position
}

const selectState = `SELECT place, id, position, unsent, sources FROM journal`

func scanState(row interface{ Scan(...any) error }) (s state, err error) {
	return s, row.Scan(&s.Place, &s.ID, &s.Position, &s.Unsent, &s.Sources)
}

func (j *Journal) state(ctx context.Context) (state, error) {
	return scanState(j.Store.QueryRow(ctx, selectState))
}

// ID changes at every restore.
func (j *Journal) ID(ctx context.Context) (id uuid.UUID, err error) {
	return id, j.Store.QueryRow(ctx, `SELECT id FROM journal`).Scan(&id)
}

// Lag is how long the oldest change that the place does not have has waited.
func (j *Journal) Lag(ctx context.Context) (time.Duration, error) {
	var seconds float64
	err := j.Store.QueryRow(ctx, `
		SELECT coalesce(extract(epoch FROM now() - least(
			unsent_since, (SELECT changed_at FROM journal_queue ORDER BY id LIMIT 1))), 0)
		FROM journal`).Scan(&seconds)
	return time.Duration(max(0, seconds) * float64(time.Second)), err
}

// LagGauge reports Lag.
func (j *Journal) LagGauge() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_journal_lag_seconds", Help: "How long the oldest change that is not in the journal has waited.",
	}, func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		lag, err := j.Lag(ctx)
		if err != nil {
			return math.NaN()
		}
		return lag.Seconds()
	})
}

// Prune deletes the entries that were written before a time. Each journal keeps its last, which shows where it ends.
func Prune(ctx context.Context, place vault.Place, before time.Time) error {
	files, err := place.List(ctx, root)
	if err != nil {
		return err
	}
	journalOf := func(file vault.File) string { return path.Dir(path.Dir(file.Name)) }
	for i := 1; i < len(files); i++ {
		earlier := files[i-1]
		_, isEntry := positionOf(files[i])
		if isEntry && journalOf(earlier) == journalOf(files[i]) && earlier.Modified.Before(before) {
			if err := place.Delete(ctx, earlier.Name); err != nil {
				return err
			}
		}
	}
	return nil
}
