package geoupdate

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"waypost/internal/platform/store"
)

const syncEvery = 30 * time.Second

// Service keeps the installation's database.
type Service struct {
	Settings Settings
	Store    *store.Store
	Now      func() time.Time
	Log      *slog.Logger
}

// Refresh stores a newer release, if there is one, from the source that Run chose. Before any Run it does nothing.
func (s *Service) Refresh(ctx context.Context) error {
	have, err := s.stored(ctx)
	if err != nil || have.Source == "" {
		return err
	}
	from, err := s.Settings.source(have.Source, s.Now())
	if err != nil {
		return err
	}
	latest, err := download(ctx, from, have, s.Now())
	if latest == nil {
		return err
	}
	return s.save(ctx, *latest)
}

// Follow keeps this machine's file and the installation's database the same, until ctx ends.
func (s *Service) Follow(ctx context.Context) { follow(ctx, s.Settings.Path, s.Log, s.sync) }

func (s *Service) sync(ctx context.Context, have origin) (*database, error) {
	stored, err := s.stored(ctx)
	if err != nil {
		return nil, err
	}
	if !have.Downloaded.After(stored.Downloaded) {
		return s.newerThan(ctx, have.Downloaded)
	}
	mmdb, err := os.ReadFile(s.Settings.Path)
	if err != nil {
		return nil, err
	}
	if _, err := verify(mmdb); err != nil {
		return nil, fmt.Errorf("it is not a usable database: %w", err)
	}
	return nil, s.save(ctx, database{have, mmdb})
}

// stored is zero if there is no database.
func (s *Service) stored(ctx context.Context) (have origin, err error) {
	err = s.Store.QueryRow(ctx, `SELECT source, release, built_at, downloaded_at FROM geoip_database`).
		Scan(&have.Source, &have.Release, &have.Built, &have.Downloaded)
	if store.NoRows(err) {
		return origin{}, nil
	}
	return have, err
}

// newerThan returns nil unless the stored database was downloaded after the given time.
func (s *Service) newerThan(ctx context.Context, downloaded time.Time) (*database, error) {
	var db database
	err := s.Store.QueryRow(ctx, `
		SELECT source, release, built_at, downloaded_at, mmdb FROM geoip_database WHERE downloaded_at > $1`,
		downloaded).Scan(&db.Source, &db.Release, &db.Built, &db.Downloaded, &db.mmdb)
	if store.NoRows(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &db, nil
}

func (s *Service) save(ctx context.Context, db database) error {
	_, err := s.Store.Exec(ctx, `
		INSERT INTO geoip_database (source, release, built_at, downloaded_at, mmdb) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (only_row) DO UPDATE SET source = $1, release = $2, built_at = $3, downloaded_at = $4, mmdb = $5
		WHERE geoip_database.downloaded_at < $4`, db.Source, db.Release, db.Built, db.Downloaded, db.mmdb)
	return err
}

// supplier returns a database that is newer than have, or nil.
type supplier func(ctx context.Context, have origin) (*database, error)

func follow(ctx context.Context, path string, log *slog.Logger, from supplier) {
	for failures := 0; path != "" && ctx.Err() == nil; {
		// One failure is usual: the API is starting, or another process is about to write a shared file.
		if err := updateFile(ctx, path, from); err == nil {
			failures = 0
		} else if failures++; failures == 3 && ctx.Err() == nil {
			log.WarnContext(ctx, "the GeoIP database is not being kept current", "file", path, "error", err)
		}
		select {
		case <-time.After(syncEvery):
		case <-ctx.Done():
		}
	}
}

func updateFile(ctx context.Context, path string, from supplier) error {
	have, operators, err := localCopy(path)
	if err != nil || operators {
		return err
	}
	newer, err := from(ctx, have)
	if newer == nil {
		return err
	}
	return install(path, *newer)
}
