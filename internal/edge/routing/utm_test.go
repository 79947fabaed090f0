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

func TestTheParametersAreReadBackFromADestination(t *testing.T) {
	for location, want := range map[string]UTM{
		"https://a.example/utm_source=path#?utm_source=fragment":         {},
		"https://a.example/?my_utm_source=x&next=/?utm_medium=inner":     {},
		"https://a.example/?a=1&utm_source=Caf%C3%A9+Nord&b&utm_term=5%": {Source: "Café Nord", Term: "5%"},
		"https://a.example/?utm_id=7&utm_medium=qr&utm_medium=mail&z=1":  {Medium: "qr"},
	} {
		require.Equal(t, want, ParseUTM(string(UTMPart([]byte(location)))), location)
	}
	require.Equal(t, "utm_term=a", string(UTMPart([]byte("https://a.example/?key=1&utm_term=a&token=2"))))
}
