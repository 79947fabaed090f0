package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMisspeltSettingsAreFound(t *testing.T) {
	given := map[string]string{
		"PATH": "x", "WAYPOST_PRODUCTION": "x", "WAYPOST_PRODUCTON": "x", "WAYPOST_SECRET_KEY_FILE": "x",
		"WAYPOST_BLOCKLIST_FILE": "x",
	}
	require.Equal(t, []string{"WAYPOST_PRODUCTON"}, unread(given))
}
