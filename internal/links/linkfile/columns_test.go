package linkfile

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
)

func TestRecognisingColumns(t *testing.T) {
	for content, want := range map[string]struct {
		source string
		fields []Field
		asks   bool
	}{
		"Link,Custom Link,Date created,Title,Destination " +
			"URL,Engagements,Status\nbit.ly/a,,2024-01-02,T,https://a.example/,1,Active": {
			source: "Bitly", fields: []Field{
				FieldCode, FieldCustomLink, FieldCreatedAt, FieldTitle, FieldURL, FieldClicks, FieldState,
			},
		},
		"Short link,Destination URL,Link ID,Updated " +
			"at,Tags,Archived\nhttps://dub.sh/a,https://a.example/,link_1,2024-01-02,a,No": {
			source: "Dub", fields: []Field{FieldCode, FieldURL, FieldIgnored, FieldIgnored, FieldTags, FieldArchived},
		},
		"link,url\nhttps://s.example/a,https://a.example/": {fields: []Field{FieldCode, FieldURL}},
		"name,title,url,status\nn,t,https://a.example/,301": {
			fields: []Field{FieldIgnored, FieldTitle, FieldURL, FieldRedirectStatus},
		},
		"url,state,campaign\nhttps://a.example/,Texas,spring": {
			fields: []Field{FieldURL, FieldIgnored, FieldIgnored},
		},
		"alias,Webbadress\na,https://a.example/":    {fields: []Field{FieldCode, FieldURL}},
		"https://s.example/a,https://a.example/x?y": {fields: []Field{FieldCode, FieldURL}},
		"a,https://a.example/,A title,2024-01-02 10:00:00,192.0.2.1,120": {
			fields: []Field{FieldCode, FieldURL, FieldTitle, FieldCreatedAt, FieldIgnored, FieldClicks},
		},
		"Lien court,URL\nhttps://s.example/menu,https://a.example/m":         {fields: []Field{FieldCode, FieldURL}},
		"Ziel,Verweis\nhttps://a.example/m,s.example/menu":                   {fields: []Field{FieldURL, FieldCode}},
		"Krótki odnośnik,Strona\nhttps://s.example/menu,https://a.example/m": {fields: []Field{FieldCode, FieldURL}},
		"URL,Σύνδεσμος,Créé le\nhttps://a.example/m?a,https://s.example/menu,2024-01-02": {
			fields: []Field{FieldURL, FieldCode, FieldCreatedAt},
		},
		"alias,url,Lien\nmenu,https://a.example/m,https://s.example/menu": {
			fields: []Field{FieldCode, FieldURL, FieldCode},
		},

		"URL,Σύνδεσμος\nhttps://s.example/menu,https://a.example/m": {fields: []Field{FieldURL, FieldCode}, asks: true},
		"URL,Κωδικός\nhttps://a.example/m,menu":                     {fields: []Field{FieldURL, FieldCode}, asks: true},
		"name,url\nhttps://s.example/menu,https://a.example/m":      {fields: []Field{FieldCode, FieldURL}, asks: true},
		"code,url,Gültig bis\na,https://a.example/m,2030-01-02": {
			fields: []Field{FieldCode, FieldURL, FieldExpiresAt}, asks: true,
		},
		"url,Poster code\nhttps://a.example/,spring": {
			fields: []Field{FieldURL, FieldCode}, asks: true,
		},
		"destination,target\nhttps://a.example/,https://b.example/": {
			fields: []Field{FieldURL, FieldIgnored}, asks: true,
		},
		"https://a.example/x/y,https://b.example/x/y": {
			fields: []Field{FieldURL, FieldIgnored}, asks: true,
		},
		"1001,https://a.example/": {
			fields: []Field{FieldClicks, FieldURL}, asks: true,
		},
		"one,two,https://a.example/\nthree,four,https://b.example/x": {
			fields: []Field{FieldCode, FieldIgnored, FieldURL}, asks: true,
		},
		"Numéro,URL\n1001,https://a.example/\n1002,https://b.example/": {fields: []Field{FieldCode, FieldURL}, asks: true},
		"id,url\n1,https://a.example/\n2,https://b.example/":           {fields: []Field{FieldIgnored, FieldURL}},
		"code,url,状態\na,https://a.example/,停止中": {
			fields: []Field{FieldCode, FieldURL, FieldIgnored}, asks: true,
		},
		"s.example/a,https://a.example/a,301,TRUE": {
			fields: []Field{FieldCode, FieldURL, FieldRedirectStatus, FieldIgnored}, asks: true,
		},
		`[{"source":"/a","destination":"https://a.example/","permanent":true}]`: {
			fields: []Field{FieldCode, FieldURL, FieldIgnored},
		},
		"title,clicks\nSale,1": {
			fields: []Field{FieldTitle, FieldClicks}, asks: true,
		},
	} {
		layout := inspect(t, content)
		var fields []Field
		for _, column := range layout.Columns {
			fields = append(fields, column.Field)
		}
		require.Equal(t, want.fields, fields, content)
		require.Equal(t, want.source, layout.Source, content)
		require.Equal(t, want.asks, layout.NeedsColumns, content)
		_, err := tryRead(t, content, Options{})
		require.Equal(t, want.asks, err != nil, content)
	}
}

