package rest

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/links"
)

var workspaceTag = []string{"Workspace"}

func (a api) workspaceOperations() {
	register(a, huma.Operation{
		OperationID: "getMe", Method: http.MethodGet, Path: "/me", Tags: workspaceTag,
		Summary: "See whose key this is", Description: "Any valid key can.",
	}, a.me)
	register(a, huma.Operation{
		OperationID: "listTags", Method: http.MethodGet, Path: "/tags", Tags: workspaceTag, Summary: "List tags",
		Description: "The first 1,000 in use, in alphabetical order. Needs `LINKS_READ`.",
	}, func(ctx context.Context, _ *struct{}) (*reply[List[Tag]], error) {
		all, err := a.Links.Tags(ctx)
		return whole(all, func(t links.Tag) Tag { return Tag(t) }, err)
	})
	register(a, huma.Operation{
		OperationID: "getWallet", Method: http.MethodGet, Path: "/wallet", Tags: workspaceTag,
		Summary: "Read the wallet", Description: "Needs `WALLET_READ`.",
	}, func(ctx context.Context, _ *struct{}) (*reply[Wallet], error) {
		return presentWallet(a.Wallets.Get(ctx))
	})
	register(a, huma.Operation{
		OperationID: "updateWallet", Method: http.MethodPatch, Path: "/wallet", Tags: workspaceTag,
		Summary: "Set the low-balance alert", Description: "Needs `WALLET_WRITE`.",
	}, func(ctx context.Context, in *struct{ Body WalletEdit }) (*reply[Wallet], error) {
		after, err := a.Wallets.SetLowBalance(ctx, in.Body.LowBalance)
		return presentWallet(after, renamed(err, "amount", "lowBalance"))
	})
	register(a, huma.Operation{
		OperationID: "listTransactions", Method: http.MethodGet, Path: "/wallet/transactions", Tags: workspaceTag,
		Summary: "List the wallet's transactions", Description: "Newest first. Needs `WALLET_READ`.",
	}, a.listTransactions)
}

// Me is who is calling.
type Me struct {
	Workspace Workspace  `json:"workspace" doc:"Where the key acts."`
	KeyID     *string    `json:"keyId" doc:"The key's, or the connected app's. Null for a person."`
	Scopes    []string   `json:"scopes" doc:"What it may do."`
	ExpiresAt *time.Time `json:"expiresAt" doc:"When the key or the grant ends, if ever. An OAuth access token ends sooner."`
}

// Workspace is a tenant.
type Workspace struct {
	ID       string `json:"id" doc:"Opaque."`
	Name     string `json:"name" doc:"What its members call it."`
	TimeZone string `json:"timeZone" doc:"Where its days are cut."`
	Sandbox  bool   `json:"sandbox" doc:"True for a test key."`
}

func (a api) me(ctx context.Context, _ *struct{}) (*reply[Me], error) {
	row, err := a.Tenants.Current(ctx)
	if err != nil {
		return nil, err
	}
	caller, _ := access.Caller(ctx)
	me := Me{
		Workspace: Workspace{ids.Tenant.Format(row.ID), row.Name, row.TimeZone, caller.InSandbox},
		Scopes:    each(caller.Usable(), access.Scope.Name), ExpiresAt: inUTC(caller.KeyExpiresAt),
	}
	if caller.KeyID != uuid.Nil {
		me.KeyID = new(ids.APIKey.Format(caller.KeyID))
	}
	return &reply[Me]{me}, nil
}

// Tag is a tag in use.
type Tag struct {
	Name  string `json:"name" doc:"In lower case."`
	Links int    `json:"links" doc:"How many have it."`
}

// Money is an amount of one currency.
type Money struct {
	Amount   int64  `json:"amount" doc:"In minor units."`
	Currency string `json:"currency" doc:"Its ISO 4217 code."`
}

func presentMoney(m wallet.Money) Money { return Money{m.Amount, m.CurrencyCode()} }

// Wallet is what links are paid from.
type Wallet struct {
	Balance          Money  `json:"balance" doc:"What is left."`
	Debt             Money  `json:"debt" doc:"What is owed after a refund or a dispute."`
	PricePerLink     Money  `json:"pricePerLink" doc:"What the next paid link costs, rounded up."`
	PricePerThousand Money  `json:"pricePerThousand" doc:"The same exactly, for a thousand."`
	LinksLeft        *int64 `json:"linksLeft" doc:"How many the balance buys. Null if they are free."`
	LowBalance       Money  `json:"lowBalance" doc:"Below this, the admins get a mail."`
}

// WalletEdit changes the alert.
type WalletEdit struct {
	LowBalance int64 `json:"lowBalance" doc:"In minor units. 0 turns it off."`
}

func presentWallet(w wallet.Wallet, err error) (*reply[Wallet], error) {
	return &reply[Wallet]{Wallet{
		presentMoney(w.Balance), presentMoney(w.Debt), presentMoney(w.PricePerLink),
		presentMoney(wallet.Money{Amount: w.PerThousand(), Currency: w.Balance.Currency}), w.LinksLeft(),
		presentMoney(w.LowBalance),
	}}, err
}

// Transaction is one movement of money.
type Transaction struct {
	ID     string    `json:"id" doc:"Opaque."`
	At     time.Time `json:"at" doc:"When."`
	Kind   string    `json:"kind" doc:"Such as LINK_CHARGE or TOP_UP."`
	Amount Money     `json:"amount" doc:"Negative for a charge."`
	Note   string    `json:"note" doc:"The operator's, for a credit or a correction."`
	Link   *string   `json:"link" doc:"The hostname and code that a charge was for."`
}

func (a api) listTransactions(ctx context.Context, in *Paging) (*reply[List[Transaction]], error) {
	page, err := a.Wallets.Ledger(ctx, in.request())
	return &reply[List[Transaction]]{List[Transaction]{
		each(page.Items, func(t wallet.Transaction) Transaction {
			return Transaction{
				ids.Transaction.Format(t.ID), t.At.UTC(), strings.ToUpper(string(t.Kind)),
				presentMoney(a.Wallets.Money(t.Amount)), t.Note, t.Link,
			}
		}),
		nextCursor(page, func(t wallet.Transaction) string { return paging.Cursor(t.At, t.ID) }),
	}}, err
}
