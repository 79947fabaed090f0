package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/cmd/waypost/server"
	"waypost/internal/core/settings"
)

func TestTheManualListsExactlyTheSettingsThatAreRead(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	require.NoError(t, err)
	var listed []string
	for _, cell := range regexp.MustCompile("(?m)^\\| `[^|]+").FindAllString(string(manual), -1) {
		for _, name := range regexp.MustCompile(`\w+`).FindAllString(cell, -1) {
			listed = append(listed, settings.Prefix+name)
		}
	}
	read := settingNames()
	slices.Sort(listed)
	slices.Sort(read)
	require.Equal(t, slices.Compact(read), slices.Compact(listed))
}

func TestABadSettingIsNamed(t *testing.T) {
	for _, setting := range []string{
		"DATABASE_URL=", "PRICE_PER_LINK=0.05", "PRICE_PER_LINK=-1", "CURRENCY=cedis", "CODE_LENGTH=0",
		"CACHING_MODE=edge",
		"SHORT_URL=wp.example", "SHORT_URL=https://wp.example/go", "PROBE_URLS=http://a.example,b", "LOG_JSON=maybe",
	} {
		name, value, _ := strings.Cut(settings.Prefix+setting, "=")
		variables := map[string]string{
			"WAYPOST_DATABASE_URL": "x", "WAYPOST_REDIS_URL": "x", "WAYPOST_INGEST_TOKEN": "x",
		}
		variables[name] = value
		_, err := settings.Load[server.Settings](variables)
		require.ErrorContains(t, err, name, setting)
	}
}
