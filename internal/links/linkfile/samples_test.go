package linkfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/routing"
)

func fileOf(t *testing.T, content string) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "links"))
	require.NoError(t, err)
	t.Cleanup(func() { file.Close() })
	_, err = file.WriteString(content)
	require.NoError(t, err)
	return file
}

func tryRead(t *testing.T, content string, o Options) (rows []Row, err error) {
	t.Helper()
	err = Read(t.Context(), fileOf(t, content), o, func(row Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func read(t *testing.T, content string) []Row {
	t.Helper()
	rows, err := tryRead(t, content, Options{})
	require.NoError(t, err)
	return rows
}

func inspect(t *testing.T, content string) Layout {
	t.Helper()
	layout, err := Inspect(t.Context(), fileOf(t, content), Options{})
	require.NoError(t, err)
	return layout
}

func sample(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(content)
}

func TestSamplesGiveTheSameLinks(t *testing.T) {
	for name, has := range map[string]struct {
		source, host, encoding string
		title, date, clicks    bool
		tags                   []string
	}{
		"bitly.csv": {source: "Bitly", host: "old.example", clicks: true},
		"dub.csv":   {source: "Dub", host: "old.example", date: true, clicks: true},
		"shlink.csv": {
			source: "Shlink", host: "old.example", title: true, date: true, clicks: true,
			tags: []string{"print", "2024"},
		},
		"yourls.csv":                 {source: "YOURLS", title: true, date: true, clicks: true},
		"yourls-no-header.csv":       {title: true},
		"spreadsheet-semicolons.csv": {encoding: "windows-1252", title: true, date: true, clicks: true},
		"spreadsheet-utf16.txt":      {title: true},
		"expected.json":              {title: true, date: true, clicks: true},
	} {
		t.Run(name, func(t *testing.T) {
			o := Options{Encoding: has.encoding}
			layout, err := Inspect(t.Context(), fileOf(t, sample(t, name)), o)
			require.NoError(t, err)
			require.Equal(t, Layout{Source: has.source, Columns: layout.Columns, Undecoded: layout.Undecoded}, layout)
			require.NoError(t, CheckSize(t.Context(), fileOf(t, sample(t, name)), ""))

			var want, got []Row
			require.NoError(t, json.Unmarshal([]byte(sample(t, "expected.json")), &want))
			for i := range want {
				want[i].Host, want[i].Tags = has.host, has.tags
				if want[i].AnyCase = has.source == Dub; has.source == Dub || has.source == Shlink {
					want[i].Routing = &routing.Options{ForwardQuery: true}
				}
				if !has.title {
					want[i].Title = ""
				}
				if !has.date {
					want[i].CreatedAt = nil
				}
				if !has.clicks {
					want[i].Clicks = nil
				}
			}
			rows, err := tryRead(t, sample(t, name), o)
			require.NoError(t, err)
			for _, row := range rows {
				if row.Line = 0; row.Host != "sho.example" {
					got = append(got, row)
				}
			}
			require.Equal(t, want, got)
		})
	}
}

func TestBitlyRowKeepsBothCodes(t *testing.T) {
	rows := read(t, sample(t, "bitly.csv"))
	require.Len(t, rows, 6)
	require.Equal(t, Row{Line: 2, Host: "sho.example", Code: "3xYz0", URL: rows[1].URL}, rows[0])
	require.Equal(t, int64(120), *rows[1].Clicks)
}
