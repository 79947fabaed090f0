package stripe

import (
	"slices"
	"strings"

	"waypost/internal/billing/wallet"
)

// currencies are those in which Stripe takes a payment, from docs.stripe.com/currencies.
var currencies = strings.Fields(`
	AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BWP BYN BZD CAD CDF CHF CLP CNY
	COP CRC CVE CZK DJF DKK DOP DZD EGP ETB EUR FJD FKP GBP GEL GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR ISK JMD
	JOD JPY KES KGS KHR KMF KRW KWD KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MUR MVR MWK MXN MYR MZN NAD
	NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SEK SGD SHP SLE SOS SRD STD SZL
	THB TJS TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW`)

// minimums are those that are not 50 minor units. An account that settles in another currency needs the worth of that
// one's, which only Stripe's refusal can tell.
var minimums = map[wallet.Currency]int64{
	"AED": 200, "BGN": 100, "CZK": 1500, "DKK": 250, "GBP": 30, "HKD": 400, "HUF": 17500, "MXN": 1000, "MYR": 200,
	"NOK": 300, "PLN": 200, "RON": 200, "SEK": 300, "THB": 1000,
}

// Minimum implements provider.Provider.
func (Stripe) Minimum(currency wallet.Currency) (least int64, taken bool) {
	if least, own := minimums[currency]; own {
		return least, true
	}
	return 50, slices.Contains(currencies, string(currency))
}
