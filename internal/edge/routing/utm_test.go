package routing

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUTMLeavesTheRestOfADestinationAsItIs(t *testing.T) {
	utm := &UTM{Source: "é &#", Term: "t"}
	const added = "utm_source=%C3%A9%20%26%23&utm_term=t"
	for location, want := range map[string]string{
		"https://a.example/":                            "https://a.example/?" + added,
		"https://a.example/?#top?utm_term=no":           "https://a.example/?" + added + "#top?utm_term=no",
		"https://a.example/?x=%2f+1&bare&&utm_source=a": "https://a.example/?x=%2f+1&bare&&" + added,
		"https://a.example/?utm_term&utm_terms=1":       "https://a.example/?utm_terms=1&" + added,
		"https://a.example/?utm_medium=own":             "https://a.example/?utm_medium=own&" + added,
	} {
		require.Equal(t, want, utm.On(location))
		require.Equal(t, want, utm.On(want), "it is safe to repeat")
		require.Equal(t, location, (*UTM)(nil).On(location))
	}
}
