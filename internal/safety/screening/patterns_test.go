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

	"waypost/internal/edge/destination"
)

func open(t *testing.T, content string) (s *blocklistFile, path string, logged *bytes.Buffer) {
	t.Helper()
	path, logged = filepath.Join(t.TempDir(), "blocklist.txt"), new(bytes.Buffer)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	s, err := openBlocklistFile(path, slog.New(slog.NewTextHandler(logged, nil)))
	require.NoError(t, err)
	return s, path, logged
}

func parsed(t require.TestingT, raw string) destination.URL {
	url, err := destination.Parse(raw)
	require.NoError(t, err)
	return url
}

// match returns the entry that covers the URL, if one does.
func match(t *testing.T, s *blocklistFile, raw string) string {
	t.Helper()
	for _, p := range s.current().covering(placeOf(parsed(t, raw))) {
		return p.text
	}
	return ""
}

func TestMatching(t *testing.T) {
	s, _, _ := open(t,
		"bad.example\n192.0.2.1\n2001:db8::1\nhttps://docs.example/a%20b/\nhttp://forms.example/f?id=7#top")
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
		require.Equal(t, want, match(t, s, raw), raw)
	}
}

func TestEverySpellingGetsOneVerdict(t *testing.T) {
	s, _, _ := open(t, "bücher.example/login")
	rapid.Check(t, func(rt *rapid.T) {
		raw := rapid.StringMatching(
			`(https?://)?(bücher|BÜCHER|xn--bcher-kva|b%C3%BCcher)\.example\.?(:8080)?[/\\](\./)?(l|%6[cC])ogin/?(\?a=1)?(#b)?`).Draw(rt, "raw")
		require.NotEmpty(rt, match(t, s, raw))
		require.Regexp(rt, `^https?://xn--bcher-kva\.example/login/?(\?a=1)?$`, canonicalURL(parsed(rt, raw)).Location,
			"outside feeds get one spelling")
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
		require.NotEmpty(t, match(t, s, "shop.bücher.example/x"), "%q", content)
		require.Contains(t, logged.String(), "skipped=0", "%q", content)
	}
}

func TestBadLinesAreLoggedAndSkipped(t *testing.T) {
	s, _, logged := open(t, "# list\r\nnot a host\r\n192.0.2.0/24\r\ncom\r\nbad.example")
	require.NotEmpty(t, match(t, s, "bad.example"))
	for _, line := range []string{"line=2", "line=3", "line=4"} {
		require.Contains(t, logged.String(), line)
	}
}

func TestChangesAreSeenAtOnce(t *testing.T) {
	s, path, _ := open(t, "")
	for i := range 10 {
		host := fmt.Sprintf("bad%d.example", i)
		require.NoError(t, os.WriteFile(path, []byte(host), 0o600))
		require.NotEmpty(t, match(t, s, host))
	}
	require.NoError(t, os.WriteFile(path+".new", []byte("next.example"), 0o600))
	require.NoError(t, os.Rename(path+".new", path))
	require.Empty(t, match(t, s, "bad9.example"))
	require.NoError(t, os.Remove(path))
	require.Equal(t, "next.example", match(t, s, "next.example"))
}

func TestAnAbsentFileIsNamed(t *testing.T) {
	_, err := New(Options{BlocklistFile: filepath.Join(t.TempDir(), "absent.txt"), Log: slog.New(slog.DiscardHandler)})
	require.ErrorContains(t, err, "absent.txt")
}

// Both ways of looking must find every pair that matches: a URL's keys, and an entry's range of the index.
func TestKeysFindWhatAPatternCovers(t *testing.T) {
	urls := rapid.StringMatching(`(www\.){0,2}(a\.){0,2}b\.example(/(a|b|%00|%ff|a{290})){0,3}/?(\?(x=1|y=2|x=1&y=2))?`)
	rapid.Check(t, func(rt *rapid.T) {
		entry, target := operatorPattern(parsed(rt, urls.Draw(rt, "entry"))), parsed(rt, urls.Draw(rt, "target"))
		require.Equal(rt, entry, storedPattern(entry.text))
		if key := PlaceKey(target.Location); entry.covers(placeOf(target)) {
			require.Contains(rt, placeOf(target).coveringKeys(), entry.key())
			require.True(rt, string(key) >= entry.key() && string(key) < string(beyond(entry.key())))
		}
	})
}

func TestDefang(t *testing.T) {
	require.Equal(t, "see hxxps://a[.]example/x.html?to=hxxp://b[.]example or c[.]example.",
		Defang("see https://a.example/x.html?to=http://b.example or c.example."))
	require.Equal(t, "https://a.example/x", Refang(Defang("https://a.example/x")))
}
