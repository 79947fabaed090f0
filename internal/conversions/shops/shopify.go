package shops

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"math/big"
	"regexp"
	"strconv"

	"github.com/tidwall/gjson"

	"waypost/internal/billing/wallet"
	"waypost/internal/conversions"
	"waypost/internal/core/fault"
	"waypost/internal/edge/clickid"
)

var shopifyShop = provider{
	name: "Shopify", secretHint: "Give the key that Shopify shows under its list of webhooks.",
	isSigned: func(d delivery, secret string) bool {
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(d.body)
		signature, _ := base64.StdEncoding.DecodeString(d.header.Get("X-Shopify-Hmac-Sha256"))
		return hmac.Equal(signature, mac.Sum(nil))
	},
	read: func(d delivery) (conversions.Report, error) {
		switch topic := d.header.Get("X-Shopify-Topic"); topic {
		case "orders/paid":
			return readShopifyOrder(gjson.ParseBytes(d.body))
		case "refunds/create":
			return readShopifyRefund(gjson.ParseBytes(d.body))
		default:
			return ignored("the topic %.60q", topic)
		}
	},
}

// readShopifyOrder takes the currency that the customer paid in, since refunds come only in that.
func readShopifyOrder(order gjson.Result) (conversions.Report, error) {
	if order.Get("test").Bool() {
		return ignored("a test order")
	}
	note := func(name string) string { return order.Get(`note_attributes.#(name=="` + name + `").value`).String() }
	var account string
	if id := order.Get("customer.id").String(); id != "" {
		account = "shopify-" + id
	}
	// A cart's attributes are the visitor's to set, so they cannot name the customer.
	report := sale(order.Get("id").String(), cmp.Or(note(clickid.Parameter), clickIn(order.Get("landing_site").Str)),
		order.Get("processed_at").Time(), cmp.Or(order.Get("email").Str, order.Get("customer.email").Str), account)
	paid := order.Get("total_price_set.presentment_money")
	report.Currency = cmp.Or(paid.Get("currency_code").Str, order.Get("currency").Str)
	amount, err := minorUnits(cmp.Or(paid.Get("amount").String(), order.Get("total_price").String()), report.Currency)
	report.Amount = &amount
	return report, err
}

func readShopifyRefund(returned gjson.Result) (conversions.Report, error) {
	report := refund(returned.Get("id").String(), returned.Get("order_id").String(), returned.Get("created_at").Time())
	report.Amount = new(int64)
	for _, transaction := range returned.Get(`transactions.#(kind=="refund")#`).Array() {
		if status := transaction.Get("status").Str; status != "success" && status != "pending" {
			continue
		}
		report.Currency = transaction.Get("currency").Str
		amount, err := minorUnits(transaction.Get("amount").String(), report.Currency)
		if err != nil {
			return report, err
		}
		*report.Amount += amount
	}
	if *report.Amount == 0 {
		return ignored("a return for which no money went back")
	}
	return report, nil
}

var decimal = regexp.MustCompile(`^\d{1,12}(\.\d{1,6})?$`)

// minorUnits is exact. Shopify writes two decimals even for a currency that has none.
func minorUnits(text, currency string) (int64, error) {
	if decimal.MatchString(text) {
		amount, _ := new(big.Rat).SetString(text + "e" + strconv.Itoa(wallet.Currency(currency).Decimals()))
		if amount.IsInt() {
			return amount.Num().Int64(), nil
		}
	}
	return 0, fault.New(fault.InvalidInput, "%.30q is not an amount of %.10q.", text, currency)
}
