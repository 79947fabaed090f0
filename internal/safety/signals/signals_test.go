package signals

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/edge/destination"
)

func TestSignals(t *testing.T) {
	for want, hosts := range map[Signal]string{
		{Name: BareAddress}: `192.0.2.1 0xc0000201 [2001:db8::1]:8080`,
		{Name: Shortener}:   `bit.ly WWW.TinyURL.com. t.co`,
		{
			Name: LookAlike, Grave: true,
		}: `paypa1.com pаypal.com аррӏе.com pàypal.com rnicrosoft.com g00gle.co.uk paypai.com
			paypal.com.evil.test paypal-login.com secure.paypal.evil.test apple-id.test appleid.evil.test securepaypal.net
			netflx-billing.com paypal-verify.github.io`,
		{
			Name: LookAlike,
		}: `paypal.evil.test paypal-offers.com paypal.xyz paypal.tk paypal.pages.dev gogle.com micorsoft.com
			faceboook.com amazom.com`,
		{}: `example.com localhost co.uk www.paypal.com accounts.google.co.uk login.microsoftonline.com appleid.apple.com
			mtn.com.gh blog.google outlook.live.com outlook.office365.com discord.gg youtu.be someone.github.io github.io
			www.google-analytics.com bucket.s3.amazonaws.com pineapple.com www.apple-pie.org purchase.com finance.com
			haystack.org visa-advice.org chase-the-sun.com shopify.com revolt.tv strike.me email.com cloud.com login.example.com
			münchen.de пример.рф 例え.jp orbit.ly`,
	} {
		for host := range strings.FieldsSeq(hosts) {
			u, err := destination.Parse("https://" + host + "/paypal-login")
			require.NoError(t, err)
			var got Signal
			for _, signal := range Of(u) {
				require.NotEmpty(t, signal.Detail)
				got = Signal{Name: signal.Name, Grave: signal.Grave}
			}
			require.Equal(t, want, got, host)
		}
	}
}

func TestABrandPassesOnlyUnderItsOwnDomain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		brand := rapid.SampledFrom(brands).Draw(t, "brand").name
		label := rapid.StringMatching(`(xn--)?[a-z0-9_-]{1,12}`).Draw(t, "label")
		require.Empty(t, Of(destination.URL{Host: label + "." + brand + ".com"}))
		posing := Of(destination.URL{Host: brand + "-login." + label + ".test"})
		require.Len(t, posing, 1)
		require.True(t, posing[0].Grave)
	})
}

func BenchmarkAnOrdinaryHost(b *testing.B) {
	for b.Loop() {
		Of(destination.URL{Host: "shop.market-street.example.com"})
	}
}
