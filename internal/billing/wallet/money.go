package wallet

import (
	"fmt"
	"strings"

	"golang.org/x/text/currency"
)

// MaxAmount bounds every amount and balance. It is the largest integer that all JSON clients read exactly.
const MaxAmount int64 = 1<<53 - 1

// Currency is an ISO 4217 code.
type Currency string

// UnmarshalText refuses a code that ISO 4217 does not have.
func (c *Currency) UnmarshalText(text []byte) error {
	unit, err := currency.ParseISO(string(text))
	if err != nil {
		return fmt.Errorf("%q is not an ISO 4217 currency code, such as GHS or USD", text)
	}
	*c = Currency(unit.String())
	return nil
}

// Decimals is how many digits of an amount are minor units. These are ISO 4217's, which payment
// providers follow; display libraries drop some that are not used in cash.
func (c Currency) Decimals() int {
	switch c {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	default:
		return 2
	}
}

// Money is an amount in minor units.
type Money struct {
	Amount   int64
	Currency Currency
}

// Decimal writes the amount in major units, such as "-0.05".
func (m Money) Decimal() string {
	decimals := m.Currency.Decimals()
	digits := fmt.Sprintf("%0*d", decimals+1, max(m.Amount, -m.Amount))
	text := strings.TrimSuffix(digits[:len(digits)-decimals]+"."+digits[len(digits)-decimals:], ".")
	if m.Amount < 0 {
		return "-" + text
	}
	return text
}

func (m Money) String() string { return string(m.Currency) + " " + m.Decimal() }

// CurrencyCode is the currency as plain text.
func (m Money) CurrencyCode() string { return string(m.Currency) }
