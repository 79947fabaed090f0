package screening

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	utf "golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"waypost/internal/destination"
)

func open(t *testing.T, content string) (s *Screener, path string, logged *bytes.Buffer) {
	t.Helper()
	path, logged = filepath.Join(t.TempDir(), "blocklist.txt"), new(bytes.Buffer)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	s, err := New(path, slog.New(slog.NewTextHandler(logged, nil)))
	require.NoError(t, err)
	return s, path, logged
}

func screen(t *testing.T, s *Screener, raw string) Verdict {
	t.Helper()
	url, err := destination.Parse(raw)
	require.NoError(t, err)
	verdict, err := s.Screen(t.Context(), url)
	require.NoError(t, err)
	return verdict
}

func TestMatching(t *testing.T) {
	s, _, _ := open(t, "bad.example\n192.0.2.1\n2001:db8::1\nhttps://docs.example/a%20b/\nhttp://forms.example/f?id=7#top")
	for raw, want := range map[string]string{
		"http://A.b.BAD.example.:81/x":           "bad.example",
		"notbad.example":                         "",
		"bad.example.good.example/bad.example":   "",
		"http://0xc0000201":                      "192.0.2.1",
		"http://[::ffff:192.0.2.1]":              "192.0.2.1",
		"http://[2001:DB8:0::1]":                 "[2001:db8::1]",
		"http://www.docs.example/x/../%61 b?u=1": "https://docs.example/a%20b/",
		"docs.example//a b/more":                 "https://docs.example/a%20b/",
		"docs.example/a b/..%2F/..":              "https://docs.example/a%20b/",
		"docs.example/a bc":                      "",
		"docs.example":                           "",
		"forms.example/f?utm=1&id=%37":           "http://forms.example/f?id=7#top",
		"forms.example/f?id=70":                  "",
	} {
		verdict := screen(t, s, raw)
		require.Equal(t, want, verdict.Match, raw)
		require.Equal(t, want != "", verdict.Refused, raw)
	}
}

func TestEverySpellingGetsOneVerdict(t *testing.T) {
	s, _, _ := open(t, "bücher.example/login")
	rapid.Check(t, func(rt *rapid.T) {
		raw := rapid.StringMatching(`(https?://)?(bücher|BÜCHER|xn--bcher-kva|b%C3%BCcher)\.example\.?(:8080)?[/\\](\./)?(l|%6[cC])ogin/?(\?a=1)?(#b)?`).Draw(rt, "raw")
		require.True(rt, screen(t, s, raw).Refused)
	})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	contents := []string{
		"\ufeffbücher.example\r\n", "# list\rbücher.example\r", "b\xfccher.example", `"bücher.example",`,
		"*.bücher.example # seen today", ".bücher.example", "https://*.bücher.example/*",
		"127.0.0.1 localhost\n0.0.0.0\ta.example bücher.example", "hxxps://bücher[.]example/",
	}
	for _, order := range []utf.Endianness{utf.LittleEndian, utf.BigEndian} {
		for _, bom := range []utf.BOMPolicy{utf.UseBOM, utf.IgnoreBOM} {
			content, err := utf.UTF16(order, bom).NewEncoder().String("bücher.example\r\n")
			require.NoError(t, err)
			contents = append(contents, content)
		}
	}
	for _, content := range contents {
		s, _, logged := open(t, content)
		require.True(t, screen(t, s, "shop.bücher.example/x").Refused, "%q", content)
		require.Contains(t, logged.String(), "skipped=0", "%q", content)
	}
}

func TestBadLinesAreLoggedAndSkipped(t *testing.T) {
	s, _, logged := open(t, "# list\r\nnot a host\r\n192.0.2.0/24\r\ncom\r\nbad.example")
	require.True(t, screen(t, s, "bad.example").Refused)
	for _, line := range []string{"line=2", "line=3", "line=4"} {
		require.Contains(t, logged.String(), line)
	}
}

func TestChangesAreSeenAtOnce(t *testing.T) {
	s, path, _ := open(t, "")
	for i := range 10 {
		host := fmt.Sprintf("bad%d.example", i)
		require.NoError(t, os.WriteFile(path, []byte(host), 0o600))
		require.True(t, screen(t, s, host).Refused)
	}
	require.NoError(t, os.WriteFile(path+".new", []byte("next.example"), 0o600))
	require.NoError(t, os.Rename(path+".new", path))
	require.False(t, screen(t, s, "bad9.example").Refused)
	require.NoError(t, os.Remove(path))
	require.Equal(t, Verdict{Refused: true, Feed: "blocklist", Match: "next.example"}, screen(t, s, "next.example"))
}

func TestNew(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	s, err := New("", log)
	require.NoError(t, err)
	require.Zero(t, screen(t, s, "bad.example"))
	_, err = New(filepath.Join(t.TempDir(), "absent.txt"), log)
	require.ErrorContains(t, err, "absent.txt")
}
