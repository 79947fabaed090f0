package aliases

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// The brands that phishing most often poses as.
	brands = `adobe airbnb airteltigo alibaba aliexpress amazon americanexpress apple
		bankofamerica barclays binance bitly cashapp chase citibank coinbase dhl discord
		docusign dropbox ebay ecobank facebook fedex flutterwave github gmail google hotmail
		hsbc icloud instagram jumia linkedin mastercard metamask microsoft mpesa mtn mtnmomo
		netflix office365 onedrive outlook paypal paystack revolut roblox safaricom samsung
		santander snapchat spotify stripe telecel telegram tiktok twitter usps venmo visa
		vodafone walmart wellsfargo westernunion whatsapp yahoo youtube`

	// Words that turn a mention of a brand into a claim to speak for it.
	lures = `account accounts alert auth billing com confirm help helpdesk id login logon
		official password recovery refund reset secure security service signin support
		suspended unlock update verification verify wallet www`
)

var (
	brandNames = strings.Fields(brands)
	brandShape = disguised(brands, lettersForLetters)
	lookAlike  = regexp.MustCompile(`^` + brandShape + `$`)
	lure       = disguised(lures, nil)
	posing     = regexp.MustCompile(`^(?:` + lure + `*` + brandShape + `|(?:my)?` + lure + `*` + brandShape +
		lure + `+)\d*$`)

	// Real words that have a brand's shape.
	coincidences = strings.Fields(`chasse chassee strippe vissa`)
)

// imitatesBrand refuses a brand alone, a brand with a lure (paypal-login) and
// a misspelled brand anywhere (paypa1-offer). A plain mention, as in apple-pie
// or our-youtube-channel, passes.
func imitatesBrand(words []string) bool {
	if joined := strings.Join(words, ""); !slices.Contains(coincidences, joined) && posing.MatchString(joined) {
		return true
	}
	for i, word := range words {
		if slices.Contains(coincidences, word) || mostlyDigits(word) || !lookAlike.MatchString(word) {
			continue
		}
		if !slices.Contains(brandNames, word) {
			return true
		}
		if i+1 < len(words) && posing.MatchString(word+words[i+1]) && !mostlyDigits(words[i+1]) {
			return true
		}
	}
	return false
}

// Brands lists the names that phishing most often poses as.
func Brands() []string { return strings.Fields(brands) }

// Lures lists the words that turn a mention of a brand into a claim to speak for it.
func Lures() []string { return strings.Fields(lures) }
