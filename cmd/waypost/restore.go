package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"waypost/cmd/waypost/recovery"
	"waypost/internal/app"
	"waypost/internal/backups/backup"
	"waypost/internal/clicks/chclicks"
	"waypost/internal/core/access"
	"waypost/internal/core/settings"
	"waypost/internal/core/vault"
	"waypost/internal/edge/clicklog"
	"waypost/internal/local/up"
	"waypost/migrations"
)

type restoreCommand struct {
	Stores
	File   string `arg:"" optional:"" help:"The backup, or - for standard input."`
	Latest bool   `help:"Read the newest backup at WAYPOST_BACKUP_URL, in place of a file."`

	Live            bool `help:"This copy replaces the original: let it send mail and webhooks. With or without a backup."`
	NothingHappened bool `help:"Nothing changed after the backup, as in a planned move: hold no credential, even without a journal."`
	FreeAliases     bool `help:"Take new aliases again after a restore without a journal, although some may have been in use."`

	Check    bool      `xor:"mode" help:"Only check that the backup is whole, and that this release can read it."`
	Keys     bool      `xor:"mode" help:"Only print the secret settings that the backup carries."`
	Finish   bool      `xor:"mode" help:"Load nothing: bring a database restored another way up to date."`
	Payments bool      `xor:"mode" help:"Load nothing: ask the payment providers again what has happened --since."`
	Since    time.Time `placeholder:"TIME" help:"The time that the database was restored to, as 2026-01-31T09:00:00Z (default: its last activity)."`
}

func (c restoreCommand) statement() recovery.Statement {
	return recovery.Statement{Live: c.Live, NothingHappened: c.NothingHappened, FreeAliases: c.FreeAliases}
}

func (c restoreCommand) Run(ctx context.Context) error {
	if err := settings.AdoptFiles(settingNames()...); err != nil {
		return err
	}
	switch loads := c.File != "" || c.Latest; {
	case c.File != "" && c.Latest, loads && (c.Finish || c.Payments):
		return errors.New("give only one of a file, --latest, --finish and --payments")
	case loads:
		return c.load(ctx)
	case c.Finish:
		return c.use(ctx, func(variables map[string]string) error {
			return finishRestore(ctx, variables, recovery.Options{Statement: c.statement(), RestoredTo: c.Since})
		})
	case c.Payments && c.Since.IsZero():
		return errors.New("--payments needs --since")
	case c.Payments || (c.statement() != recovery.Statement{} && !c.Check && !c.Keys):
		return c.use(ctx, func(variables map[string]string) error {
			return withApp(ctx, variables, func(a *app.App) error { return c.declare(ctx, a) })
		})
	}
	return errors.New("name a backup to restore, or give --latest")
}

func (c restoreCommand) open(ctx context.Context) (io.ReadCloser, error) {
	switch {
	case c.Latest:
		return backup.Latest(ctx, os.Getenv(backupURL))
	case c.File == standardStream:
		return os.Stdin, nil
	}
	return os.Open(c.File)
}

// keys are those in the settings, and those of any data folder on this machine that the backup may be from.
func (c restoreCommand) keys(namedFolder string) vault.Keys {
	list := os.Getenv(backupKey) + "," + os.Getenv(secretKey)
	for _, dir := range []string{namedFolder, filepath.Dir(c.place()), defaultData} {
		if secrets, err := up.ReadSecrets(dir); err == nil {
			list += "," + secrets.BackupKey
		}
	}
	return vault.ParseKeys(list)
}

// place is where the backup's journal would be, if the file is a scheduled one.
func (c restoreCommand) place() string {
	path, _ := filepath.Abs(c.File) // Without a working folder, nothing is found there.
	return filepath.Dir(filepath.Dir(path))
}

func (c restoreCommand) load(ctx context.Context) error {
	source, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer source.Close()
	archive, err := backup.Open(source, c.keys)
	if err != nil {
		return err
	}
	defer archive.Close()
	if c.Keys {
		s := archive.Secrets
		fmt.Printf("WAYPOST_SECRET_KEY=%s\nWAYPOST_CERTIFICATE_KEY=%s\nWAYPOST_VISITOR_KEY=%s\n", s.SecretKey,
			s.CertificateKey, s.VisitorKey)
		return nil
	}
	fmt.Printf("The backup is whole. It was taken at %s, with schema version %d. Its journal: %s\n",
		archive.TakenAt.Format(time.RFC3339), archive.Schema, cmp.Or(archive.Journal.Place, "none"))
	options := recovery.Options{Statement: c.statement(), RestoredTo: archive.TakenAt, Beside: c.place()}
	switch dir := c.upFolder(); {
	case c.Check:
		return nil
	case dir != "":
		return up.WithStores(ctx, dir, func(folder up.Folder) error {
			return restoreFolder(ctx, archive, folder, options)
		})
	}
	variables := settings.Environment()
	if err := checkRestoreSettings(variables); err != nil { // Found before anything is changed.
		return err
	}
	if err := archive.Load(ctx, variables[databaseURL], clickHouseOf(variables)); err != nil {
		return err
	}
	variables[backupKey] += "," + archive.Secrets.BackupKey // Its journal is under these.
	return finishRestore(ctx, variables, options)
}

