package pages

import (
	"bytes"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachPageSaysWhatHappened(t *testing.T) {
	for want, html := range map[string][]byte{
		"not found": Unknown(), "expired": Expired(), "deactivated": Deactivated(),
		"try again shortly": Unavailable(), "Too many": TooMany(), "short links": Home(),
		"phishing": Blocked(Block{Reason: "phishing"}), "malware": Blocked(Block{Reason: "malware"}),
		"spam":  Blocked(Block{Reason: "spam"}),
		"legal": Blocked(Block{Reason: "legal"}), "suspended": Blocked(Block{Reason: "suspended"}),
		"rules": Blocked(Block{Reason: "other"}),
	} {
		require.Contains(t, string(html), want)
		require.Contains(t, string(html), `content="noindex"`)
		require.NotContains(t, string(html), "://", "a page loads nothing from elsewhere")
		require.Less(t, len(html), 3000)
	}
	require.Equal(t, Blocked(Block{Reason: "other"}), Blocked(Block{Reason: "unheard of"}))
}

func TestAppeal(t *testing.T) {
	for contact, want := range map[string]string{
		"":                       "the operator of this service",
		"javascript:alert(1)":    "the operator of this service",
		"abuse@go.example":       `<a href="mailto:abuse@go.example">abuse@go.example</a>`,
		"https://go.example/a":   `<a href="https://go.example/a">go.example/a</a>`,
		`https://go.example/"<b`: `<a href="https://go.example/%22%3Cb">go.example/&#34;&lt;b</a>`,
	} {
		require.Contains(t, string(Blocked(Block{Reason: "spam", Contact: contact})), want)
	}
}

func TestAFeedsBlockIsHedgedAndCredited(t *testing.T) {
	for feed, want := range map[string]string{
		"webrisk": `web-risk/docs/advisory">Advisory provided by Google</a>`, "urlhaus": "URLhaus",
		"phishtank": "PhishTank",
		"openphish": "OpenPhish", "dnsbl": "a domain blocklist", "<script>": "a security feed",
	} {
		for _, reason := range []string{"phishing", "malware"} {
			html := string(Blocked(Block{Reason: reason, Credit: feed}))
			require.Contains(t, html, want)
			require.Contains(t, html, "suspected "+reason)
			require.Contains(t, html, "wrong both ways")
			require.NotContains(t, html, "<script")
			require.Equal(t, feed == "webrisk", strings.Contains(strings.ToLower(html), "google"))
			require.Equal(t, feed == "webrisk", strings.Contains(html, "Learn more about "+reason))
		}
	}
	require.NotContains(t, string(Blocked(Block{Reason: "phishing"})), "suspected")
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
