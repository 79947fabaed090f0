package main

import (
	"crypto/rand"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/cmd/waypost/server"
	"waypost/internal/clicks/shipper"
	"waypost/internal/core/settings"
	"waypost/redirect"
)

func fitForProduction() map[string]string {
	secret := func() string { return rand.Text() + rand.Text() }
	return map[string]string{
		"WAYPOST_PRODUCTION": "on", "WAYPOST_API_URL": "https://app.example", "WAYPOST_SHORT_URL": "https://go.example",
		"WAYPOST_DATABASE_URL":       "postgres://app:" + secret() + "@127.0.0.1/app",
		"WAYPOST_REDIS_URL":          "redis://app:" + secret() + "@127.0.0.1",
		"WAYPOST_REDIRECT_REDIS_URL": "redis://node:" + secret() + "@127.0.0.1",
		"WAYPOST_INGEST_URL":         "http://127.0.0.1:8080",
		"WAYPOST_SECRET_KEY":         secret(), "WAYPOST_INGEST_TOKEN": secret(), "WAYPOST_VISITOR_KEY": secret(),
		"WAYPOST_SMTP_URL": "smtp://127.0.0.1", "WAYPOST_MAIL_FROM": "links@app.example", "WAYPOST_CLICK_DIR": "clicks",
		"WAYPOST_TRUSTED_PROXIES": "none", "WAYPOST_BACKUP_URL": "file:///var/lib/waypost/backups",
	}
}

// faulted lists the variable that each line of the refusal begins with.
func faulted[T any](variables map[string]string) (names []string) {
	if _, err := settings.Load[T](variables); err != nil {
		for _, match := range regexp.MustCompile(`(?m)^WAYPOST_(\w+)`).FindAllStringSubmatch(err.Error(), -1) {
			names = append(names, match[1])
		}
	}
	return names
}

func TestProductionNamesEveryFaultAtOnce(t *testing.T) {
	variables := fitForProduction()
	require.Empty(t, faulted[server.Settings](variables))
	require.Empty(t, faulted[redirect.Settings](variables))
	require.Empty(t, faulted[shipper.Settings](variables))

	maps.Copy(variables, map[string]string{
		"WAYPOST_SECRET_KEY": strings.Repeat("ab", 20), "WAYPOST_INGEST_TOKEN": "short",
		"WAYPOST_VISITOR_KEY": "change-me-change-me-change-me-change-me",
		"WAYPOST_API_URL":     "http://app.example", "WAYPOST_SHORT_URL": "", "WAYPOST_SMTP_URL": "",
		"WAYPOST_RATE_LIMITS":  "off",
		"WAYPOST_DATABASE_URL": "postgres://app:app@127.0.0.1/app", "WAYPOST_REDIRECT_REDIS_URL": "redis://127.0.0.1",
		"WAYPOST_WEBRISK_KEY": "<your key>",
	})
	require.ElementsMatch(t,
		[]string{
			"SECRET_KEY", "INGEST_TOKEN", "API_URL", "SHORT_URL", "SMTP_URL", "RATE_LIMITS", "DATABASE_URL",
			"WEBRISK_KEY", "VISITOR_KEY",
		},
		faulted[server.Settings](variables))
	require.ElementsMatch(t, []string{"VISITOR_KEY", "API_URL", "RATE_LIMITS", "REDIRECT_REDIS_URL"},
		faulted[redirect.Settings](variables))
	require.ElementsMatch(t, []string{"INGEST_TOKEN", "VISITOR_KEY"}, faulted[shipper.Settings](variables))

	delete(variables, settings.Production)
	delete(variables, "WAYPOST_WEBRISK_KEY")
	require.Empty(t, faulted[server.Settings](variables))

	nothing := map[string]string{settings.Production: "on"}
	require.ElementsMatch(t,
		[]string{"DATABASE_URL", "REDIS_URL", "INGEST_TOKEN", "SECRET_KEY", "API_URL", "SHORT_URL", "SMTP_URL", "MAIL_FROM",
			"BACKUP_URL", "TRUSTED_PROXIES"},
		faulted[server.Settings](nothing))
	require.ElementsMatch(t, []string{"REDIRECT_REDIS_URL", "CLICK_DIR", "VISITOR_KEY", "TRUSTED_PROXIES"},
		faulted[redirect.Settings](nothing))
}

func TestUpDoesNotRunInProduction(t *testing.T) {
	t.Setenv(settings.Production, "on")
	require.ErrorContains(t, upCommand{Data: t.TempDir()}.Run(t.Context()), "docs/deploying.md")
}

func TestNoRefusalRepeatsAPassword(t *testing.T) {
	takesURL := regexp.MustCompile(`(URLS?|ISSUER|DIRECTORY|CONTACT)$`)
	for _, name := range slices.DeleteFunc(settingNames(), func(name string) bool {
		return !takesURL.MatchString(name)
	}) {
		for _, address := range []string{
			"postgres://app:Zq7/Zq7@127.0.0.1/app", "postgres://app:12/Zq7@127.0.0.1/app",
			"postgres://app:Zq7@Zq7@127.0.0.1/app",
			"redis://app:Zq7#Zq7@127.0.0.1", "redis://app:Zq7%Zq7@127.0.0.1", "smtp://app:Zq7 Zq7@127.0.0.1:port",
			`https://app:Zq7"Zq7@127.0.0.1:port`,
		} {
			variables := fitForProduction()
			variables[name] = address
			_, serveErr := settings.Load[server.Settings](variables)
			_, nodeErr := settings.Load[redirect.Settings](variables)
			for _, err := range []error{serveErr, nodeErr} {
				if err != nil {
					require.NotContains(t, err.Error(), "Zq7", name)
				}
			}
			if name == databaseURL {
				require.ErrorContains(t, serveErr, "percent-encode", address)
			}
		}
	}
}
