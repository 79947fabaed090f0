package pages

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
)

func TestAnOwnersTextStaysText(t *testing.T) {
	const text = `"></title><script>{{content}}{{colours}}`
	html := string(english.Terminal("expired", projection.Page{
		Title: text, Message: text + "\n\nSecond", ButtonLabel: text, ButtonURL: "https://acme.example/?" + text,
		Logo: "data:image/png;base64," + text, Colour: "#fff;}" + text,
	}))
	require.NotContains(t, html, "<script")
	require.Contains(t, html, `<h1 dir="auto">&#34;&gt;&lt;/title&gt;&lt;script&gt;{{content}}{{colours}}</h1>`)
	require.Contains(t, html, `<p dir="auto">Second</p>`)
	require.Contains(t, html, "--brand:#0f6b62;")

	for _, url := range []string{"javascript:alert(1)", "data:image/svg+xml;base64,AAAA", "//acme.example"} {
		require.NotContains(t,
			string(english.Terminal("expired", projection.Page{Logo: url, ButtonLabel: "Go", ButtonURL: url})), url)
	}
}

func TestEmptyFieldsTakeTheDefaults(t *testing.T) {
	html := string(english.Terminal("expired", projection.Page{ButtonURL: "https://acme.example/shop"}))
	require.Contains(t, html, "This link has expired")
	require.Contains(t, html, "that time has passed")
	require.Contains(t, html, ">Go to acme.example</a>")
}

func TestTheButtonIsReadableInAnyColour(t *testing.T) {
	for colour, ink := range map[string]string{
		"#ffffff": "#000", "#FFE600": "#000", "#ff0000": "#000", "#767676": "#000", "#747474": "#fff",
		"#0000ff": "#fff", "#000000": "#fff",
	} {
		require.Contains(t, string(english.Terminal("unknown", projection.Page{Colour: colour})), "--on-brand:"+ink,
			colour)
	}
}
