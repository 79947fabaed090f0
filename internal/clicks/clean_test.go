package clicks

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReferrerHost(t *testing.T) {
	for referrer, want := range map[string]string{
		"https://www.Example.COM/a?token=secret": "www.example.com",
		"  http://user:pw@example.com.:8443":     "example.com",
		"https://example.com/%zz\xff\x00":        "example.com",
		`https://example.com\@other.test`:        "example.com",
		"https://bücher.example/":                "xn--bcher-kva.example",
		"https://r3---sn.example.com/":           "r3---sn.example.com",
		"android-app://org.my_app.mail/":         "org.my_app.mail",
		"example.com/out?to=https://other.test":  "example.com",
		"https://" + strings.Repeat("a", 300):    "",
		"https://exa\xffmple.com/":               "",
		"https://<script>/":                      "",
		"about:blank":                            "",
		"null":                                   "",
		"-":                                      "",
		"":                                       "",
	} {
		require.Equal(t, want, referrerHost(referrer), "%q", referrer)
	}
}

func TestFirstLanguage(t *testing.T) {
	for header, want := range map[string]string{
		"en-GB,en;q=0.9": "en-GB", "FR-ca ;q=1": "fr-CA", "pt_BR": "pt-BR", "zh-Hant-TW,z": "zh-Hant-TW",
		"*": "", "\x00\xff": "", "": "",
	} {
		require.Equal(t, want, firstLanguage(header), "%q", header)
	}
}

func TestCleanText(t *testing.T) {
	require.Equal(t, "a b é", cleanText(" a\tb\x00 é\xe2\x82"))
	require.Equal(t, []string{"GH", "", ""},
		[]string{cleanCountry([2]byte{'g', 'H'}), cleanCountry([2]byte{}), cleanCountry([2]byte{'T', '1'})})
}
