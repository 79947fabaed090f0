package app

import (
	"context"
	"fmt"

	"waypost/internal/access"
	"waypost/internal/links"
	"waypost/internal/paging"
	"waypost/internal/up"
	"waypost/internal/wallet"
)

const (
	// startingCredit is GHS 100, or enough for startingLinks where the price is higher.
	startingCredit = 10_000
	startingLinks  = 2000
)

// Bootstrap gives a first start of `waypost up` an operator, and a tenant with credit and a link.
// Later starts find them and change nothing.
func (a *App) Bootstrap(ctx context.Context, saved up.Credentials) (up.Credentials, error) {
	var err error
	platform := access.AsPlatform(ctx)
	if saved.OperatorKey == "" {
		if saved.OperatorKey, err = a.Keys.Issue(platform, a.Store.Ent, "First operator", access.PlatformScopes...); err != nil {
			return saved, fmt.Errorf("make the operator's key: %w", err)
		}
	}
	if saved.APIKey == "" {
		if saved.APIKey, err = a.firstTenant(platform); err != nil {
			return saved, fmt.Errorf("make the first tenant: %w", err)
		}
	}
	if saved.WelcomeLink, err = a.welcomeLink(ctx, saved); err != nil {
		a.Log.WarnContext(ctx, "there is no example link to show", "error", err)
	}
	return saved, nil
}

func (a *App) firstTenant(ctx context.Context) (key string, err error) {
	tenant, key, err := a.Tenants.Provision(ctx, "My workspace")
	if err != nil {
		return "", err
	}
	amount := max(startingCredit, min(a.Settings.Wallet.PricePerLink, wallet.MaxAmount/startingLinks)*startingLinks)
	_, err = a.Wallets.Credit(ctx, wallet.Credit{TenantID: tenant.ID, Amount: amount, Note: "Starting credit", IdempotencyKey: "starting credit"})
	return key, err
}

// welcomeLink is made once. Later starts print it on today's port, or another if it has been stopped.
func (a *App) welcomeLink(ctx context.Context, saved up.Credentials) (string, error) {
	owner, err := a.Keys.Authenticate(ctx, saved.APIKey)
	if err != nil {
		return "", err
	}
	ctx = access.As(ctx, owner)
	if saved.WelcomeLink == "" {
		created, err := a.Links.Create(ctx, links.CreateInput{URL: "https://example.com/welcome", Title: new("Your first link"), ReuseExisting: true})
		return created.ShortURL, err
	}
	live, err := a.Links.List(ctx, links.Filter{State: links.Active, OldestFirst: true}, paging.Request{First: new(1)})
	if err != nil || len(live.Items) == 0 {
		return "", err
	}
	return live.Items[0].ShortURL, nil
}
