package linkfile

import (
	"archive/zip"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"waypost/internal/core/fault"
)

// zipOf stores parts, each declaring its true size unless declared has another.
func zipOf(t *testing.T, parts map[string]string, declared map[string]uint64) string {
	t.Helper()
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for name, content := range parts {
		header := &zip.FileHeader{
			Name: name, CRC32: crc32.ChecksumIEEE([]byte(content)), CompressedSize64: uint64(len(content)),
			UncompressedSize64: uint64(len(content)),
		}
		if size, ok := declared[name]; ok {
			header.UncompressedSize64 = size
		}
		part, err := archive.CreateRaw(header)
		require.NoError(t, err)
		_, err = io.WriteString(part, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return out.String()
}

const relationKinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

func relationTo(kind, target string) string {
	return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">` +
		`<Relationship Id="a" Type="` + relationKinds + "/" + kind + `" Target="` + target + `"/></Relationships>`
}

func sheetParts(sheet string) map[string]string {
	return map[string]string{
		"_rels/.rels": relationTo("officeDocument", "xl/workbook.xml"),
		"xl/workbook.xml": `<workbook xmlns="` + excelize.NameSpaceSpreadSheet.Value + `" xmlns:r="` + relationKinds +
			`"><sheets><sheet name="Links" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": relationTo("worksheet", "/xl/s.xml"),
		"xl/s.xml":                   sheet,
	}
}

const inlineRow = `<row><c t="inlineStr"><is><t>https://a.example/</t><rPh><t>x</t></rPh></is></c></row>`

func TestRefusalsNameTheCause(t *testing.T) {
	whole := sheetParts("<worksheet><sheetData>" + inlineRow + "</sheetData></worksheet>")
	require.Equal(t, []Row{{Line: 1, URL: "https://a.example/"}}, read(t, zipOf(t, whole, nil)))
	for _, c := range []struct{ cause, content string }{
		{"no links", ""},
		{"no links", "code,url\n"},
		{"no links", `{"links":[]}`},
		{"each must be an object", `[["a","https://a.example/"]]`},
		{"old Excel file", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"},
		{"a PDF", "%PDF-1.7\n"},
		{"a picture", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"},
		{"compressed", "\x1f\x8b\x08\x00"},
		{"web page", "<!DOCTYPE html><title>Sign in</title>"},
		{"zip archive", zipOf(t, map[string]string{"links.csv": "url"}, nil)},
		{"OpenDocument", zipOf(t, map[string]string{"content.xml": ""}, nil)},
		{"damaged", zipOf(t, whole, nil)[:200]},
		{"damaged", zipOf(t, sheetParts("<worksheet><sheetData>"+inlineRow), nil)},
		{"damaged", zipOf(t, whole, map[string]uint64{"xl/s.xml": 30})},
		{"damaged", zipOf(t, sheetParts(`<worksheet><sheetData><row r="1"/><row r="1"/></sheetData></worksheet>`), nil)},
		{"once unpacked", zipOf(t, whole, map[string]uint64{"xl/s.xml": MaxBytes})},
		{"cut short", `[{"url":"https://a.example/"},{"url":`},
		{"cut short", `[{"url":"https://a.example/"}`},
		{"line 3", "[\n{\"url\":\"https://a.example/\"},\n{\"url\":\"https://b.example/\"} {}]"},
		{"comment", "// links\n[{\"url\":\"https://a.example/\"}]"},
		{"longer than 1 MB", `[{"url":"` + strings.Repeat("a", 2*maxRecordBytes) + `"}]`},
		{"nested too deeply", `{"links":[],"a":` + strings.Repeat(`{"a":`, 100)},
	} {
		_, err := tryRead(t, c.content, Options{})
		require.Equal(t, fault.InvalidInput, fault.CodeOf(err), c.cause)
		require.ErrorContains(t, err, c.cause)
	}
}

func TestCheckSize(t *testing.T) {
	huge := fileOf(t, "url\n")
	require.NoError(t, huge.Truncate(MaxBytes+1))
	require.ErrorIs(t, CheckSize(t.Context(), huge, ""), errTooLarge)
	require.ErrorIs(t, Read(t.Context(), huge, Options{}, nil), errTooLarge)

	check := func(content string) error { return CheckSize(t.Context(), fileOf(t, content), "") }
	require.ErrorIs(t, check("url\n"+strings.Repeat("a\n", MaxRows+1)), errTooManyRows)
	require.NoError(t, check("url\n"+strings.Repeat("a\n", MaxRows)+"\n\n"))
	require.ErrorIs(t,
		check(zipOf(t, sheetParts(`<worksheet><dimension ref="A1:C5000002"/><sheetData/></worksheet>`), nil)),
		errTooManyRows)

	understated := sheetParts("<worksheet><sheetData>" + strings.Repeat(inlineRow, 5000) + "</sheetData></worksheet>")
	require.ErrorIs(t, check(zipOf(t, understated, map[string]uint64{"xl/s.xml": 200_000})), errDamaged)
}

func TestReadStopsWhenTold(t *testing.T) {
	for _, content := range []string{sample(t, "dub.csv"), sample(t, "expected.json"), workbookOf(t, false)} {
		full, calls := errors.New("the store is full"), 0
		require.ErrorIs(t, Read(t.Context(), fileOf(t, content), Options{}, func(Row) error {
			calls++
			return full
		}), full)
		require.Equal(t, 1, calls)

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		require.ErrorIs(t, Read(ctx, fileOf(t, content), Options{}, nil), context.Canceled)
	}
}

func TestWorkbookThatWouldFillMemoryIsRefused(t *testing.T) {
	temp := t.TempDir()
	with := func(cells, part, content string) *os.File {
		parts := sheetParts("<worksheet><sheetData><row>" + cells + "</row></sheetData></worksheet>")
		parts[part] = content
		return fileOf(t, zipOf(t, parts, nil))
	}
	const shared = `<c t="s"><v>0</v></c>`
	text := func(runs int) string {
		return `<sst xmlns="` + excelize.NameSpaceSpreadSheet.Value + `"><si>` +
			strings.Repeat("<r><t>"+strings.Repeat("a", 1<<10)+"</t></r>", runs) + "</si></sst>"
	}
	files := map[*os.File]error{
		with(shared, stringsPart, text(5<<10)):                                    errDamaged,
		with(strings.Repeat(shared, 1000), stringsPart, text(900)):                errTooComplex,
		with(shared+`<c t="s"><v>1</v></c>`, stringsPart, text(1)):                errDamaged,
		with("", "xl/styles.xml", strings.Repeat(" ", maxHeldBytes/16)):           errTooComplex,
		with("", "xl/media/image1.png", strings.Repeat(" ", maxHeldBytes/16)):     errEmpty,
		with(strings.Repeat("<a>", 2*maxRecordBytes), "xl/media/image1.png", " "): errDamaged,
	}
	t.Setenv("TMPDIR", temp)
	for file, want := range files {
		require.ErrorContains(t, Read(t.Context(), file, Options{}, nil), want.Error())
	}
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	require.Empty(t, left)
}
