package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"waypost/internal/app"
	"waypost/internal/backups/backup"
	"waypost/internal/clicks/geoupdate"
	"waypost/internal/core/access"
	"waypost/internal/core/settings"
	"waypost/migrations"
)

type migrateCommand struct{ Installation }

func (c migrateCommand) Run(ctx context.Context) error {
	variables, err := c.variables()
	if err != nil {
		return err
	}
	if err := migrations.Apply(ctx, variables[databaseURL]); err != nil {
		return err
	}
	fmt.Println("The database schema is up to date.")
	if err := settings.ReadFiles(variables, replicaURL); err != nil || variables[replicaURL] == "" {
		return err
	}
	return migrations.AdmitNodes(ctx, variables[databaseURL], variables[replicaURL])
}

type geoipUpdateCommand struct {
	Data string `default:".data" placeholder:"DIR" help:"The data folder of 'waypost up', used unless WAYPOST_GEOIP_DB is set (default: ${default})."`
}

func (c geoipUpdateCommand) Run(ctx context.Context) error {
	loaded, err := settings.Load[geoupdate.Settings](settings.Environment())
	if err != nil {
		return err
	}
	if loaded.Path == "" {
		loaded.Path = filepath.Join(c.Data, "geoip", "geoip.mmdb")
	}
	result, err := geoupdate.Run(ctx, loaded, time.Now())
	if err != nil {
		return err
	}
	fmt.Printf("%s of %s is in %s, and `waypost serve` keeps it current.\n%s\n", result.Source,
		result.Built.Format(time.DateOnly), loaded.Path, result.Credit)
	return nil
}

type verifyCommand struct{ Installation }

func (c verifyCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(a *app.App) error {
		if err := backup.CheckFinished(ctx, a.Store); err != nil { // It would delete what only Redis knows.
			return err
		}
		report, err := a.Publisher.Verify(ctx)
		if err == nil {
			fmt.Printf("Checked %d records. Repaired %d missing, %d wrong and %d with no row.\n", report.Checked,
				report.Missing, report.Wrong, report.Orphans)
		}
		return err
	})
}

type rebuildCommand struct{ Installation }

func (c rebuildCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(a *app.App) error {
		total, err := a.Store.Ent.Link.Query().Count(access.AcrossTenants(ctx))
		if err != nil {
			return err
		}
		began, written := time.Now(), 0
		var shown time.Time
		err = a.Publisher.Rebuild(ctx, func(links int) {
			if written = links; time.Since(shown) >= time.Second {
				shown = time.Now()
				fmt.Printf("%d of %d links (%d%%)\n", links, max(links, total), 100*links/max(links, total))
			}
		})
		if err == nil {
			took := time.Since(began).Seconds()
			fmt.Printf("Rebuilt %d links in %.1f s (%.0f links/s).\n", written, took, float64(written)/took)
		}
		return err
	})
}

type operatorAddCommand struct {
	Installation
	Email string `arg:"" help:"The address to sign in with."`
}

func (c operatorAddCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(a *app.App) error {
		password := strings.ToLower(rand.Text())
		person, err := a.Accounts.AddOperator(access.AsPlatform(ctx), c.Email, "Operator", password)
		if err == nil {
			fmt.Printf("%s is an operator. Sign in with the password %s, and then change it.\n", person.Email, password)
		}
		return err
	})
}

type walletVerifyCommand struct{ Installation }

func (c walletVerifyCommand) Run(ctx context.Context) error {
	return c.with(ctx, func(a *app.App) error {
		err := a.Wallets.Prove(ctx)
		if err == nil {
			fmt.Println("Every balance equals its entries, and every transaction sums to zero.")
		}
		return err
	})
}
