package stripe

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"waypost/internal/billing/payments/provider"
)

// History implements provider.Provider.
func (s Stripe) History(
	ctx context.Context, checkoutsFrom, claimsFrom time.Time,
) (history provider.History, err error) {
	err = s.each(ctx, "/v1/checkout/sessions", checkoutsFrom, func(o object) {
		history.Checkouts = append(history.Checkouts, provider.PastCheckout{
			Payment: o.payment(), Tenant: o.Metadata[provider.TenantField], URL: o.URL,
			CreatedAt: time.Unix(o.Created, 0),
		})
	})
	if err == nil {
		err = s.each(ctx, "/v1/refunds", claimsFrom, func(o object) {
			history.Claims = append(history.Claims, *o.refund())
		})
	}
	if err == nil {
		err = s.each(ctx, "/v1/disputes", claimsFrom, func(o object) {
			history.Claims = append(history.Claims, *o.dispute(""))
		})
	}
	return history, err
}

func (s Stripe) each(ctx context.Context, path string, from time.Time, visit func(object)) error {
	query := url.Values{"created[gte]": {strconv.FormatInt(from.Unix(), 10)}, "limit": {"50"}}
	for {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet,
			strings.TrimSuffix(s.URL, "/")+path+"?"+query.Encode(), http.NoBody)
		if err != nil {
			return err
		}
		var page struct {
			Data    []object `json:"data"`
			HasMore bool     `json:"has_more"`
		}
		if err := provider.Call(request, s.SecretKey, &page); err != nil {
			return err
		}
		for _, o := range page.Data {
			visit(o)
			query.Set("starting_after", o.ID)
		}
		if !page.HasMore || len(page.Data) == 0 {
			return nil
		}
	}
}
