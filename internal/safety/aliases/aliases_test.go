package aliases

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSharedDomain(t *testing.T) {
	for want, list := range map[error]string{
		nil: `Spring-Sale 007 offer_ api-guide classic Scunthorpe Essex sussex cockpit cocktail
			analysis therapist grapes assets-2026 assess dickens shiitake shito Niger nigeria 455 a55
			pineapple apple-pie amazonia goggle purchase advisable our-youtube-channel spices
			summa-cum-laude pen-is annals document menu sale promo titles pakistan who-read-it ___`,
		ErrReserved: `api Admin login log-in _admin logout static assets health metrics
			paypa1 PayPal paypaI pay-pal g00gle gooogle rnicrosoft amaz0n-deals paypal-login
			securepaypal new-paypal-verify-now faceb00k app1e
			fuck FuckYou f-u-c-k fuuuck sh1t bullshit big-ass dumbass b1tch porn shit2026`,
		ErrInvalid: `ab a/b sale?x sale+ café a.b ` + strings.Repeat("x", 33),
	} {
		for alias := range strings.FieldsSeq(list) {
			t.Run(alias, func(t *testing.T) {
				_, err := Check(alias, true)
				require.ErrorIs(t, err, want)
			})
		}
	}
}

func TestBrandedDomain(t *testing.T) {
	for alias, want := range map[string]string{
		"a": "a", "login": "login", "paypal": "paypal", " menu\u200b\n": "menu",
		"cafe\u0301": "café", "हिन्दी": "हिन्दी", strings.Repeat("字", 64): strings.Repeat("字", 64),
		"": "", "two words": "", "a/b": "", "a€": "", "a\ufffd": "", "\xff": "", strings.Repeat("x", 65): "",
	} {
		got, err := Check(alias, false)
		require.Equal(t, want, got)
		if want == "" {
			require.ErrorIs(t, err, ErrInvalid)
		}
	}
}

func TestUnsuitable(t *testing.T) {
	for code, want := range map[string]bool{"Metrics": true, "xSh1tQz": true, "aFUCKb2": true, "Zk3mQp9": false} {
		require.Equal(t, want, Unsuitable(code), code)
	}
}

func TestVerdictIgnoresCaseAndPadding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		alias := rapid.StringMatching(`(admin|paypa1|ass|[a-z0-9_-]{1,4}){1,3}`).Draw(t, "alias")
		_, plain := Check(alias, true)
		_, shouted := Check(" "+strings.ToUpper(alias)+" ", true)
		require.Equal(t, plain, shouted)
	})
}

func BenchmarkUnsuitable(b *testing.B) {
	for b.Loop() {
		Unsuitable("Zk3mQp9")
	}
}

func TestTheAppleFilesPathIsReservedEverywhere(t *testing.T) {
	_, err := Check("Apple-App-Site-Association", false)
	require.ErrorIs(t, err, ErrReserved)
}

func TestEmojiAreAliasesOnABrandedDomain(t *testing.T) {
	const wales = "🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F"
	for _, alias := range []string{"🍕", "pizza-🍕", "❤️", "👍🏿", "🇬🇭", "👩\u200d💻", "1️⃣", "⭐", "↔️", "🫠", wales} {
		got, err := Check(" "+alias, false)
		require.NoError(t, err, alias)
		require.Equal(t, alias, got)
		_, err = Check("abc"+alias, true)
		require.ErrorIs(t, err, ErrInvalid)
	}
}
