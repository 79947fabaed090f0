package destination

import (
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"github.com/stretchr/testify/require"
)

// FuzzParse holds that what is accepted is safe in a header, is stable, and leads a browser to the host that was
// screened.
func FuzzParse(f *testing.F) {
	for _, raw := range []string{
		"example.com/a b", "HTTP://Example.COM:80/é?q#f", `https:\\a.example\b`, "https://a.example@b.example",
		"http://0x7f.1/", "http://[::1]:8/",
		"https://bücher.example./", "javascript:alert(1)", "//a.example:8443?x", "https://a%2eexample/",
	} {
		f.Add(raw)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		parsed, err := Parse(raw)
		if err != nil {
			require.ErrorAs(t, err, new(problem))
			return
		}
		require.LessOrEqual(t, len(parsed.Location), MaxBytes)
		require.False(t, strings.ContainsFunc(parsed.Location, func(r rune) bool {
			return r <= ' ' || r > '~'
		}), "%q", parsed.Location)
		again, err := Parse(parsed.Location)
		require.NoError(t, err)
		require.Equal(t, parsed, again)
		browser, err := whatwg.Parse(parsed.Location)
		require.NoError(t, err)
		require.Contains(t, []string{"http", "https"}, browser.Scheme())
		require.Equal(t, parsed.Host, strings.TrimSuffix(browser.Hostname(), "."))
		require.Empty(t, browser.Username()+browser.Password())
	})
}
