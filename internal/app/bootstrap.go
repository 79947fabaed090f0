package app

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/paging"
	"waypost/internal/links"
	"waypost/internal/local/up"
)

const (
	// startingCredit is GHS 100, or enough for startingLinks where the price is higher.
	startingCredit = 10_000
	startingLinks  = 2000

	firstEmail = "operator@waypost.localhost"
)

// Bootstrap gives a first start of `waypost up` an operator, and a tenant with credit and a link.
// Later starts find them and change nothing.
func (a *App) Bootstrap(ctx context.Context, saved up.Credentials) (up.Credentials, error) {
	var err error
	platform := access.AsPlatform(ctx)
	if saved.OperatorKey == "" {
		saved.OperatorKey, err = a.Keys.Issue(platform, a.Store.Ent, "First operator", access.PlatformScopes...)
		if err != nil {
			return saved, fmt.Errorf("make the operator's key: %w", err)
		}
	}
	first := saved.APIKey == ""
	if first {
		if saved.APIKey, err = a.firstTenant(platform); err != nil {
			return saved, fmt.Errorf("make the first tenant: %w", err)
		}
	}
	if saved.Email == "" {
		saved.Email, saved.Password = firstEmail, strings.ToLower(rand.Text())
		if err := a.firstUser(platform, saved); err != nil {
			return saved, fmt.Errorf("make the first account: %w", err)
		}
	}
	if saved.WelcomeLink, err = a.welcomeLink(ctx, saved.APIKey, first); err != nil {
		a.Log.WarnContext(ctx, "there is no example link to show", "error", err)
	}
	status, err := a.Holds.Status(platform)
	saved.Warnings = status.Warnings()
	return saved, err
}

func (a *App) firstTenant(ctx context.Context) (key string, err error) {
	tenant, key, err := a.Tenants.Provision(ctx, "My workspace")
	if err != nil {
		return "", err
	}
	amount := max(startingCredit,
		wallet.Tariff{Tiers: []wallet.Tier{{PerThousand: a.Wallets.PerThousand()}}}.Cost(startingLinks))
	_, err = a.Wallets.Credit(ctx, wallet.Credit{
		TenantID: tenant.ID, Amount: amount, Note: "Starting credit", IdempotencyKey: "starting credit",
	})
	return key, err
}

// firstUser is an operator, and owns the first tenant.
func (a *App) firstUser(ctx context.Context, saved up.Credentials) error {
	person, err := a.Accounts.AddOperator(ctx, saved.Email, "Operator", saved.Password)
	if err != nil {
		return err
	}
	key, err := a.Keys.Authenticate(ctx, saved.APIKey)
	if err != nil {
		return err
	}
	return a.Store.Ent.Membership.Create().SetUserID(person.ID).SetRole(access.Owner).SetCreatedAt(a.Now()).
		Exec(access.InTenant(ctx, key.TenantID))
}

// welcomeLink is made once. Later starts print it on today's port, or another if it has been stopped.
func (a *App) welcomeLink(ctx context.Context, key string, first bool) (string, error) {
	owner, err := a.Keys.Authenticate(ctx, key)
	if err != nil {
		return "", err
	}
	ctx = access.As(ctx, owner)
	if first {
		created, err := a.Links.Create(ctx, links.CreateInput{
			Settings:      links.Settings{URL: "https://example.com/welcome", Title: new("Your first link")},
			ReuseExisting: true,
		})
		return created.ShortURL, err
	}
	live, err := a.Links.List(ctx, links.Filter{State: links.Active}, links.Oldest, paging.Request{First: new(1)})
	if err != nil || len(live.Items) == 0 {
		return "", err
	}
	return live.Items[0].ShortURL, nil
}
