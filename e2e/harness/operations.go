package harness

import (
	"context"
	"fmt"
)

const userErrors = `userErrors { code message }`

// Link is a link that was just created.
type Link struct {
	ID, Code, ShortURL, URL string
	ResolvableWithinSeconds int
}

// Tenant is a tenant, and a client that acts for it.
type Tenant struct {
	Client
	ID string
}

// Mutate runs a mutation whose only argument is an input object of the named type.
func (c Client) Mutate(ctx context.Context, mutation, inputType string, input Object) error {
	return c.Do(ctx, fmt.Sprintf(`mutation($input: %s!) { %s(input: $input) { %s } }`, inputType, mutation, userErrors),
		Object{"input": input}, nil)
}

// MutateID runs a mutation whose only argument is an ID.
func (c Client) MutateID(ctx context.Context, mutation, id string) error {
	return c.Do(ctx, fmt.Sprintf(`mutation($id: ID!) { %s(id: $id) { %s } }`, mutation, userErrors),
		Object{"id": id}, nil)
}

// NewTenant provisions a tenant and credits its wallet, in minor units. It needs the operator's key.
func (c Client) NewTenant(ctx context.Context, name string, credit int64) (Tenant, error) {
	var made struct{ TenantID, APIKey string }
	err := c.Do(ctx,
		`mutation($name: String!) { tenantProvision(input: {name: $name}) { tenantId apiKey `+userErrors+` } }`,
		Object{"name": name}, &made)
	if err == nil && credit > 0 {
		err = c.Mutate(ctx, "walletCredit", "WalletCreditInput",
			Object{
				"tenantId": made.TenantID, "amount": credit, "note": "First credit", "idempotencyKey": made.TenantID,
			})
	}
	return Tenant{Client: Client{APIURL: c.APIURL, Key: made.APIKey}, ID: made.TenantID}, err
}

// CreateLink takes a LinkCreateInput.
func (c Client) CreateLink(ctx context.Context, input Object) (Link, error) {
	var made struct {
		Link                    Link
		ResolvableWithinSeconds int
	}
	err := c.Do(ctx, `mutation($input: LinkCreateInput!) {
		linkCreate(input: $input) { link { id code shortUrl url } resolvableWithinSeconds `+userErrors+` } }`,
		Object{"input": input}, &made)
	made.Link.ResolvableWithinSeconds = made.ResolvableWithinSeconds
	return made.Link, err
}

// UpdateLink takes a LinkUpdateInput.
func (c Client) UpdateLink(ctx context.Context, id string, input Object) error {
	return c.Do(ctx,
		`mutation($id: ID!, $input: LinkUpdateInput!) { linkUpdate(id: $id, input: $input) { `+userErrors+` } }`,
		Object{"id": id, "input": input}, nil)
}

// Clicks returns a link's live count of people's clicks.
func (c Client) Clicks(ctx context.Context, id string) (int64, error) {
	var link struct{ Clicks int64 }
	err := c.Do(ctx, `query($id: ID!) { link(id: $id) { clicks } }`, Object{"id": id}, &link)
	return link.Clicks, err
}

// Balance returns the wallet's balance in minor units.
func (c Client) Balance(ctx context.Context) (int64, error) {
	var tenant struct {
		Wallet struct{ Balance struct{ Amount int64 } }
	}
	err := c.Do(ctx, `{ tenant { wallet { balance { amount } } } }`, nil, &tenant)
	return tenant.Wallet.Balance.Amount, err
}
