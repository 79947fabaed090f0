package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"waypost/internal/app"
	"waypost/internal/doctor"
	"waypost/internal/localfile"
	"waypost/internal/server"
	"waypost/internal/settings"
	"waypost/redirect"
)

type doctorCommand struct{ Installation }

func (c doctorCommand) Run(ctx context.Context) error {
	variables := settings.Environment()
	var in doctor.Installation
	local, err := localfile.Read(c.folder())
	if c.Data != "" || (err == nil && variables[databaseURL]+variables[databaseURL+"_FILE"] == "") {
		if variables, err = c.variables(); err != nil {
			return err
		}
		for name, value := range map[string]string{
			"API_URL": local.APIURL, "SHORT_URL": local.ShortURL, "REDIRECT_REDIS_URL": local.RedirectRedisURL,
			"GEOIP_DB": cmp.Or(variables[settings.Prefix+"GEOIP_DB"], filepath.Join(c.folder(), "geoip", "geoip.mmdb")),
		} {
			variables[settings.Prefix+name] = value
		}
		in.Settings, in.Faults = settings.Load[app.Settings](variables)
	} else {
		serve, err := settings.Load[server.Settings](variables)
		in.Settings, in.Faults = serve.Settings, err
		if variables[settings.Prefix+"CLICK_DIR"] != "" { // A node runs here too.
			_, err := settings.Load[redirect.Settings](variables)
			in.Faults = errors.Join(in.Faults, err)
		}
	}
	in.Node, err = settings.Load[doctor.NodeStores](variables)
	in.Faults = errors.Join(in.Faults, err)
	return doctor.Print(os.Stdout, doctor.Examine(ctx, in))
}
