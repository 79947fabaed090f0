package codes

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
)

// FuzzFromPath holds that a path gives no code, or one that can be stored and that its own path leads back to.
func FuzzFromPath(f *testing.F) {
	for _, path := range []string{
		"/abc", "/a/b.", "/caf%C3%A9", "/cafe\u0301", "/%", "/%2", "/%00", "/%ff", "/%252F", "/\u13a0",
	} {
		f.Add(path)
	}
	f.Fuzz(func(t *testing.T, path string) {
		out, ok := FromPath([]byte("kept"), []byte(path))
		code, kept := strings.CutPrefix(string(out), "kept")
		require.True(t, kept)
		if require.Equal(t, ok, code != ""); !ok {
			return
		}
		require.LessOrEqual(t, len(code), MaxCodeBytes)
		require.True(t, utf8.ValidString(code) && norm.NFC.IsNormalString(code) &&
			!strings.ContainsFunc(code, unicode.IsControl), "%+q", code)
		again, _ := FromPath(nil, []byte(Path(code)))
		require.Equal(t, code, string(again))
	})
}
