package answer

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

// winner is the place of the rule that takes a visit, from 1.
func winner(options routing.Options, visit Visit) int {
	link := projection.Record{Status: 302, Location: []byte("own"), Routing: projection.EncodeRouting(&options)}
	return Resolve(&link, &projection.Record{}, &projection.Host{Shared: true}, &visit).Rule
}

func TestARuleTakesThoseWhoPreferItsLanguage(t *testing.T) {
	const italian, german = "it-IT,it;q=0.9,en-US;q=0.8,en;q=0.7", "de-DE,de;q=0.9,en;q=0.8,it;q=0.7"
	for _, c := range []struct {
		own, rule, header string
		taken             bool
	}{
		{"", "en", italian, false}, {"", "en", german, false}, {"", "en", "it,en", false},
		{"", "en", "en-US,it;q=0.9", true}, {"", "en", "it;q=0.5,EN-gb", true}, {"", "en", "en;q=0", false},
		{"", "en", "", false}, {"", "en", "*", false}, {"", "de-de", "de-AT,de-DE;q=0.9", true},
		{"it", "en", italian, false}, {"it", "en", german, true}, {"it-ch", "en", "it,en;q=0.9", false},
		{"it", "en", "de,it;q=0.9,en;q=0.8", false}, {"it", "en", "de", false}, {"it", "en", "!!,en;q=0.1", true},
		{"en", "en-gb", "en-GB,en;q=0.9", true}, {"en", "en-gb", "en-US,en-GB;q=0.9", false},
		{"", "zh-tw", "zh-Hant-TW", true}, {"", "zh-tw", "zh-Hant", true}, {"", "zh-hant", "zh-HK", true},
		{"", "zh-cn", "zh-Hans-CN", true}, {"", "zh", "zh-Hant-TW", true}, {"", "zh-hant-tw", "zh-TW", true},
		{"", "zh-tw", "zh-CN,zh;q=0.9", false}, {"", "zh-hans", "zh-TW", false}, {"", "zh-tw", "zh-HK", false},
		{"", "pt-br", "pt-PT,pt;q=0.9", false}, {"", "es-419", "es-MX", true}, {"", "es-419", "es-ES", false},
		{"", "he", "iw-IL", true}, {"", "no", "nb-NO", true}, {"", "sr-latn", "sr-Cyrl-RS", false},
		{"", "fr", "fry", false}, {"", "en-us", "en_US", true},
	} {
		options := routing.Options{Language: c.own, Rules: []routing.Rule{{Languages: []string{c.rule}, URL: "ruled"}}}
		require.Equal(t, c.taken, winner(options, Visit{Languages: c.header}) == 1, "%+v", c)
	}
}

func TestDesktopCoversItsSystems(t *testing.T) {
	options := routing.Options{Rules: []routing.Rule{
		{Platforms: []routing.Platform{routing.MacOS, routing.Linux}}, {Platforms: []routing.Platform{routing.Desktop}},
	}}
	for platform, want := range map[routing.Platform]int{
		routing.MacOS: 1, routing.Linux: 1, routing.Windows: 2, routing.Desktop: 2, routing.Android: 0, "": 0,
	} {
		require.Equal(t, want, winner(options, Visit{Platform: platform}), platform)
	}
}

func BenchmarkLanguageRules(b *testing.B) {
	options := routing.Options{Rules: []routing.Rule{{Languages: []string{"de"}}, {Languages: []string{"zh-tw"}}}}
	for visit := (Visit{Languages: "it-IT,it;q=0.9,en-US;q=0.8,en;q=0.7"}); b.Loop(); {
		winner(options, visit)
	}
}
