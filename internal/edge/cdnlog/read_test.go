package cdnlog

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/geoip"
)

var samples = []string{"cloudflare", "cloudfront"}

func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".log")
	require.NoError(t, err)
	return string(text)
}

func zipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func read(t *testing.T, text string, settled bool) (lines []Line, report Report) {
	t.Helper()
	reader := Reader{Visitors: clicklog.NewVisitorHasher("key"), Places: geoip.Open("", slog.Default())}
	report, err := reader.Read(strings.NewReader(text), settled, func(b Batch) error {
		lines = append(lines, b.Lines...)
		return b.Check()
	})
	require.NoError(t, err)
	return lines, report
}

func TestBothCDNsGiveTheirRedirectsAndNoAddress(t *testing.T) {
	for _, name := range samples {
		lines, report := read(t, sample(t, name), true)
		require.Zero(t, report)
		require.Len(t, lines, 2, name)
		first := lines[0]
		require.Equal(t, time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC), first.At.Truncate(time.Second))
		require.Equal(t, Line{
			Key: first.Key, At: first.At, Visitor: first.Visitor, Host: "wp.example", Path: "/caf%C3%A9", Status: 302,
			Country: "GH", Referrer: "https://news.example", UserAgent: "Mozilla/5.0 (X11; Linux) Firefox/133.0",
		}, first)
		require.True(t, lines[1].Head)
		require.Equal(t, "/sale", lines[1].Path)
		require.Empty(t, lines[1].Country)
		require.Equal(t, name == "cloudflare", lines[1].Prefetch && lines[1].Language == "fr")

		sent, err := json.Marshal(lines)
		require.NoError(t, err)
		require.NotRegexp(t, `203\.0\.113|2001:db8`, string(sent))
		elsewhere, _ := read(t, strings.ReplaceAll(sample(t, name), "203.0.113.7", "203.0.113.9"), true)
		require.NotEqual(t, first.Visitor, elsewhere[0].Visitor)
	}
}

func TestPackagingAndDamageChangeNoOtherLine(t *testing.T) {
	for _, name := range samples {
		text := sample(t, name)
		want, _ := read(t, text, true)
		for form, c := range map[string]struct {
			text    string
			damaged int
		}{
			"gzip":           {zipped(t, text), 0},
			"joined gzip":    {zipped(t, text[:99]) + zipped(t, text[99:]), 0},
			"Windows":        {"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), 0},
			"no last end":    {strings.TrimSpace(text), 0},
			"junk":           {"{\"RayID\":\n\x00\xff\n{}\n" + text, 3},
			"CR alone":       {"#Version: 1.0\r#Fields: date\n" + text, 1},
			"a huge line":    {strings.Repeat("x", 3*maxLineBytes) + "\n" + text, 1},
			"junk after zip": {zipped(t, text) + "this is not gzip", 1},
		} {
			lines, report := read(t, c.text, true)
			require.Equal(t, want, lines, form)
			require.Equal(t, c.damaged, report.Damaged, form)
		}
	}
}

func TestAFileStillBeingWrittenGivesOnlyWholeLines(t *testing.T) {
	for _, name := range samples {
		want, _ := read(t, sample(t, name), true)
		for _, text := range []string{sample(t, name), zipped(t, sample(t, name))} {
			for end := range len(text) {
				lines, report := read(t, text[:end], false)
				require.Subset(t, want, lines, end)
				require.Zero(t, report.Damaged, end)
			}
		}
	}
}

func TestARepeatedRayIDIsAnotherRequestOnAnotherPath(t *testing.T) {
	text := sample(t, "cloudflare")
	lines, _ := read(t, strings.Repeat(text, batchLines)+strings.ReplaceAll(text, "/caf", "/th"), true)
	require.Len(t, lines, 2*batchLines+2)
	require.Equal(t, lines[0].Key, lines[2].Key)
	require.NotEqual(t, lines[0].Key, lines[2*batchLines].Key)
}

func TestAMissingFieldIsNamed(t *testing.T) {
	_, report := read(t, strings.ReplaceAll(sample(t, "cloudfront"), "x-host-header", "other"), true)
	require.Equal(t, Report{Damaged: 4, FirstProblem: "line 3: it has no x-host-header"}, report)
	_, report = read(t, strings.ReplaceAll(sample(t, "cloudfront"), "302", "302.0"), true)
	require.Equal(t, Report{Damaged: 1, FirstProblem: "line 3: its status is not a whole number"}, report)
}
