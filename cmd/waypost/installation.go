package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"waypost/internal/app"
	"waypost/internal/core/settings"
	"waypost/internal/local/up"
)

// Installation is how an operator's command finds the stores: by the settings, or else through a running `waypost up`.
type Installation struct {
	Data string `placeholder:"DIR" help:"The data folder of a running 'waypost up' (default: .data, unless WAYPOST_DATABASE_URL is set)."`
}

const (
	defaultData   = ".data"
	databaseURL   = settings.Prefix + "DATABASE_URL"
	replicaURL    = settings.Prefix + "REDIRECT_REPLICA_URL"
	clickHouseURL = settings.Prefix + "CLICKHOUSE_URL"
)

// database is the one setting that every operator's command needs.
type database struct {
	URL string `env:"DATABASE_URL"`
}

func (i Installation) folder() string { return cmp.Or(i.Data, defaultData) }

func (i Installation) variables() (map[string]string, error) {
	variables := settings.Environment()
	if err := settings.ReadFiles(variables, databaseURL, settings.Prefix+"REDIS_URL"); err != nil {
		return nil, err
	}
	if i.Data == "" && variables[databaseURL] != "" {
		_, err := settings.Load[database](variables)
		return variables, err
	}
	local, err := up.ReadLocal(i.folder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no `waypost up` is running in %s: name its folder with --data, or set %s", i.folder(),
			databaseURL)
	}
	variables[databaseURL], variables[settings.Prefix+"REDIS_URL"] = local.DatabaseURL, local.RedisURL
	if variables[clickHouseURL+"_FILE"] == "" {
		variables[clickHouseURL] = cmp.Or(variables[clickHouseURL], local.ClickHouseURL)
	}
	return variables, err
}

// with runs a command against the installation's services.
func (i Installation) with(ctx context.Context, command func(*app.App) error) error {
	variables, err := i.variables()
	if err != nil {
		return err
	}
	return withApp(ctx, variables, command)
}

func withApp(ctx context.Context, variables map[string]string, command func(*app.App) error) error {
	loaded, err := settings.Load[app.Settings](variables)
	if err != nil {
		return err
	}
	a, err := app.Open(ctx, loaded, time.Now, loaded.Logger())
	if err != nil {
		return err
	}
	defer a.Close()
	return command(a)
}
