package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"waypost/internal/backup"
	"waypost/internal/localfile"
	"waypost/internal/settings"
	"waypost/internal/up"
)

const (
	standardStream = "-"
	secretKey      = settings.Prefix + "SECRET_KEY"
	keptKeys       = "WAYPOST_SECRET_KEY, WAYPOST_CERTIFICATE_KEY and WAYPOST_VISITOR_KEY"
)

// Stores is how backup and restore find the stores. Unlike other commands, they need no running `up`.
type Stores struct {
	Data string `placeholder:"DIR" help:"The data folder of 'waypost up' (default: .data, unless WAYPOST_DATABASE_URL is set)."`
}

// upFolder is empty if the settings name the stores.
func (s Stores) upFolder() string {
	if s.Data == "" && settings.Environment()[databaseURL] != "" {
		return ""
	}
	return Installation(s).folder()
}

// use calls work with the settings of an installation that exists, and with its secrets if they are `up`'s own.
func (s Stores) use(ctx context.Context, work func(map[string]string, *up.Secrets) error) error {
	dir := s.upFolder()
	if dir == "" {
		return work(settings.Environment(), nil)
	}
	secrets, err := up.ReadSecrets(dir)
	if err != nil {
		return err
	}
	err = up.WithStores(ctx, dir, func(folder up.Folder) error { return work(folder.Variables(), &secrets) })
	if !errors.Is(err, up.ErrRunning) {
		return err
	}
	local, err := localfile.Read(dir)
	if err != nil {
		return fmt.Errorf("%s is in use, but `waypost up` is not ready there: try again", dir)
	}
	variables := settings.Environment()
	variables[databaseURL], variables[settings.Prefix+"REDIS_URL"], variables[secretKey] = local.DatabaseURL, local.RedisURL, secrets.SecretKey
	return work(variables, &secrets)
}

type backupCommand struct {
	Stores
	File string `arg:"" help:"The file to make, or - for standard output."`
}

func (c backupCommand) Run(ctx context.Context) error {
	if err := settings.AdoptFiles(settingNames()...); err != nil {
		return err
	}
	if info, err := os.Stdout.Stat(); c.File == standardStream && err == nil && info.Mode()&os.ModeCharDevice != 0 {
		return errors.New("a backup is not text: send it to a pipe or a file")
	}
	return c.use(ctx, func(variables map[string]string, secrets *up.Secrets) (err error) {
		var carried json.RawMessage
		advice := "It does not hold " + keptKeys + ": keep a copy of those too."
		if secrets != nil {
			advice = "It holds this folder's keys and first password: keep it private."
			if carried, err = json.Marshal(secrets); err != nil {
				return err
			}
		}
		var manifest backup.Manifest
		take := func(out io.Writer) (err error) {
			manifest, err = backup.Take(ctx, variables[databaseURL], carried, out)
			return err
		}
		if c.File == standardStream {
			err = take(os.Stdout)
		} else {
			err = backup.WriteFile(c.File, take)
		}
		if err == nil {
			fmt.Fprintf(os.Stderr, "Backed up the database as it was at %s. %s\n", manifest.TakenAt.Format(time.RFC3339), advice)
		}
		return err
	})
}
