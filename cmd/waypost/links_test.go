package main

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"waypost/internal/api/rest"
)

func TestLinksListFollowsPagesAndPrintsNoControlCharacter(t *testing.T) {
	const title = "a\x1b[2J\u009b\u202e\x7f\r\nb"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page := rest.LinkPage{Items: []rest.Link{{ShortURL: "https://wp.example/x", Title: new(title)}}}
		if !r.URL.Query().Has("cursor") {
			page.NextCursor = new("next")
		}
		_ = json.NewEncoder(w).Encode(page)
	}))
	defer server.Close()
	t.Setenv("WAYPOST_API_URL", server.URL+"/")
	t.Setenv("WAYPOST_API_KEY", "key")
	list := func(flags ...string) string {
		var cli commands
		parsed, err := kong.Must(&cli, kong.BindTo(t.Context(),
			(*context.Context)(nil))).Parse(append([]string{"links", "list"}, flags...))
		require.NoError(t, err)
		file, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
		require.NoError(t, err)
		defer file.Close()
		defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
		os.Stdout = file
		require.NoError(t, parsed.Run())
		printed, err := os.ReadFile(file.Name())
		require.NoError(t, err)
		require.False(t, strings.ContainsAny(string(printed), "\x1b\u009b\u202e\x7f\r"))
		return string(printed)
	}
	require.Equal(t, 3, strings.Count(list(), "\n"))
	var listed []rest.Link
	require.NoError(t, json.Unmarshal([]byte(list("--json", "--limit=1")), &listed))
	require.Len(t, listed, 1)
	require.Equal(t, title, *listed[0].Title)
}
