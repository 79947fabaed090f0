package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"waypost/internal/app"
	"waypost/internal/backup"
	"waypost/internal/recovery"
	"waypost/internal/settings"
	"waypost/internal/up"
	"waypost/migrations"
)

type restoreCommand struct {
	Stores
	File   string    `arg:"" optional:"" help:"The backup, or - for standard input."`
	Check  bool      `xor:"mode" help:"Only check that the backup is whole, and that this release can read it."`
	Finish bool      `xor:"mode" help:"Load nothing: do what must follow a restore, for a database that was restored in another way."`
	Since  time.Time `placeholder:"TIME" help:"With --finish: the time that the database was restored to, as 2026-01-31T09:00:00Z (default: its last activity)."`
}

func (c restoreCommand) Run(ctx context.Context) error {
	if c.Finish == (c.File != "") {
		return errors.New("name a backup to restore, or give --finish alone")
	}
	if err := settings.AdoptFiles(settingNames()...); err != nil {
		return err
	}
	if c.Finish {
		return c.use(ctx, func(variables map[string]string, _ *up.Secrets) error { return finishRestore(ctx, variables, c.Since) })
	}
	source := os.Stdin
	if c.File != standardStream {
		var err error
		if source, err = os.Open(c.File); err != nil {
			return err
		}
		defer source.Close()
	}
	archive, err := backup.Open(source)
	if err != nil {
		return err
	}
	defer archive.Close()
	fmt.Printf("The backup is whole. It was taken at %s, with schema version %d.\n", archive.TakenAt.Format(time.RFC3339), archive.Schema)
	switch dir := c.upFolder(); {
	case c.Check:
		return nil
	case dir != "":
		return up.WithStores(ctx, dir, func(folder up.Folder) error { return restoreFolder(ctx, archive, folder) })
	}
	variables := settings.Environment()
	if _, err := restoreSettings(variables); err != nil { // Found before anything is changed.
		return err
	}
	if err := archive.Load(ctx, variables[databaseURL]); err != nil {
		return err
	}
	return finishRestore(ctx, variables, archive.TakenAt)
}

// restoreFolder gives the folder the backup's secrets, or else those in the settings.
func restoreFolder(ctx context.Context, archive *backup.Archive, folder up.Folder) error {
	given := settings.Environment()
	secrets := up.Secrets{
		SecretKey: given[secretKey], CertificateKey: given[settings.Prefix+"CERTIFICATE_KEY"], VisitorKey: given[settings.Prefix+"VISITOR_KEY"],
	}
	if archive.Secrets != nil {
		if err := json.Unmarshal(archive.Secrets, &secrets); err != nil {
			return err
		}
	}
	if secrets.SecretKey == "" {
		return errors.New("this backup holds no keys: set " + keptKeys + " as they were, and the folder will keep them")
	}
	variables := folder.Variables()
	variables[secretKey] = secrets.SecretKey
	if _, err := restoreSettings(variables); err != nil {
		return err
	}
	if err := archive.Load(ctx, variables[databaseURL]); err != nil {
		return err
	}
	if err := folder.Adopt(secrets); err != nil {
		return err
	}
	return finishRestore(ctx, folder.Variables(), archive.TakenAt)
}

func restoreSettings(variables map[string]string) (app.Settings, error) {
	loaded, err := settings.Load[app.Settings](variables)
	if err == nil && loaded.SecretKey.Empty() {
		err = errors.New("WAYPOST_SECRET_KEY is not set: a restore needs the settings of `serve`")
	}
	return loaded, err
}

func finishRestore(ctx context.Context, variables map[string]string, restoredTo time.Time) (err error) {
	defer func() {
		if err != nil && !restoredTo.IsZero() {
			err = fmt.Errorf("%w\nMend that, and run the same command with `--finish --since %s` in place of any file", err, restoredTo.UTC().Format(time.RFC3339))
		}
	}()
	loaded, err := restoreSettings(variables)
	if err != nil {
		return err
	}
	if err := migrations.Apply(ctx, loaded.DatabaseURL); err != nil {
		return err
	}
	a, err := app.Open(ctx, loaded, time.Now, loaded.Logger())
	if err != nil {
		return err
	}
	defer a.Close()
	if restoredTo.IsZero() {
		if restoredTo, err = recovery.LastActivity(ctx, a); err != nil {
			return err
		}
	}
	report, err := recovery.Finish(ctx, a, restoredTo)
	if report.Epoch != 0 {
		printSalvage(report)
	}
	if err != nil {
		return err
	}
	printPayments(a, report)
	fmt.Println("The restore is finished.")
	return nil
}

func printSalvage(r recovery.Report) {
	fmt.Printf("Recovered from Redis: %d new links, %d changed links, %d new workspaces, %d changed workspaces and %d hostnames. The epoch is now %d.\n",
		r.LostLinks, r.ChangedLinks, r.LostTenants, r.ChangedTenants, r.Hosts, r.Epoch)
	for _, code := range r.Reissued {
		fmt.Printf("Check by hand: Redis had another link at %s. The database's link has the code.\n", code)
	}
}

func printPayments(a *app.App, r recovery.Report) {
	p := r.Payments
	if len(p.Providers) == 0 {
		fmt.Println("No payment provider is set, so none was asked.")
		return
	}
	fmt.Printf("Recovered from %s: %d new top-ups, %d payments, and %s of refunds and disputes.\n",
		strings.Join(p.Providers, " and "), p.Begun, p.Credited, a.Wallets.Money(p.TakenBack))
	for _, payment := range p.Unplaced {
		fmt.Printf("Check by hand: no workspace is known for %s.\n", payment)
	}
}