// restoreFolder gives the folder the backup's secrets, or else those in the settings.
func restoreFolder(ctx context.Context, archive *backup.Archive, folder up.Folder, options recovery.Options) error {
	secrets := archive.Secrets
	secrets.SecretKey = cmp.Or(secrets.SecretKey, os.Getenv(secretKey))
	secrets.CertificateKey = cmp.Or(secrets.CertificateKey, os.Getenv(settings.Prefix+"CERTIFICATE_KEY"))
	secrets.VisitorKey = cmp.Or(secrets.VisitorKey, os.Getenv(settings.Prefix+"VISITOR_KEY"))
	if secrets.SecretKey == "" {
		return errors.New("this backup holds no keys: set WAYPOST_SECRET_KEY, WAYPOST_CERTIFICATE_KEY and " +
			"WAYPOST_VISITOR_KEY as they were, and the folder will keep them")
	}
	variables := folder.Variables()
	variables[secretKey] = secrets.SecretKey
	if err := checkRestoreSettings(variables); err != nil {
		return err
	}
	if err := archive.Load(ctx, variables[databaseURL], clickHouseOf(variables)); err != nil {
		return err
	}
	if err := folder.Adopt(secrets); err != nil {
		return err
	}
	variables = folder.Variables()
	if err := takeClickLog(archive.Folder, variables[settings.Prefix+"DATA_DIR"]); err != nil {
		return err
	}
	// It may have had a new key since.
	if original, err := up.ReadSecrets(archive.Folder); archive.Folder != "" && err == nil {
		variables[backupKey] += "," + original.BackupKey
	}
	return finishRestore(ctx, variables, options)
}

func clickHouseOf(variables map[string]string) chclicks.Settings {
	loaded, _ := settings.Load[app.Settings](variables) // checkRestoreSettings has passed them.
	return loaded.ClickHouse
}

func checkRestoreSettings(variables map[string]string) error {
	loaded, err := settings.Load[app.Settings](variables)
	if err == nil && loaded.SecretKey.Empty() {
		err = errors.New("WAYPOST_SECRET_KEY is not set: a restore needs the settings of `serve`. " +
			"`waypost restore --keys FILE` prints those that the backup carries")
	}
	return err
}

func finishRestore(ctx context.Context, variables map[string]string, options recovery.Options) error {
	if err := checkRestoreSettings(variables); err != nil {
		return err
	}
	if err := migrations.Apply(ctx, variables[databaseURL]); err != nil {
		return err
	}
	return withApp(ctx, variables, func(a *app.App) error {
		report, err := recovery.Finish(ctx, a, options)
		if err != nil && errors.Is(backup.CheckFinished(ctx, a.Store), backup.ErrUnfinished) {
			return fmt.Errorf("%w\nMend that, and run the same command with --finish in place of any file", err)
		}
		return printOutcome(ctx, a, report, err)
	})
}

func (c restoreCommand) declare(ctx context.Context, a *app.App) error {
	report, err := recovery.Declare(ctx, a, c.statement(), os.Getenv(backupURL))
	if err == nil && c.Payments {
		report.Payments, err = a.Payments.CatchUp(ctx, c.Since)
	}
	return printOutcome(ctx, a, report, err)
}

// printOutcome calls a restore finished only when nothing is in doubt.
func printOutcome(ctx context.Context, a *app.App, report recovery.Report, failure error) error {
	failure = errors.Join(failure, takeClickLogs(a.Settings.Backup.DataDir, report.Journal.Places))
	status, err := a.Holds.Status(access.AsPlatform(ctx))
	for _, line := range append(report.Lines(), status.Warnings()...) {
		fmt.Println(line)
	}
	switch {
	case failure != nil || err != nil:
		return cmp.Or(failure, err)
	case len(report.Doubts) > 0:
		fmt.Println("The backup is restored, but without what happened after it, so the restore has failed closed.")
	default:
		fmt.Println("The restore is finished.")
	}
	return nil
}

// takeClickLogs gives a folder of `up` the clicks of every such folder whose journal it has replayed.
func takeClickLogs(into string, journals []string) error {
	for _, place := range slices.Compact(journals) {
		if address, err := url.Parse(place); err == nil && address.Scheme != "s3" {
			if err := takeClickLog(filepath.Dir(address.Path), into); err != nil {
				return err
			}
		}
	}
	return nil
}

func takeClickLog(from, into string) error {
	if !filepath.IsAbs(from) || into == "" || from == into {
		return nil
	}
	copied, err := clicklog.Copy(up.ClickDir(from), up.ClickDir(into))
	if err != nil {
		return fmt.Errorf("copy the click log of %s: %w", from, err)
	}
	if copied > 0 {
		fmt.Printf("Took %d files of click log from %s.\n", copied, from)
	}
	return nil
}
