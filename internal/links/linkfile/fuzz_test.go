package linkfile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
)

// FuzzRead holds that any file gives rows that can be stored, or an error that a person may see.
func FuzzRead(f *testing.F) {
	samples, err := filepath.Glob("testdata/*.*")
	require.NoError(f, err)
	for _, name := range samples {
		content, err := os.ReadFile(name)
		require.NoError(f, err)
		f.Add(string(content))
	}
	f.Add(export(f, CSV, anyRow.Example(1)))
	f.Add(export(f, JSONLines, anyRow.Example(2)))
	f.Add("sep=;\nurl;created\n\"https://a.example/;1/2/24 5:30 pm\r\nb;\"\"")
	f.Add(`{"links":{"link_1":{"url":"https://a.example/","tags":[{"name":"a"}]}}}`)
	f.Add(`<sheetData><row r="2"><c r="B2" s="1"><f>A1</f><v>1.5</v></c><c t="s"><v>0</v></c></row>` + inlineRow +
		"</sheetData>")
	// Making a folder and a file for each input would cost more than reading it.
	file, err := os.Create(filepath.Join(f.TempDir(), "links"))
	require.NoError(f, err)
	defer file.Close()
	f.Fuzz(func(t *testing.T, content string) {
		if strings.HasPrefix(content, "<sheetData") { // A change to a zip's bytes would only break its checksum.
			content = zipOf(t, sheetParts(content), nil)
		}
		_, err := file.WriteAt([]byte(content), 0)
		require.NoError(t, errors.Join(err, file.Truncate(int64(len(content)))))
		var rows []Row
		err = Read(t.Context(), file, Options{}, func(row Row) error {
			rows = append(rows, row)
			return nil
		})
		if err != nil {
			require.Equal(t, fault.InvalidInput, fault.CodeOf(err), err)
		}
		line := 1
		for _, row := range rows {
			require.GreaterOrEqual(t, row.Line, line)
			line = row.Line
			require.True(t, row.URL != "" || row.Problem != "")
			for _, text := range append([]string{row.Host, row.Code, row.URL, row.Title, row.Notes, row.Problem},
				row.Tags...) {
				require.True(t, utf8.ValidString(text) && !strings.Contains(text, "\x00"), "%q", text)
			}
			_, err := json.Marshal(row)
			require.NoError(t, err)
		}
	})
}
