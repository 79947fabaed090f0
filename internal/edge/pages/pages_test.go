package pages

import (
	"bytes"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"

	"github.com/stretchr/testify/require"
)

var english Visitor

func TestTheCatalogueHasEveryPhraseInEveryLanguage(t *testing.T) {
	require.Contains(t, string(catalogueFile), "model-made")
	for name, phrase := range phrases {
		require.Len(t, phrase, len(Languages), name)
		for _, language := range Languages[1:] {
			require.NotContains(t, []string{"", phrase["en"]}, phrase[language], name)
			require.Equal(t, strings.Count(phrase["en"], "{}"), strings.Count(phrase[language], "{}"), name)
		}
	}
}

func TestAVCardKeepsTextAsText(t *testing.T) {
	card := string(VCard(&routing.Contact{Name: "Ama; \r\nURL:x", Address: strings.Repeat("ɛ", 50)}))
	require.Contains(t, card, "FN:Ama\\; \\nURL:x\r\n")
	for line := range strings.SplitSeq(card, "\r\n") {
		require.True(t, len(line) <= 75 && utf8.ValidString(line), line)
	}
	require.Contains(t, strings.ReplaceAll(card, "\r\n ", ""), strings.Repeat("ɛ", 50))
}

func TestEachPageSaysWhatHappened(t *testing.T) {
	for want, html := range map[string][]byte{
		"not found": english.Terminal("unknown", projection.Page{}), "expired": english.Terminal("expired",
			projection.Page{}), "deactivated": english.Terminal("deactivated", projection.Page{}),
		"try again shortly": english.Unavailable(), "Too many": english.TooMany(), "short links": english.Home(),
		"phishing": english.Blocked(Block{Reason: "phishing"}), "malware": english.Blocked(Block{Reason: "malware"}),
		"spam":  english.Blocked(Block{Reason: "spam"}),
		"legal": english.Blocked(Block{Reason: "legal"}), "suspended": english.Blocked(Block{Reason: "suspended"}),
		"rules": english.Blocked(Block{Reason: "other"}),
	} {
		require.Contains(t, string(html), want)
		require.Contains(t, string(html), `content="noindex"`)
		require.NotContains(t, string(html), "://", "a page loads nothing from elsewhere")
		require.Less(t, len(html), 3000)
	}
	require.Equal(t, english.Blocked(Block{Reason: "other"}), english.Blocked(Block{Reason: "unheard of"}))
}

func TestAppeal(t *testing.T) {
	for contact, want := range map[string]string{
		"":                       "the operator of this service",
		"javascript:alert(1)":    "the operator of this service",
		"abuse@go.example":       `<a href="mailto:abuse@go.example">abuse@go.example</a>`,
		"https://go.example/a":   `<a href="https://go.example/a">go.example/a</a>`,
		`https://go.example/"<b`: `<a href="https://go.example/%22%3Cb">go.example/&#34;&lt;b</a>`,
	} {
		require.Contains(t, string(english.Blocked(Block{Reason: "spam", Contact: contact})), want)
	}
}

func TestAFeedsBlockIsHedgedAndCredited(t *testing.T) {
	for feed, want := range map[string]string{
		"webrisk": `web-risk/docs/advisory">Advisory provided by Google</a>`, "urlhaus": "URLhaus",
		"phishtank": "PhishTank",
		"openphish": "OpenPhish", "dnsbl": "a domain blocklist", "<script>": "a security feed",
	} {
		for _, reason := range []string{"phishing", "malware"} {
			html := string(english.Blocked(Block{Reason: reason, Credit: feed}))
			require.Contains(t, html, want)
			require.Contains(t, html, "suspected "+reason)
			require.Contains(t, html, "wrong both ways")
			require.NotContains(t, html, "<script")
			require.Equal(t, feed == "webrisk", strings.Contains(strings.ToLower(html), "google"))
			require.Equal(t, feed == "webrisk", strings.Contains(html, "Learn more about "+reason))
		}
	}
	require.NotContains(t, string(english.Blocked(Block{Reason: "phishing"})), "suspected")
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
