package linkfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/htmlindex"
)

func TestAnEncodingIsNamedAndNeverGuessed(t *testing.T) {
	for label, word := range map[string]string{
		"windows-1251": "меню", "shift_jis": "表メニュー", "windows-1250": "łódź", "latin1": "café", "gbk": "菜单",
		"euc-kr": "메뉴", "utf-16le": "menu", "utf-16be": "меню",
	} {
		encoding, err := htmlindex.Get(label)
		require.NoError(t, err)
		for _, form := range []string{"code,url\n%,https://a.example/%\n", `[{"code":"%","url":"https://a.example/%"}]`} {
			content, err := encoding.NewEncoder().String(strings.ReplaceAll(form, "%", word))
			require.NoError(t, err)
			require.NoError(t, CheckSize(t.Context(), fileOf(t, content), ""))
			layout := inspect(t, content)
			require.Contains(t, layout.WrongEncoding, "encoding is not UTF-8", label)
			require.NotEmpty(t, layout.Undecoded, label)
			_, err = tryRead(t, content, Options{})
			require.ErrorContains(t, err, "encoding", label)

			rows, err := tryRead(t, content, Options{Encoding: label})
			require.NoError(t, err, label)
			require.Equal(t, []Row{{Code: word, URL: "https://a.example/" + word}}, withoutLines(rows), label)
		}
	}
}

func TestTheLineThatIsInAnotherEncodingIsNamed(t *testing.T) {
	plain := "url,title\n" + strings.Repeat("https://a.example/,plain\n", 6000)
	for _, last := range []string{"https://a.example/,Caf\xe9\n", "\xe9", "https://a.example/,Caf\xc3"} {
		require.Contains(t, inspect(t, plain+last).WrongEncoding, "line 6002 ", last)
	}
	require.Contains(t, inspect(t, "\ufeffurl\n\xe9").WrongEncoding, "line 2 ")
	_, err := tryRead(t, "url,title\nhttps://a.example/,\x81\n", Options{Encoding: "sjis"})
	require.ErrorContains(t, err, "encoding is not shift_jis: line 2 ")
}

func TestAByteOrderMarkWinsOverALabel(t *testing.T) {
	rows, err := tryRead(t, "\ufeffurl,title\nhttps://a.example/,Café", Options{Encoding: "windows-1251"})
	require.NoError(t, err)
	require.Equal(t, "Café", rows[0].Title)
}

func TestACodeThatHasLostLettersFails(t *testing.T) {
	for _, code := range []string{"caf\ufffd", "https://old.example/%EC%E5"} {
		require.Contains(t, read(t, "code,url\n"+code+",https://a.example/")[0].Problem, "wrong encoding")
	}
}
