package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"waypost/cmd/waypost/recovery"
	"waypost/cmd/waypost/server"
	"waypost/internal/app"
	"waypost/internal/backups/journal"
	"waypost/internal/clicks/shipper"
	"waypost/internal/core/settings"
	"waypost/internal/local/up"
	"waypost/migrations"
	"waypost/redirect"
)

type upCommand struct {
	Data         string `default:".data" placeholder:"DIR" help:"The folder that holds everything (default: ${default})."`
	Host         string `default:"localhost" help:"Where the API and the redirects listen; 0.0.0.0 is every interface."`
	APIPort      uint16 `default:"8080" name:"api-port" help:"The API's port; 0 picks a free one."`
	RedirectPort uint16 `default:"8081" help:"The short links' port; 0 picks a free one."`
}

func (c upCommand) Run(ctx context.Context) error {
	if err := settings.AdoptFiles(settingNames()...); err != nil {
		return err
	}
	if production, err := settings.InProduction(settings.Environment()); err != nil {
		return err
	} else if production {
		return errors.New(
			"WAYPOST_PRODUCTION is on, and `up` is for trying Waypost out: it prints an operator's password, " +
				"gives a workspace free credit and keeps both planes' secrets in one folder. See docs/deploying.md")
	}
	return up.Run(ctx, up.Options{
		DataDir: c.Data, Host: c.Host, APIPort: int(c.APIPort), RedirectPort: int(c.RedirectPort), Out: os.Stdout,
		Bootstrap: bootstrap,
	})
}

// settingNames lists what the three programs read.
func settingNames() []string {
	return slices.Concat(settings.Names[server.Settings](), settings.Names[shipper.Settings](),
		settings.Names[redirect.Settings]())
}

func bootstrap(ctx context.Context, variables map[string]string, saved up.Credentials) (up.Credentials, error) {
	loaded, err := settings.Load[server.Settings](variables)
	if err != nil {
		return saved, err
	}
	if err := migrations.Apply(ctx, loaded.DatabaseURL); err != nil {
		return saved, err
	}
	if err := migrations.AdmitNodes(ctx, loaded.DatabaseURL, variables[replicaURL]); err != nil {
		return saved, err
	}
	a, err := app.Open(ctx, loaded.Settings, time.Now, loaded.Logger())
	if err != nil {
		return saved, err
	}
	defer a.Close()
	if _, err := recovery.Resume(ctx, a, journal.Mark{}); err != nil {
		return saved, err
	}
	if err := a.Prepare(ctx); err != nil {
		return saved, err
	}
	if saved, err = a.Bootstrap(ctx, saved); err != nil {
		return saved, err
	}
	// So that every link works from the moment the banner is printed.
	return saved, a.Publisher.Complete(ctx)
}

type serveCommand struct{}

func (serveCommand) Run(ctx context.Context) error {
	loaded, err := settings.Load[server.Settings](settings.Environment())
	if err != nil {
		return err
	}
	return server.Run(ctx, loaded)
}

type shipCommand struct {
	Drain bool `help:"Deliver all that the log holds, and then exit."`
}

func (c shipCommand) Run(ctx context.Context) error {
	loaded, err := settings.Load[shipper.Settings](settings.Environment())
	if err != nil {
		return err
	}
	if c.Drain {
		return shipper.Drain(ctx, loaded)
	}
	return shipper.Run(ctx, loaded)
}
