package destination

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAppLinkGivesUpTheWebAddressesInIt(t *testing.T) {
	const bad = "https://bad.example/x"
	for raw, want := range map[string][]string{
		"mailto:ama@example.com?subject=Hello there": nil, "TEL:+233 20 000": nil, "myshop://item/1": nil,
		"myshop://open?to=https%253A%252F%252Fbad.example%252Fx&a=1":                                  {bad},
		"sms:+1?body=See https://bad.example/x now":                                                   {bad},
		"intent://bad.example/x#Intent;scheme=https;end":                                              {bad},
		"intent://item#Intent;scheme=myshop;S.browser_fallback_url=https%3A%2F%2Fbad.example%2Fx;end": {bad},
	} {
		parsed, err := ParseAny(raw)
		require.NoError(t, err, raw)
		require.NotContains(t, parsed.Location, " ")
		require.Equal(t, want, WebIn(parsed.Location), raw)
		again, err := ParseAny(parsed.Location)
		require.NoError(t, err)
		require.Equal(t, parsed, again)
	}
	require.Equal(t, []string{"intent", "myshop"}, SchemesIn("intent://item#Intent;scheme=MyShop;end"))
}

func TestSchemesThatRunOrReadNeverPass(t *testing.T) {
	for _, raw := range []string{
		"javascript:alert(1)", " JavaScript:1", "java\tscript:1", "vbscript:1", "data:text/html,x",
		"file:///etc/passwd",
		"blob:x", "view-source:x", "content://x", "ms-msdt:x", "search-ms:x", "googlechromes://bad.example",
		"x-safari-https://bad.example", "microsoft-edge:bad.example", Unassigned, OwnPage, "c:/x", "tel:",
		"intent:javascript:1#Intent;end", "intent://x#Intent;scheme=file;end", "intent://x#Intent;scheme=%66ile;end",
		"intent://x#Intent;S.browser_fallback_url=javascript%3A1;end", "intent://x#Intent;SEL;scheme=a;end",
	} {
		_, err := ParseAny(raw)
		require.Error(t, err, raw)
	}
}
