package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"waypost/internal/app"
	"waypost/internal/backups/backup"
	"waypost/internal/core/settings"
	"waypost/internal/core/vault"
	"waypost/internal/local/up"
)

const (
	standardStream = "-"
	secretKey      = settings.Prefix + "SECRET_KEY"
	backupKey      = settings.Prefix + "BACKUP_KEY"
	backupURL      = settings.Prefix + "BACKUP_URL"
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

// use calls work with the settings of an installation that exists.
func (s Stores) use(ctx context.Context, work func(map[string]string) error) error {
	if s.upFolder() == "" {
		return work(settings.Environment())
	}
	dir, err := filepath.Abs(s.upFolder())
	if err != nil {
		return err
	}
	if _, err := up.ReadSecrets(dir); err != nil {
		return err
	}
	err = up.WithStores(ctx, dir, func(folder up.Folder) error { return work(folder.Variables()) })
	if !errors.Is(err, up.ErrRunning) {
		return err
	}
	variables, err := up.RunningVariables(dir)
	if err != nil {
		return err
	}
	return work(variables)
}

type backupCommand struct {
	Stores
	File string `arg:"" optional:"" help:"The file to make, or - for standard output (default: beside the scheduled backups)."`
}

func (c backupCommand) Run(ctx context.Context) error {
	if err := settings.AdoptFiles(settingNames()...); err != nil {
		return err
	}
	if info, err := os.Stdout.Stat(); c.File == standardStream && err == nil && info.Mode()&os.ModeCharDevice != 0 {
		return errors.New("a backup is not text: send it to a pipe or a file")
	}
	if _, err := os.Lstat(c.File); err == nil && c.File != standardStream {
		return fmt.Errorf("%s already exists: choose another name, or - for standard output", c.File)
	}
	return c.use(ctx, func(variables map[string]string) error {
		if c.File == "" {
			return withApp(ctx, variables, func(a *app.App) error {
				name, err := a.Backups.Take(ctx)
				if err == nil {
					fmt.Printf("Backed up the database to %s at %s.\n", name, a.Backups.Vault.URL)
				}
				return err
			})
		}
		return c.write(ctx, variables)
	})
}

func (c backupCommand) write(ctx context.Context, variables map[string]string) error {
	loaded, err := settings.Load[backup.Settings](variables)
	if err != nil {
		return err
	}
	if len(loaded.Vault.Keys()) == 0 {
		return errors.New(
			"WAYPOST_BACKUP_KEY is not set, and a backup is always encrypted: use the settings of `serve`")
	}
	var manifest backup.Manifest
	take := func(out io.Writer) (err error) {
		manifest, err = backup.Take(ctx, loaded, out)
		return err
	}
	if c.File == standardStream {
		err = take(os.Stdout)
	} else {
		err = vault.WriteFile(c.File, take)
	}
	if err != nil {
		return err
	}
	key, journal := backupKey, "Its journal is at "+manifest.Journal.Place+"."
	if manifest.Folder != "" {
		key = "the recovery key (backupKey in local.json)"
	} else if loaded.Vault.Key == "" {
		key = secretKey
	}
	if manifest.Journal.Place == "" {
		journal = "It has no journal, so its restore will hold every credential."
	}
	fmt.Fprintf(os.Stderr, "Backed up the database as it was at %s. It opens only with %s. %s\n",
		manifest.TakenAt.Format(time.RFC3339), key, journal)
	return nil
}
