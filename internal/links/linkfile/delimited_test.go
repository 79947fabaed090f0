package linkfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

func withoutLines(rows []Row) []Row {
	for i := range rows {
		rows[i].Line = 0
	}
	return rows
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const header, first, second = "code,url,title\n", "007,https://a.example/?a=1,Café €5\n", "b,https://b.example/,Two words\n"
	const clean = header + first + second
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	encode := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(clean)
		require.NoError(t, err)
		return text
	}
	want := []Row{{
		Code: "007", URL: "https://a.example/?a=1", Title: "Café €5",
	}, {Code: "b", URL: "https://b.example/", Title: "Two words"}}
	for name, content := range map[string]string{
		"semicolons":      swap(",", ";"),
		"tabs":            swap(",", "\t"),
		"bars":            swap(",", " | "),
		"sep line":        "sep=^\r\n" + swap(",", "^"),
		"CR":              swap("\n", "\r"),
		"CRLF":            swap("\n", "\r\n"),
		"no last newline": strings.TrimSpace(clean),
		"all quoted":      "\ufeff\"" + strings.TrimSuffix(swap(",", `", "`, "\n", "\"\n\""), `"`),
		"UTF-16BE":        encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"titles":          "BMW links, 2024\nSource,https://old.example/\n\n" + clean,
		"blank rows":      swap("\n", "\n,,\n\n"),
		"joined files":    header + first + "\ufeff" + strings.ToUpper(header) + second,
		"sorted":          first + header + second,
		"other names":     " Short-Code ,LONG_URL (required),Link Title\n" + first + second,
		"unknown names":   "Kod,Sida,Rubrik\n" + first + second,
		"no header":       first + second,
		"only a title":    "Our links\n" + first + second,
		"empty columns":   swap("\n", ",,\n"),
		"closing commas":  header + strings.ReplaceAll(first+second, "\n", ",\n"),
		"guarded zeros":   swap("007", `="007"`),
		"padded":          swap("words", "words\x00"),
		"fenced":          "```csv\n" + clean + "```\n",
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, want, withoutLines(read(t, content))) })
	}
}

func TestListOfAddressesKeepsTheirCommas(t *testing.T) {
	for _, header := range []string{"", "URL\n"} {
		rows := read(t, header+"https://a.example/@1,2,3z\nhttps://b.example/\nhttps://c.example/\n")
		require.Len(t, rows, 3)
		require.Equal(t, "https://a.example/@1,2,3z", rows[0].URL)
	}
}

func TestOneBadRowSpoilsNoOther(t *testing.T) {
	for bad, cause := range map[string]string{
		`x,https://x.example/,"never closed,,1`:                                 "quotation mark",
		`x,"https://x.example/,"title",,1`:                                      "quotation mark",
		"x,https://x.example/,Sale, 20% off,,1":                                 "6 cells, where 5",
		"x,https://x.example/a,b,,,":                                            "6 cells, where 5",
		"x,https://x.example/,1":                                                "3 cells, where 5",
		"x,https://x.example/,t,31/02/2024,1":                                   `"31/02/2024" under "created" is not a date`,
		"x,https://x.example/,t,,1.5":                                           `"1.5" under "clicks" is not a whole number`,
		"x,,t,,1":                                                               "no destination",
		"https://old.example/,https://x.example/,t,,1":                          "no code",
		"x,https://x.example/,a\x00b,,1":                                        "control character",
		"x,https://x.example/," + strings.Repeat("t", maxCellBytes+1) + ",,1":   "longer than 32 KB",
		"x,https://x.example/," + strings.Repeat("t", 5*maxRecordBytes) + ",,1": "longer than 1 MB",
	} {
		for _, later := range []string{"plain", `"quoted, too"`, `12"`} {
			rows := read(t, "code,url,title,created,clicks\na,https://a.example/,\"two\nlines\",,1\n"+bad+
				"\nb,https://b.example/,t,,1\nc,https://c.example/,"+later+",,1\n")
			require.Len(t, rows, 4, cause)
			require.Contains(t, rows[1].Problem, cause)
			for i, line := range []int{2, 4, 5, 6} {
				require.Equal(t, line, rows[i].Line, cause)
				require.Equal(t, i == 1, rows[i].Problem != "", cause)
			}
		}
	}
}

func TestQuotesThatAreNotBroken(t *testing.T) {
	rows := read(t, "url,title\nhttps://a.example/,\"Best\" deals\nhttps://b.example/,\"See\r\nhttps://c.example/\"\n")
	require.Equal(t, []Row{
		{Line: 2, URL: "https://a.example/", Title: `"Best" deals`},
		{Line: 3, URL: "https://b.example/", Title: "See\nhttps://c.example/"},
	}, rows)
}

func TestFaultyFirstRowIsNotTakenForAHeader(t *testing.T) {
	for _, address := range []string{"shop.example", "htp://shop.example", "mailto:a@shop.example", ""} {
		rows := read(t, address+",home,The start\nhttps://a.example/,a,Page one\nhttps://b.example/,b,Page two\n")
		require.Len(t, rows, 3, address)
		require.Equal(t, "home", rows[0].Code)
	}
}

func TestSpacesAroundQuotesAreNotPartOfTheCell(t *testing.T) {
	for _, separator := range []string{",", "\t"} {
		content := strings.ReplaceAll("url|code|title|notes\nhttps://a.example/|| \"a,\rb\" |12\" \"wide\"\n",
			"|", separator)
		require.Equal(t, []Row{{Line: 2, URL: "https://a.example/", Title: "a,\rb", Notes: `12" "wide"`}},
			read(t, content))
	}
}