func TestChosenColumns(t *testing.T) {
	const content = "1001,https://a.example/"
	rows, err := tryRead(t, content, Options{Columns: []Field{FieldCode, FieldURL}})
	require.NoError(t, err)
	require.Equal(t, []Row{{Line: 1, Code: "1001", URL: "https://a.example/"}}, rows)

	for cause, columns := range map[string][]Field{
		"has 2 columns":    {FieldURL},
		"cannot both hold": {FieldURL, FieldURL},
		`"COLOUR"`:         {"COLOUR", FieldURL},
		"destination":      {FieldCode, FieldTitle},
	} {
		_, err := tryRead(t, content, Options{Columns: columns})
		require.Equal(t, fault.InvalidInput, fault.CodeOf(err))
		require.ErrorContains(t, err, cause)
	}
}

func TestIPAddressesAndPasswordsAreNotKept(t *testing.T) {
	const content = "keyword,url,ip,title,password\na,https://a.example/,192.0.2.1,t,hunter2\n" +
		"b,https://b.example/?a,b,192.0.2.1,t,\n"
	rows := read(t, content)
	require.Contains(t, rows[0].Problem, "has a password")
	kept, err := json.Marshal([]any{rows, inspect(t, content)})
	require.NoError(t, err)
	require.NotContains(t, string(kept), "192.0.2.1")
	require.NotContains(t, string(kept), "hunter2")
}

func TestSplitShortLink(t *testing.T) {
	for link, want := range map[string][2]string{
		"https://Old.Example/men%C3%BC/a/?x#y": {"old.example", "menü/a"},
		"bit.ly/3xYz":                          {"bit.ly", "3xYz"},
		"http://localhost:8080/100%":           {"localhost:8080", "100%"},
		"/docs/v1.0":                           {"", "docs/v1.0"},
		"v1.0/docs":                            {"", "v1.0/docs"},
		"menu.pdf":                             {"", "menu.pdf"},
	} {
		host, code := SplitShortLink(link)
		require.Equal(t, want, [2]string{host, code}, link)
	}
}

func TestCounts(t *testing.T) {
	for _, value := range []string{
		"1234000", "1,234,000", "1.234.000", "1 234 000", "1\u202f234\u202f000", "1'234'000", "12,34,000",
		"1,234,000.00", "1234000,0", "1.234E+06", "１２３４０００",
	} {
		n, ok := parseCount(value)
		require.True(t, ok, value)
		require.Equal(t, int64(1_234_000), n, value)
	}
	for _, value := range []string{"-1", "1.5", "12,34", "1.2K", "99999999999999999999", "1e99"} {
		_, ok := parseCount(value)
		require.False(t, ok, value)
	}
}
