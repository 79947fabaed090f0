package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/backups/journal"
	"waypost/internal/core/vault"
	"waypost/internal/platform/store"
)

const (
	liveFolder = "backups"
	// A restored copy may share its original's place, so it keeps its backups apart.
	copiesFolder = "copies"
	// journalLife is how old a backup taken by hand may be, and still find all that happened since.
	journalLife = 30 * 24 * time.Hour
)

// ErrNoPlace means that there is nowhere to keep backups.
var ErrNoPlace = errors.New("WAYPOST_BACKUP_URL is not set")

// Schedule keeps backups in the place, and prunes them and the journal.
type Schedule struct {
	Settings
	Store *store.Store
	Now   func() time.Time
}

// TakeIfDue takes a backup if the last is old, or names an earlier journal.
func (s *Schedule) TakeIfDue(ctx context.Context) error {
	if s.Vault.URL == "" || s.Every == 0 {
		return nil
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		alone, err := store.Column[bool](ctx, tx, `SELECT pg_try_advisory_xact_lock(hashtext('waypost.backup'))`)
		if err != nil || !alone[0] {
			return err
		}
		due, err := store.Column[bool](ctx, tx, `
			SELECT coalesce(backed_up_at <= $1, true) AND place <> '' FROM journal`, s.Now().Add(-s.Every))
		if err != nil || !due[0] {
			return err
		}
		_, err = s.Take(ctx)
		return err
	})
}

// Take puts a backup in the place, and returns its name there.
func (s *Schedule) Take(ctx context.Context) (name string, err error) {
	place, folder, err := s.home(ctx)
	if err != nil {
		return "", err
	}
	now := s.Now()
	name = path.Join(folder, now.UTC().Format("waypost-20060102T150405.000Z.backup"))
	from, to := io.Pipe()
	taken := make(chan Manifest)
	go func() {
		manifest, err := Take(ctx, s.Settings, to)
		to.CloseWithError(err)
		taken <- manifest
	}()
	err = place.Put(ctx, name, from, -1)
	from.CloseWithError(err)
	if manifest := <-taken; err == nil {
		_, err = s.Store.Exec(ctx, `UPDATE journal SET backed_up_at = $1 WHERE id = $2`, now, manifest.Journal.ID)
	}
	return name, err
}

// Prune deletes all but the newest backups, and the journal's entries that none of them needs.
func (s *Schedule) Prune(ctx context.Context) error {
	if s.Vault.URL == "" {
		return nil
	}
	place, folder, err := s.home(ctx)
	if err != nil {
		return err
	}
	backups, err := place.List(ctx, folder)
	if err != nil {
		return err
	}
	needed := s.Now().Add(-journalLife)
	for i, file := range backups {
		if i < len(backups)-s.Keep {
			if err := place.Delete(ctx, file.Name); err != nil {
				return err
			}
		} else if begun := file.Modified.Add(-24 * time.Hour); begun.Before(needed) { // A dump can take hours.
			needed = begun
		}
	}
	if folder != liveFolder {
		return nil
	}
	return journal.Prune(ctx, place, needed)
}

func (s *Schedule) home(ctx context.Context) (place vault.Place, folder string, err error) {
	if s.Vault.URL == "" {
		return nil, "", ErrNoPlace
	}
	if place, err = vault.Open(s.Vault.URL); err != nil {
		return nil, "", err
	}
	err = s.Store.QueryRow(ctx, `
		SELECT CASE WHEN live THEN $1 ELSE $2 || '/' || id END FROM installation, journal`,
		liveFolder, copiesFolder).Scan(&folder)
	return place, folder, err
}

// AgeGauge stays at 0 where no backups are scheduled.
func (s *Schedule) AgeGauge() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_backup_age_seconds", Help: "Time since the last scheduled backup.",
	}, func() float64 {
		if s.Vault.URL == "" || s.Every == 0 {
			return 0
		}
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		var last time.Time
		if s.Store.QueryRow(ctx, `SELECT coalesce(backed_up_at, begun_at) FROM journal`).Scan(&last) != nil {
			return math.NaN()
		}
		return s.Now().Sub(last).Seconds()
	})
}

// Latest opens the newest backup of the live installation in a place.
func Latest(ctx context.Context, address string) (io.ReadCloser, error) {
	if address == "" {
		return nil, ErrNoPlace
	}
	place, err := vault.Open(address)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_BACKUP_URL: %w", err)
	}
	backups, err := place.List(ctx, liveFolder)
	if err != nil {
		return nil, err
	}
	if len(backups) == 0 {
		return nil, fmt.Errorf("there is no backup at %s", address)
	}
	return place.Get(ctx, backups[len(backups)-1].Name)
}
