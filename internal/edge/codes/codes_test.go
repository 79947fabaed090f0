package codes

import (
	"net/url"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func TestGenerateIsUniformBase62(t *testing.T) {
	require.Regexp(t, `^[0-9A-Za-z]{7}$`, Generate(7))
	const each = 10_000
	counts := map[rune]int{}
	for _, r := range Generate(each * 62) {
		counts[r]++
	}
	require.Len(t, counts, 62)
	for r, n := range counts {
		// Ten standard deviations; modulo bias would be twenty-one.
		require.InDelta(t, each, n, 1000, "%c", r)
	}
}

func TestFold(t *testing.T) {
	for in, want := range map[string]string{
		"": "", "Spring-Sale_1": "spring-sale_1", "CAFÉ": "café", "CAFE\u0301": "café",
		"Straße": "strasse", "ΟΔΟΣ": "οδοσ", "οδος": "οδοσ", "ƐƆ": "ɛɔ", "\u212a": "k",
	} {
		require.Equal(t, want, Fold(in))
	}
}

func TestFoldJoinsEveryCasePair(t *testing.T) {
	for r := range rune(0x1ffff) {
		if other := unicode.SimpleFold(r); other != r {
			require.Equal(t, Fold(string(r)), Fold(string(other)), "%U", r)
		}
	}
}

func TestFromPath(t *testing.T) {
	for path, want := range map[string]string{
		"/abc": "abc", "/a/b/": "a/b/", "/a+b": "a+b", "/%41": "A", "/%2541": "%41",
		"/caf%c3%A9": "café", "/cafe%CC%81": "café", "/café": "café",
		"": "", "/": "", "abc": "", "/%": "", "/a%4": "", "/%zz": "", "/%ff": "",
		"/a%00": "", "/a%0A": "", "/a%7F": "", "/a%C2%85": "",
		"/" + strings.Repeat("x", MaxCodeBytes):   strings.Repeat("x", MaxCodeBytes),
		"/" + strings.Repeat("x", MaxCodeBytes+1): "",
	} {
		got, ok := FromPath([]byte("host/"), []byte(path))
		require.Equal(t, want != "", ok, path)
		require.Equal(t, "host/"+want, string(got), path)
	}
}

func TestEverySpellingReachesItsCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		code := norm.NFC.String(rapid.StringMatching(`[\pL\pM\p{Nd}_-]{1,20}`).Draw(t, "code"))
		prose := rapid.StringMatching(`[/.,)!”» ]{0,3}`).Draw(t, "prose")
		got, ok := FromPath(nil, []byte("/"+url.PathEscape(norm.NFD.String(code)+prose)))
		require.True(t, ok)
		require.Equal(t, code, string(TrimTrailing(got)))
		require.Equal(t, Fold(code), Fold(Fold(code)))
	})
}

func TestTrimTrailing(t *testing.T) {
	for in, want := range map[string]string{
		"a),": "a", "a_.": "a_", "a-": "a-", "a+": "a+", "a/b/": "a/b", "...": "",
		"a”\u00a0": "a", "a。": "a", "a…": "a", "a\u200e": "a", "café": "café",
	} {
		require.Equal(t, want, string(TrimTrailing([]byte(in))))
	}
}

func TestCanonicalHost(t *testing.T) {
	for in, want := range map[string]string{
		"": "", "Go.Example": "go.example", "go.example.:8081": "go.example",
		"[2001:DB8::1]:80": "[2001:db8::1]", "[::1]": "[::1]", "127.0.0.1:1": "127.0.0.1",
	} {
		require.Equal(t, want, string(CanonicalHost(nil, []byte(in))))
	}
}

func TestASCIIDoesNotAllocate(t *testing.T) {
	path, host := []byte("/Spring%2DSale)."), []byte("Go.Example:80")
	require.Zero(t, testing.AllocsPerRun(100, func() {
		var a, b [64]byte
		code, _ := FromPath(a[:0], path)
		AppendFold(CanonicalHost(b[:0], host), TrimTrailing(code))
	}))
}
