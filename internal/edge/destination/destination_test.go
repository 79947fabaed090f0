package destination

import (
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestLocation(t *testing.T) {
	for _, c := range []struct{ raw, want string }{
		{
			"https://files.example/a%2Fb%20c.pdf?sig=Ab%2Bc%3D%3D",
			"https://files.example/a%2Fb%20c.pdf?sig=Ab%2Bc%3D%3D",
		},
		{"https://shop.example/?b=2&a=1&a=3&flag&empty=", "https://shop.example/?b=2&a=1&a=3&flag&empty="},
		{
			"https://shop.example/find?q=tea+pot&user.name=x&ids[]=1",
			"https://shop.example/find?q=tea+pot&user.name=x&ids[]=1",
		},
		{"https://app.example/#/orders?tab=open", "https://app.example/#/orders?tab=open"},
		{"https://maps.example/@5.55,-0.19,15z/data=!3m1!4b1", "https://maps.example/@5.55,-0.19,15z/data=!3m1!4b1"},
		{
			"https://archive.example/web/2020/https://old.example/a//b",
			"https://archive.example/web/2020/https://old.example/a//b",
		},
		{"https://wiki.example/Kente_(cloth)", "https://wiki.example/Kente_(cloth)"},
		{"https://shop.example/sale-50%", "https://shop.example/sale-50%"},
		{"https://my_team.blog.example/Post", "https://my_team.blog.example/Post"},
		{"http://[2001:db8::1]:8443/x", "http://[2001:db8::1]:8443/x"},
		{"HTTPS://Shop.EXAMPLE:443/Sale", "https://shop.example/Sale"},
		{"  https://shop.example/a\n", "https://shop.example/a"},
		{"shop.example/sale?x=1", "https://shop.example/sale?x=1"},
		{"shop.example:8443/sale", "https://shop.example:8443/sale"},
		{"https://bücher.example/größe?q=ɛ", "https://xn--bcher-kva.example/gr%C3%B6%C3%9Fe?q=%C9%9B"},
		{"https://files.example/price list%202.pdf", "https://files.example/price%20list%202.pdf"},
		{"https://good.example\\@bad.example/", "https://good.example/@bad.example/"},
		{"https://shop.example", "https://shop.example"},
		{"//shop.example/a", "https://shop.example/a"},
		{"localhost:3000/a", "https://localhost:3000/a"},
		{"http:/shop.example:080/a/../b", "http://shop.example/a/../b"},
		{"https://a.example/b\\c?d\\e#f\\g", "https://a.example/b/c?d\\e#f\\g"},
		{"shop.example/?next=https://b.example", "https://shop.example/?next=https://b.example"},
		{"https://Shop.example./", "https://shop.example./"},
	} {
		got, err := Parse(c.raw)
		require.NoError(t, err, c.raw)
		require.Equal(t, c.want, got.Location)
	}
}

func TestHost(t *testing.T) {
	for raw, want := range map[string]string{
		"https://Shop.Example.:8443/": "shop.example",
		"https://%73hop。example":      "shop.example",
		"https://faß.example":         "xn--fa-hia.example",
		"https://r3---sn.example":     "r3---sn.example",
		"http://0xC0.0.2.1":           "192.0.2.1",
		"http://3221225985":           "192.0.2.1",
		"http://0300.0.513":           "192.0.2.1",
		"http://[2001:DB8:0::1]:80":   "[2001:db8::1]",
	} {
		got, err := Parse(raw)
		require.NoError(t, err, raw)
		require.Equal(t, want, got.Host)
	}
}

func TestRefusals(t *testing.T) {
	for want, inputs := range map[problem][]string{
		errEmpty: {"", " \n"},
		errTooLong: {
			"https://a.example/" + strings.Repeat("x", MaxBytes), "https://a.example/" + strings.Repeat("é", 2000),
		},
		errEncoding:    {"https://a.example/\xff"},
		errControl:     {"https://a.example/a\r\nSet-Cookie: x=1", "ht\ttps://a.example", "https://a.example/\u0085x"},
		errScheme:      {"javascript:alert(1)", "mailto:a@b.example", "tel:12345", "ftp://a.example", "com.app://open"},
		errNotURL:      {"https://", "spring sale", "sale", "3.14", "/a.html", "a@b.example", "https//a.example"},
		errCredentials: {"https://bank.example@bad.example/", "https://@a.example", "https://a:b@c.example"},
		errHost: {
			"https://a b.example", "https://a..example", "https://.", "http://1.2.3.256", "http://[::1",
			"http://[[::1]]", "https://a%2Fb.example", "https://a.example:1:2",
		},
		errPort: {
			"https://a.example:99999/", "https://a.example:0", "https://a.example:+1", "https://a.example:x",
		},
	} {
		for _, raw := range inputs {
			_, err := Parse(raw)
			require.Equal(t, want, err, "%.60q", raw)
		}
	}
}

func TestLocationIsAFixedPointThatBrowsersAgreeWith(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, raw := range rapid.SliceOfN(rapid.StringMatching(
			`(https?:[/\\]{0,3})?([a-cAß0-2ü。.]|%41|0x|\[::1\]){1,6}(\.example)?(:[0-9]{0,3})?([/\\?#][ a/\\?#@:%é.]{0,8})?`,
		), 20, 20).Draw(t, "raw") {
			got, err := Parse(raw)
			if err != nil {
				continue
			}
			require.Regexp(t, `^[!-~]+$`, got.Location)
			again, err := Parse(got.Location)
			require.NoError(t, err)
			require.Equal(t, got, again)
			browser, err := whatwg.Parse(got.Location)
			require.NoError(t, err)
			require.Equal(t, got.Host, strings.TrimSuffix(browser.Hostname(), "."))
		}
	})
}

func TestADoubledSchemeIsRefused(t *testing.T) {
	for _, pasted := range []string{
		"https://https://shop.example", "http://HTTPS://shop.example/a", "https://http//shop.example",
	} {
		_, err := Parse(pasted)
		require.ErrorContains(t, err, "twice", pasted)
	}
}
