package linkfile

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// workbookOf has a cover, then links under a title.
func workbookOf(t require.TestingT, from1904 bool) string {
	book := excelize.NewFile()
	do := func(err error) { require.NoError(t, err) }
	do(book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	do(book.SetSheetRow("Sheet1", "A1", &[]any{"Exported from", "https://old.example/"}))
	_, err := book.NewSheet("Links")
	do(err)
	march := time.Date(2024, time.March, 4, 9, 30, 15, 0, time.UTC)
	for cell, row := range map[string][]any{
		"B1": {"Our printed links"},
		"B3": {"Alias", "URL", "Title", "Created", "Clicks", "Archived"},
		"B4": {7, "The films", "Café & <Menü>", march, 1234, true},
		"B6": {1e15, "https://b.example/edited", nil, "14.03.2024"},
		"B7": {"c", "Shop", "a_x000A_b"},
	} {
		do(book.SetSheetRow("Links", cell, &row))
	}
	for cell, style := range map[string]*excelize.Style{
		"B4": {CustomNumFmt: new("000")}, "E4": {NumFmt: 14}, "F4": {CustomNumFmt: new(`#,##0 "a day"`)},
	} {
		id, err := book.NewStyle(style)
		do(err)
		do(book.SetCellStyle("Links", cell, cell, id))
	}
	do(book.SetCellHyperLink("Links", "C4", "https://films.example/?a=1&b=2", "External"))
	do(book.SetCellHyperLink("Links", "D4", "https://elsewhere.example/", "External"))
	do(book.SetCellHyperLink("Links", "C6", "https://b.example/stale", "External"))
	do(book.SetCellFormula("Links", "C7", `HYPERLINK("https://c.example/","Shop")`))
	do(book.SetCellRichText("Links", "D7",
		[]excelize.RichTextRun{{Text: "Two "}, {Text: "runs", Font: &excelize.Font{Bold: true}}}))
	content, err := book.WriteToBuffer()
	do(err)
	return content.String()
}

func TestWorkbook(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		content := workbookOf(t, from1904)
		require.NoError(t, CheckSize(t.Context(), fileOf(t, content), ""))
		require.Equal(t, []Row{
			{
				Line: 4, Code: "007", URL: "https://films.example/?a=1&b=2", Title: "Café & <Menü>",
				CreatedAt: new(time.Date(2024, time.March, 4, 9, 30, 15, 0, time.UTC)), Clicks: new(int64(1234)),
				Archived: true,
			},
			{
				Line: 6, Code: "1000000000000000", URL: "https://b.example/edited",
				CreatedAt: new(time.Date(2024, time.March, 14, 0, 0, 0, 0, time.UTC)),
			},
			{Line: 7, Code: "c", URL: "https://c.example/", Title: "Two runs"},
		}, read(t, content))
	}
}

func TestWorkbookLosesNothingToAFormat(t *testing.T) {
	book := excelize.NewFile()
	do := func(err error) { require.NoError(t, err) }
	do(book.SetSheetRow("Sheet1", "A1", &[]any{"Code", "URL", "Title", "Expires", "Clicks"}))
	do(book.SetSheetRow("Sheet1", "A2", &[]any{1234567890123456, "https://a.example/", "1E+15", 0, 12500}))
	do(book.SetSheetRow("Sheet1", "A3", &[]any{"b", "https://b.example/", "0012", 45355.999999, 3}))
	for column, format := range map[string]string{"C": "dd/mm", "D": "mmm yy", "E": `0.0,"k"`} {
		id, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		do(err)
		do(book.SetCellStyle("Sheet1", column+"1", column+"3", id))
	}
	content, err := book.WriteToBuffer()
	do(err)
	require.Equal(t, []Row{
		{Line: 2, Code: "1234567890123456", URL: "https://a.example/", Title: "1E+15", Clicks: new(int64(12500))},
		{
			Line: 3, Code: "b", URL: "https://b.example/", Title: "0012", Clicks: new(int64(3)),
			ExpiresAt: new(time.Date(2024, time.March, 6, 0, 0, 0, 0, time.UTC)),
		},
	}, read(t, content.String()))
}

