package titles

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTitlesInAnyCharset(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for _, c := range []struct{ page, contentType, want string }{
		{"<TITLE> Caf&eacute; &lt;b&gt; </TITLE>", "text/html", "Café <b>"},
		{"<title>Caf\xe9</title>", "text/html", "Café"},
		{"<title>\xcf\xf0\xe8\xe2\xe5\xf2</title>", "text/html; charset=windows-1251", "Привет"},
		{`<meta charset="shift_jis"><title>` + "\x93\xfa\x96\x7b</title>", "", "日本"},
		{padding + `<meta http-equiv="Content-Type" content="text/html; charset=gbk"><title>` +
			"\xd6\xd0\xce\xc4</title>", "text/html", "中文"},
		{"\xff\xfe<\x00t\x00i\x00t\x00l\x00e\x00>\x00\xe9\x00", "", "é"},
		{padding + "<title>Ɛte sɛn</title>\xc9", "text/html", "Ɛte sɛn"},
		{`<title></title><meta property="og:title" content="Shared"><svg><title>Icon</title></svg>`, "", "Shared"},
		{`<script>"<title>No</title>"</script>`, "", ""},
	} {
		require.Equal(t, c.want, Of([]byte(c.page), c.contentType))
	}
	require.Equal(t, "a b é", oneLine(" a\x00\n b éé", 5))
}
