package answer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFallbackKeepsTheCodeInItsPlace(t *testing.T) {
	const both = "https://old.example/r/{code}?c={code}"
	for _, c := range []struct{ template, path, want string }{
		{both, "/AbC", "https://old.example/r/AbC?c=AbC"},
		{both, "/a/b/", "https://old.example/r/a/b/?c=a%2Fb%2F"},
		{both, "/a%2Fb", "https://old.example/r/a%2Fb?c=a%2Fb"},
		{both, "/caf%C3%A9%20+", "https://old.example/r/caf%C3%A9%20%2B?c=caf%C3%A9%20%2B"},
		{"https://old.example/{code}", `/@x&y=%3F%23\%0d%0a`, "https://old.example/%40x%26y%3D%3F%23%5C%0D%0A"},
		{"https://old.example/{code}", "/100%", "https://old.example/100%25"},
		{"https://old.example/{code}", "/{code}", "https://old.example/%7Bcode%7D"},
		{"https://old.example?c={code}", "/a", "https://old.example?c=a"},
		{"https://old.example/", "/../a", "https://old.example/"},
		{both, "/../admin", ""},
		{both, "/a/%2e%2E", ""},
		{both, "//elsewhere.example", ""},
		{both, "/" + strings.Repeat("&", 2000), ""},
		{"https://{code}.example/", "/a", ""},
		{"https://old.example{code}", "/a", ""},
		{"", "/a", ""},
	} {
		got, ok := Fallback(c.template, c.path, nil)
		require.Equal(t, c.want, got, c.path)
		require.Equal(t, c.want != "", ok, c.path)
	}
}

func TestAFallbackPassesTheQueryOn(t *testing.T) {
	for template, want := range map[string]string{
		"https://old.example/{code}":        "https://old.example/a?utm_source=poster&c=x%20y",
		"https://old.example/":              "https://old.example/?utm_source=poster&c=x%20y",
		"https://old.example/?c={code}#top": "https://old.example/?c=a&utm_source=poster#top",
	} {
		got, _ := Fallback(template, "/a", []byte("qr&utm_source=poster&c=x y"))
		require.Equal(t, want, got)
	}
}
