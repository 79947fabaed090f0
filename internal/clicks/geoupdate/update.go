// Package geoupdate owns getting a GeoIP database and keeping it current: one download for the
// installation, which is kept in Postgres and copied to each machine.
package geoupdate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// The values of Result.Source. They are stored.
const (
	GeoLite2 = "GeoLite2"
	DBIPLite = "DB-IP Lite"
)

const timeout = 10 * time.Minute

// Settings say where this machine keeps the database, and where it comes from.
type Settings struct {
	Path              string `env:"GEOIP_DB"`
	MaxMindAccountID  string `env:"MAXMIND_ACCOUNT_ID"`
	MaxMindLicenseKey string `env:"MAXMIND_LICENSE_KEY"`
	MaxMindURL        string `env:"MAXMIND_URL"`
	DBIPURL           string `env:"DBIP_URL"`
}

// Result describes the database that is now in place.
type Result struct {
	Source string
	// Credit is the attribution that the source's licence asks for.
	Credit string
	Built  time.Time
}

// origin says where a database came from.
type origin struct {
	Source  string    `json:"source"`
	Release string    `json:"release"`
	Built   time.Time `json:"built"`
	// Downloaded decides between two copies, so that a change of source holds even if its data is older.
	Downloaded time.Time `json:"downloaded"`
}

type database struct {
	origin
	mmdb []byte
}

// source is a publisher of databases.
type source interface {
	credit() string
	// fetch returns the latest release, or nil if that is no newer than have.
	fetch(ctx context.Context, have string) (*release, error)
}

// release is a download that has not been verified. A source's IDs sort by age.
type release struct {
	id   string
	mmdb []byte
}

// Run downloads GeoLite2 if there is a MaxMind key, and DB-IP Lite otherwise. It needs no store:
// the `serve` on this machine makes the file the installation's. On failure the old database stays.
func Run(ctx context.Context, settings Settings, now time.Time) (Result, error) {
	name := DBIPLite
	if settings.MaxMindAccountID != "" || settings.MaxMindLicenseKey != "" {
		name = GeoLite2
	}
	from, err := settings.source(name, now)
	if err != nil {
		return Result{}, err
	}
	db, err := download(ctx, from, origin{Source: name}, now)
	if err != nil {
		return Result{}, err
	}
	if err := install(settings.Path, *db); err != nil {
		return Result{}, fmt.Errorf("cannot save the GeoIP database: %w", err)
	}
	return Result{Source: name, Credit: from.credit(), Built: db.Built}, nil
}

// download returns nil if there is no newer release than have.
func download(ctx context.Context, from source, have origin, now time.Time) (*database, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	latest, err := from.fetch(ctx, have.Release)
	if err != nil {
		return nil, fmt.Errorf("cannot download %s: %w", have.Source, err)
	}
	if latest == nil {
		return nil, nil
	}
	built, err := verify(latest.mmdb)
	if err != nil {
		return nil, fmt.Errorf("the %s download is not a usable database: %w", have.Source, err)
	}
	// Postgres keeps microseconds.
	return &database{origin{have.Source, latest.id, built, now.Truncate(time.Microsecond)}, latest.mmdb}, nil
}

func (s Settings) source(name string, now time.Time) (source, error) {
	if name != GeoLite2 {
		return dbIP{baseURL: cmp.Or(s.DBIPURL, "https://download.db-ip.com"), now: now}, nil
	}
	if s.MaxMindAccountID == "" || s.MaxMindLicenseKey == "" {
		return nil, errors.New("GeoLite2 needs both a MaxMind account ID and a licence key")
	}
	return maxMind{cmp.Or(s.MaxMindURL, "https://download.maxmind.com"), s.MaxMindAccountID, s.MaxMindLicenseKey}, nil
}
