package pages

import (
	"bytes"
	"image/png"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachPageSaysWhatHappened(t *testing.T) {
	for want, html := range map[string][]byte{
		"not found": Unknown(), "expired": Expired(), "deactivated": Deactivated(),
		"try again shortly": Unavailable(), "Too many": TooMany(), "short links": Home(),
		"phishing": Blocked("phishing", ""), "malware": Blocked("malware", ""), "spam": Blocked("spam", ""),
		"legal": Blocked("legal", ""), "suspended": Blocked("suspended", ""), "rules": Blocked("other", ""),
	} {
		require.Contains(t, string(html), want)
		require.Contains(t, string(html), `content="noindex"`)
		require.NotContains(t, string(html), "://", "a page loads nothing from elsewhere")
		require.Less(t, len(html), 3000)
	}
	require.Equal(t, Blocked("other", ""), Blocked("unheard of", ""))
}

func TestAppeal(t *testing.T) {
	for contact, want := range map[string]string{
		"":                       "the operator of this service",
		"javascript:alert(1)":    "the operator of this service",
		"abuse@go.example":       `<a href="mailto:abuse@go.example">abuse@go.example</a>`,
		"https://go.example/a":   `<a href="https://go.example/a">go.example/a</a>`,
		`https://go.example/"<b`: `<a href="https://go.example/%22%3Cb">go.example/&#34;&lt;b</a>`,
	} {
		require.Contains(t, string(Blocked("spam", contact)), want)
	}
}

func TestFavicon(t *testing.T) {
	require.Equal(t, "image/x-icon", http.DetectContentType(Favicon()))
	const headerBytes = 22
	_, err := png.Decode(bytes.NewReader(Favicon()[headerBytes:]))
	require.NoError(t, err)
}

func TestRobotsAllowsEverything(t *testing.T) {
	require.NotContains(t, string(Robots()), "Disallow")
}
