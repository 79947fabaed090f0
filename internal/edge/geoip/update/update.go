// Package update owns getting a GeoIP database and keeping it current:
// choosing a source, downloading, verifying and swapping the file in.
package update

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// The values of Result.Source.
const (
	GeoLite2 = "GeoLite2"
	DBIPLite = "DB-IP Lite"
)

const timeout = 10 * time.Minute

// Config says where the database goes and where it comes from.
type Config struct {
	Path                                string
	MaxMindAccountID, MaxMindLicenseKey string
	// MaxMindURL and DBIPURL are base URLs, and default to the real services.
	MaxMindURL, DBIPURL string
	// Now defaults to time.Now.
	Now func() time.Time
}

// Result describes the database that is now in place.
type Result struct {
	Source string
	// Credit is the attribution that the source's licence asks for.
	Credit  string
	Updated bool
	Built   time.Time
}

// source is a publisher of databases.
type source interface {
	name() string
	credit() string
	// fetch returns the latest release, or nil if that is no newer than have.
	fetch(ctx context.Context, have string) (*release, error)
}

// release is a downloaded database. A source's IDs sort by age.
type release struct {
	id   string
	mmdb []byte
}

// Run downloads GeoLite2 if there is a MaxMind key, and DB-IP Lite otherwise,
// and remembers the choice for Refresh. On failure the old database stays.
func Run(ctx context.Context, cfg Config) (Result, error) {
	if cfg.Path == "" {
		return Result{}, errors.New("no path is set for the GeoIP database")
	}
	name := DBIPLite
	if cfg.MaxMindAccountID != "" || cfg.MaxMindLicenseKey != "" {
		name = GeoLite2
	}
	return update(ctx, cfg, choice{Source: name})
}

// Refresh downloads a newer release, if there is one, from the source that Run
// chose. Before any Run it does nothing and returns the zero Result.
func Refresh(ctx context.Context, cfg Config) (Result, error) {
	if cfg.Path == "" {
		return Result{}, nil
	}
	chosen, found, err := readChoice(cfg.Path)
	if !found {
		return Result{}, err
	}
	if !usable(cfg.Path) {
		chosen.Release = ""
	}
	return update(ctx, cfg, chosen)
}

func update(ctx context.Context, cfg Config, have choice) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	from, err := cfg.source(have.Source)
	if err != nil {
		return Result{}, err
	}
	latest, err := from.fetch(ctx, have.Release)
	if err != nil {
		return Result{}, fmt.Errorf("cannot download %s: %w", from.name(), err)
	}
	result := Result{Source: from.name(), Credit: from.credit(), Built: have.Built}
	if latest == nil {
		return result, nil
	}
	if result.Built, err = verify(latest.mmdb); err != nil {
		return Result{}, fmt.Errorf("the %s download is not a usable database: %w", from.name(), err)
	}
	if err := replaceFile(cfg.Path, latest.mmdb); err != nil {
		return Result{}, fmt.Errorf("cannot save the GeoIP database: %w", err)
	}
	result.Updated = true
	return result, writeChoice(cfg.Path, choice{Source: from.name(), Release: latest.id, Built: result.Built})
}

func (cfg Config) source(name string) (source, error) {
	switch name {
	case GeoLite2:
		if cfg.MaxMindAccountID == "" || cfg.MaxMindLicenseKey == "" {
			return nil, errors.New("GeoLite2 needs both a MaxMind account ID and a licence key")
		}
		return maxMind{
			baseURL: cmp.Or(cfg.MaxMindURL, "https://download.maxmind.com"),
			login:   &login{cfg.MaxMindAccountID, cfg.MaxMindLicenseKey},
		}, nil
	case DBIPLite:
		now := time.Now
		if cfg.Now != nil {
			now = cfg.Now
		}
		return dbIP{baseURL: cmp.Or(cfg.DBIPURL, "https://download.db-ip.com"), now: now()}, nil
	}
	return nil, fmt.Errorf("%s names an unknown source, %q", choicePath(cfg.Path), name)
}
