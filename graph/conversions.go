package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/billing/wallet"
	"waypost/internal/conversions"
	"waypost/internal/conversions/shops"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/edge/routing"
)

func presentConversion(c conversions.Conversion) generated.Conversion {
	p := c.Public()
	shown := generated.Conversion{
		Kind: generated.ConversionKind(p.Kind), EventID: p.EventID, Source: p.Source, CustomerID: p.CustomerID,
		OccurredAt: p.OccurredAt, LinkID: p.LinkID, ShortURL: c.ShortURL, ClickedAt: p.ClickedAt,
	}
	if p.Amount != nil {
		shown.Money = &wallet.Money{Amount: c.Amount, Currency: c.Currency}
	}
	if p.UTM != (conversions.SentUTM{}) {
		shown.Utm = new(routing.UTM(p.UTM))
	}
	return shown
}

func (r conversionsAPI) ConversionRecord(
	ctx context.Context, in generated.ConversionInput,
) (*generated.ConversionPayload, error) {
	receipt, err := r.conversions.Record(ctx, conversions.Event{
		Kind: fromEnum[conversions.Kind](in.Kind), EventID: in.EventID, CustomerID: value(in.CustomerID),
		ClickID: value(in.ClickID), Amount: in.Amount, Currency: value(in.Currency), OccurredAt: in.OccurredAt,
		SaleEventID: value(in.SaleEventID),
	})
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.ConversionPayload{UserErrors: problems}, err
	}
	return &generated.ConversionPayload{
		Conversion: new(presentConversion(receipt.Conversion)), Repeated: receipt.Repeated,
	}, nil
}

func presentCustomer(c conversions.Customer) generated.Customer {
	return generated.Customer{
		ID: ids.Customer.Format(c.ID), CustomerID: c.CustomerID, OtherNames: c.OtherNames, CreatedAt: c.CreatedAt,
		Leads: c.Leads, Sales: c.Sales, Revenue: c.Revenue,
	}
}

func (r conversionsAPI) Customers(
	ctx context.Context, first *int, after, search *string,
) (*generated.CustomerPage, error) {
	page, err := r.conversions.Customers(ctx, value(search), paging.Request{First: first, After: after})
	return &generated.CustomerPage{
		Nodes:    each(page.Items, presentCustomer),
		PageInfo: pageInfo(page, func(c conversions.Customer) string { return paging.Cursor(c.CreatedAt, c.ID) }),
	}, err
}

func (r conversionsAPI) Customer(ctx context.Context, id string) (*generated.Customer, error) {
	found, err := r.conversions.Customer(ctx, ids.Customer.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return new(presentCustomer(found)), nil
}

func (r conversionsOfCustomer) Events(
	ctx context.Context, of *generated.Customer, first *int, after *string,
) (*generated.ConversionPage, error) {
	page, err := r.conversions.EventsOf(ctx, ids.Customer.Parse(of.ID), paging.Request{First: first, After: after})
	return &generated.ConversionPage{
		Nodes:    each(page.Items, presentConversion),
		PageInfo: pageInfo(page, func(c conversions.Conversion) string { return paging.Cursor(c.OccurredAt, c.ID) }),
	}, err
}

func (r conversionsAPI) CustomerErase(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.conversions.EraseCustomer(ctx, ids.Customer.Parse(id)))
}

func (r conversionsAPI) ConversionSettings(ctx context.Context) (*generated.ConversionSettings, error) {
	settings, err := r.conversions.Settings(ctx)
	shown := &generated.ConversionSettings{
		Attribution: generated.AttributionLastClick, TrackByDefault: settings.TrackByDefault,
		PublishableKey: settings.PublishableKey, ScriptURL: r.shops.App.String() + conversions.ScriptPath,
	}
	if settings.FirstClick {
		shown.Attribution = generated.AttributionFirstClick
	}
	return shown, err
}

func (r conversionsAPI) ConversionSettingsUpdate(
	ctx context.Context, in generated.ConversionSettingsInput,
) (*generated.Outcome, error) {
	var firstClick *bool
	if in.Attribution != nil {
		firstClick = new(*in.Attribution == generated.AttributionFirstClick)
	}
	return outcome(ctx, r.conversions.Configure(ctx, firstClick, in.TrackByDefault))
}

func (r conversionsAPI) PublishableKeyRenew(ctx context.Context) (*generated.Outcome, error) {
	return outcome(ctx, r.conversions.RenewPublishableKey(ctx))
}

func presentShop(c shops.Connection) generated.ShopConnection {
	return generated.ShopConnection{
		ID: ids.Shop.Format(c.ID), Provider: toEnum[generated.ShopProvider](c.Provider), URL: c.URL,
		HasSecret: c.HasSecret, HeardAt: c.HeardAt, Heard: c.Heard,
	}
}

func (r conversionsAPI) ShopConnections(ctx context.Context) ([]generated.ShopConnection, error) {
	found, err := r.shops.List(ctx)
	return each(found, presentShop), err
}

func (r conversionsAPI) ShopConnect(
	ctx context.Context, provider generated.ShopProvider,
) (*generated.ShopConnectionPayload, error) {
	made, err := r.shops.Connect(ctx, fromEnum[conversions.Source](provider))
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.ShopConnectionPayload{UserErrors: problems}, err
	}
	return &generated.ShopConnectionPayload{Connection: new(presentShop(made))}, nil
}

func (r conversionsAPI) ShopSecretSet(ctx context.Context, id, secret string) (*generated.Outcome, error) {
	return outcome(ctx, r.shops.SetSecret(ctx, ids.Shop.Parse(id), secret))
}

func (r conversionsAPI) ShopDisconnect(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.shops.Disconnect(ctx, ids.Shop.Parse(id)))
}
