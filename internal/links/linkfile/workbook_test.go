package linkfile

import (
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
		require.NoError(t, CheckSize(t.Context(), fileOf(t, content)))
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
			ExpiresAt: new(time.Date(2024, time.March, 5, 0, 0, 0, 0, time.UTC)),
		},
	}, read(t, content.String()))
}
