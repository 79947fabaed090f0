package abuse_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func TestAPageIsBlockedForItsButtonAndItsWordsAreInTheCase(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	made, err := f.Links.Create(f.Tenant(100), links.CreateInput{Settings: links.Settings{Page: &routing.Page{
		Title: "Your bank", Buttons: []routing.Button{{Label: "Sign in", URL: "bad.example"}},
	}}})
	require.NoError(t, err)
	f.BlockHost("bad.example")
	require.NoError(t, f.Rescreening.Sweep(t.Context()))
	require.True(t, f.Blocked(made.Link))
	file, err := f.Abuse.File(f.Platform, f.CaseOf(made.ID))
	require.NoError(t, err)
	require.Equal(t, "Your bank\nSign in → https://bad.example", file.Content)
}