func workbookWith(t *testing.T, fill func(book *excelize.File, put func(sheet string, rows ...[]any))) string {
	t.Helper()
	book := excelize.NewFile()
	fill(book, func(sheet string, rows ...[]any) {
		_, err := book.NewSheet(sheet)
		for i := 0; i < len(rows) && err == nil; i++ {
			err = book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &rows[i])
		}
		require.NoError(t, err)
	})
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func TestEverySheetWithLinksIsRead(t *testing.T) {
	content := workbookWith(t, func(book *excelize.File, put func(string, ...[]any)) {
		put("Old", []any{"https://a.example/old", "old"})
		put("Cover", []any{"Exported from", "https://old.example/"})
		put("2025", []any{"code", "url"}, []any{"a", "https://a.example/a"})
		put("Totals", []any{"Month", "Clicks"}, []any{"May", 5})
		put("2026", []any{"code", "url"}, []any{"b", "https://a.example/b"})
		require.NoError(t, book.SetSheetVisible("Old", false))
	})
	layout := inspect(t, content)
	require.Equal(t, []string{"2025", "2026", "Old"}, layout.Sheets)
	require.Equal(t, []string{"Cover", "Totals"}, layout.OtherSheets)
	require.Len(t, layout.Columns, 4)
	want := []Row{
		{Sheet: "2025", Line: 2, Code: "a", URL: "https://a.example/a"},
		{Sheet: "2026", Line: 2, Code: "b", URL: "https://a.example/b"},
		{Sheet: "Old", Line: 1, Code: "old", URL: "https://a.example/old"},
	}
	require.Equal(t, want, read(t, content))

	rows, err := tryRead(t, content, Options{Columns: []Field{FieldCode, FieldURL, FieldIgnored, FieldIgnored}})
	require.NoError(t, err)
	require.Equal(t, want[:2], rows)
}

func TestAHyperlinkFormulaGivesItsAddressAndNotItsLabel(t *testing.T) {
	formulas := map[string]string{
		`HYPERLINK(C%d,"menu.pdf")`:                      "https://a.example/raw",
		`HYPERLINK($D$9&A%d,"https://label.example/")`:   "https://base.example/a",
		`HYPERLINK(CONCATENATE(C%d,"?a=""b"""),"Menu")`:  `https://a.example/raw?a="b"`,
		`HYPERLINK(C%d)`:                                 "https://a.example/raw",
		`HYPERLINK(VLOOKUP(A%d,Other!A:B,2),"acme.com")`: "", `HYPERLINK(Other!C%d,"acme.com")`: "",
		`IF(A%d="","",HYPERLINK(C2,"acme.com"))`: "", `HYPERLINK(E%d,"acme.com")`: "",
	}
	for formula, want := range formulas {
		rows := read(t, workbookWith(t, func(book *excelize.File, put func(string, ...[]any)) {
			put("Sheet1", []any{"code", "url", "raw"}, []any{"a", nil, "https://a.example/raw"})
			require.NoError(t, book.SetCellValue("Sheet1", "D9", "https://base.example/"))
			require.NoError(t, book.SetCellFormula("Sheet1", "B2", fmt.Sprintf(formula, 2)))
		}))
		require.Equal(t, want, rows[0].URL, formula)
		require.Equal(t, want == "", strings.Contains(rows[0].Problem, "formula"), formula)
	}

	const filledDown = `<worksheet><sheetData>
		<row r="1"><c t="str"><v>url</v></c><c t="str"><v>code</v></c></row>
		<row r="2"><c t="str"><f t="shared" ref="A2:A3" si="0">HYPERLINK("https://a.example/"&amp;B2,"a.pdf")</f>
			<v>a.pdf</v></c><c t="str"><v>one</v></c></row>
		<row r="3"><c t="str"><f t="shared" si="0"/><v>a.pdf</v></c><c t="str"><v>two</v></c></row>
		</sheetData></worksheet>`
	require.Equal(t, []Row{
		{Line: 2, Code: "one", URL: "https://a.example/one"}, {Line: 3, Code: "two", URL: "https://a.example/two"},
	}, read(t, zipOf(t, sheetParts(filledDown), nil)))
}

func TestAWorkbooksFormatSaysWhetherAnExpiryIsADay(t *testing.T) {
	day := time.Date(2030, time.March, 4, 0, 0, 0, 0, time.UTC)
	for format, want := range map[int]time.Time{14: day.AddDate(0, 0, 1), 22: day} {
		rows := read(t, workbookWith(t, func(book *excelize.File, put func(string, ...[]any)) {
			put("Sheet1", []any{"url", "expires"}, []any{"https://a.example/", day})
			style, err := book.NewStyle(&excelize.Style{NumFmt: format})
			require.NoError(t, err)
			require.NoError(t, book.SetCellStyle("Sheet1", "B2", "B2", style))
		}))
		require.Equal(t, want, *rows[0].ExpiresAt)
	}
}
