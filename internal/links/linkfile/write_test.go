package linkfile

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/core/spreadsheet"
	"waypost/internal/edge/routing"
)

var (
	awkward = []string{
		"'", "''", "=", "'=", "+", "-", "@", " ", "\t", "\r", "\n", "\r\n", `"`, ",", ";", "|", "[", "]", `["a"]`,
		"007", "1e5", "null",
		"true", "é", `\u0000`, "\ufeff", "https://a.example/", "\nhttps://a.example/" + strings.Repeat(",", 20) + "\n",
	}
	anyText = rapid.Custom(func(t *rapid.T) string {
		piece := rapid.OneOf(rapid.SampledFrom(awkward),
			rapid.StringOfN(rapid.RuneFrom(nil, unicode.L, unicode.N, unicode.P, unicode.S, unicode.Zs), 1, 4, -1))
		return strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(t, "pieces"), "")
	})
	anyTime = rapid.Ptr(rapid.Map(rapid.Int64Range(0, 4e18), func(n int64) time.Time {
		return time.Unix(0, n).UTC()
	}), true)
	anyRouting = rapid.Custom(func(t *rapid.T) routing.Options {
		options := routing.Options{
			ForwardQuery: rapid.Bool().Draw(t, "query"), ForwardPath: rapid.Bool().Draw(t, "path"),
		}
		if rapid.Bool().Draw(t, "full") {
			options.Rules = []routing.Rule{{
				Number: 1, Countries: []string{"SE"}, From: anyTime.Draw(t, "from"), QueryName: "a",
				QueryValue: rapid.Ptr(anyText, true).Draw(t, "value"), URL: "https://a.example/?a=1&b",
			}}
			options.Variants, options.Numbered = []routing.Variant{{Number: 2, URL: "https://b.example/", Weight: 3}}, 2
			options.Card, options.PasswordHash, options.ExpiredURL = &routing.Card{Title: anyText.Draw(t, "card")},
				"$argon2id$v=19$m=7168,t=5,p=1$c2FsdA$a2V5", "https://c.example/"
		}
		return options
	})
	anyRow = rapid.Custom(func(t *rapid.T) Row {
		return Row{
			Host: rapid.SampledFrom([]string{"", "go.example", "localhost:8080"}).Draw(t, "host"),
			Code: rapid.OneOf(rapid.SampledFrom([]string{
				"", "007", "1e5", "-a", "@me", "'a", "mar-1", "a%20b", "v1.beta/docs", "null",
			}), rapid.StringMatching(`[a-zA-Z0-9é_-]{1,8}`)).Draw(t, "code"),
			URL:   rapid.StringMatching(`https://a\.example/[a-z,;"'|%=#?]{0,8}`).Draw(t, "url"),
			Title: anyText.Draw(t, "title"), Notes: anyText.Draw(t, "notes"),
			Tags: append([]string(nil),
				rapid.SliceOfN(anyText.Filter(func(tag string) bool { return tag != "" }), 0, 3).Draw(t, "tags")...),
			CreatedAt: anyTime.Draw(t, "created"), StartsAt: anyTime.Draw(t, "starts"),
			ExpiresAt:      anyTime.Draw(t, "expires"),
			Clicks:         rapid.Ptr(rapid.Int64Min(0), true).Draw(t, "clicks"),
			ClickCap:       rapid.Ptr(rapid.Int64Min(1), true).Draw(t, "cap"),
			RedirectStatus: rapid.Ptr(rapid.SampledFrom([]int{301, 302, 307, 308}), true).Draw(t, "status"),
			Deactivated:    rapid.Bool().Draw(t, "deactivated"), Archived: rapid.Bool().Draw(t, "archived"),
			Private: rapid.Bool().Draw(t, "private"), AnyCase: rapid.Bool().Draw(t, "anyCase"),
			Routing: rapid.Ptr(anyRouting, true).Draw(t, "plan"),
		}
	})
)

func export(t require.TestingT, format Format, rows ...Row) string {
	var out strings.Builder
	w := NewWriter(&out, format)
	for _, row := range rows {
		require.NoError(t, w.Write(row, "https://short.example/x", 3))
	}
	require.NoError(t, w.Close())
	return out.String()
}

func TestExportReadsBackTheSame(t *testing.T) {
	for _, format := range []Format{CSV, JSONLines} {
		t.Run(string(format), func(t *testing.T) {
			rapid.Check(t, func(rt *rapid.T) {
				want := rapid.SliceOfN(anyRow, 1, 8).Draw(rt, "rows")
				got, err := tryRead(t, export(rt, format, want...), Options{})
				require.NoError(rt, err)
				for i := range got {
					got[i].Line = 0
				}
				require.Equal(rt, want, got)
			})
			require.Equal(t, Own, inspect(t, export(t, format, Row{URL: "https://a.example/"})).Source)
		})
	}
}

func TestNoExportedCellIsAFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, hasBOM := strings.CutPrefix(export(t, CSV, anyRow.Draw(t, "row")), spreadsheet.BOM)
		require.True(t, hasBOM)
		records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		require.NoError(t, err)
		for _, cell := range records[1] {
			require.Equal(t, cell, spreadsheet.Text(cell))
		}
	})
}

func TestCodesThatLookLikeNumbersStayText(t *testing.T) {
	for code, cell := range map[string]string{"007": "'007", "1e5": "'1e5", "mar-1": "'mar-1", "3xYz0": "3xYz0"} {
		require.Contains(t, export(t, CSV, Row{Code: code}), ","+cell+",")
	}
}

func TestApostropheIsRemovedOnlyInOurOwnFiles(t *testing.T) {
	require.Equal(t, "'=1", read(t, "code,url,title\na,https://a.example/,'=1")[0].Title)

	failed := spreadsheet.BOM + "line,reason,code,url,domain,title,tags,createdAt,clicks\n" +
		`7,The code is taken.,'-a,https://a.example/,go.example,'=1,"a, b",2024-03-14T09:30:00Z,5` + "\n" +
		"9,The code is taken.,007,https://b.example/,,'tis,a|b,,\n"
	require.Equal(t, []Row{
		{
			Line: 2, Host: "go.example", Code: "-a", URL: "https://a.example/", Title: "=1", Tags: []string{"a, b"},
			CreatedAt: new(time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC)), Clicks: new(int64(5)),
		},
		{Line: 3, Code: "007", URL: "https://b.example/", Title: "'tis", Tags: []string{"a", "b"}},
	}, read(t, failed))
}
