package paystack

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"waypost/internal/billing/payments/provider"
)

const pageSize = 50

// History implements provider.Provider.
func (p Paystack) History(
	ctx context.Context, checkoutsFrom, claimsFrom time.Time,
) (history provider.History, err error) {
	transactions, err := p.list(ctx, "/transaction", checkoutsFrom)
	if err != nil {
		return history, err
	}
	for _, data := range transactions {
		metadata := gjson.Parse(data.Get("metadata").String()) // It may be an object, or a string that holds one.
		history.Checkouts = append(history.Checkouts, provider.PastCheckout{
			Payment: PaymentOf(data), Tenant: metadata.Get(provider.TenantField).String(),
			CreatedAt: data.Get("created_at").Time(),
		})
	}
	if history.Claims, err = p.refunds(ctx, claimsFrom); err != nil {
		return history, err
	}
	disputes, err := p.list(ctx, "/dispute", claimsFrom)
	for _, data := range disputes {
		if resolved := data.Get("resolution").String() != ""; resolved || data.Get("status").String() != "archived" {
			history.Claims = append(history.Claims, disputeOf(data, resolved))
		}
	}
	return history, err
}

func (p Paystack) refunds(ctx context.Context, from time.Time) (claims []provider.Claim, err error) {
	refunds, err := p.list(ctx, "/refund", from)
	for _, data := range refunds {
		if data.Get("status").String() != "processed" {
			continue
		}
		reference := cmp.Or(data.Get("transaction_reference").String(), data.Get("transaction.reference").String())
		if reference == "" { // The list may give only the transaction's number.
			transaction, err := p.call(ctx, http.MethodGet,
				"/transaction/"+url.PathEscape(data.Get("transaction").String()), nil)
			if err != nil {
				return nil, err
			}
			reference = transaction.Get("reference").String()
		}
		claims = append(claims, provider.Claim{
			PaymentID: reference, Kind: provider.ListedRefund, Key: data.Get("id").String(), Stands: true,
			Amount: data.Get("amount").Int() / scale(currencyOf(data)),
		})
	}
	return claims, err
}

func (p Paystack) list(ctx context.Context, path string, from time.Time) (all []gjson.Result, err error) {
	query := url.Values{"from": {from.UTC().Format(time.RFC3339)}, "perPage": {strconv.Itoa(pageSize)}}
	for page := 1; ; page++ {
		query.Set("page", strconv.Itoa(page))
		data, err := p.call(ctx, http.MethodGet, path+"?"+query.Encode(), nil)
		if err != nil {
			return nil, err
		}
		items := data.Array()
		if all = append(all, items...); len(items) < pageSize {
			return all, nil
		}
	}
}
