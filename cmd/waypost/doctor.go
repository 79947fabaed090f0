package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"waypost/cmd/waypost/doctor"
	"waypost/cmd/waypost/server"
	"waypost/internal/app"
	"waypost/internal/core/settings"
	"waypost/internal/local/up"
	"waypost/redirect"
)

type doctorCommand struct{ Installation }

func (c doctorCommand) Run(ctx context.Context) error {
	variables := settings.Environment()
	var in doctor.Installation
	local, err := up.ReadLocal(c.folder())
	if c.Data != "" || (err == nil && variables[databaseURL]+variables[databaseURL+"_FILE"] == "") {
		if variables, err = c.variables(); err != nil {
			return err
		}
		for name, value := range map[string]string{
			"API_URL": local.APIURL, "SHORT_URL": local.ShortURL, "REDIRECT_REDIS_URL": local.RedirectRedisURL,
			"REDIRECT_REPLICA_URL": local.RedirectReplicaURL,
			"GEOIP_DB": cmp.Or(variables[settings.Prefix+"GEOIP_DB"],
				filepath.Join(c.folder(), "geoip", "geoip.mmdb")),
		} {
			variables[settings.Prefix+name] = value
		}
		in.Settings, in.Faults = settings.Load[app.Settings](variables)
	} else {
		serve, err := settings.Load[server.Settings](variables)
		if in.Settings, in.Faults = serve.Settings, err; err == nil && serve.SecretKey.Empty() {
			in.Faults = app.ErrNoSecretKey
		}
		if variables[settings.Prefix+"CLICK_DIR"] != "" { // A node runs here too.
			_, err := settings.Load[redirect.Settings](variables)
			in.Faults = errors.Join(in.Faults, err)
		}
	}
	in.Node, err = settings.Load[doctor.NodeStores](variables)
	in.Faults = errors.Join(in.Faults, err)
	in.Unread = unread(settings.Environment())
	return doctor.Print(os.Stdout, doctor.Examine(ctx, in))
}

// unread returns the variables with our prefix that no program reads.
func unread(variables map[string]string) []string {
	known := append(settingNames(), "WAYPOST_API_KEY", "WAYPOST_IMPORT_TOKEN", "WAYPOST_TOOLS_DIR")
	return slices.DeleteFunc(slices.Sorted(maps.Keys(variables)), func(name string) bool {
		return !strings.HasPrefix(name, settings.Prefix) || slices.Contains(known, name) ||
			slices.Contains(known, strings.TrimSuffix(name, "_FILE"))
	})
}
