package checker

import (
	"context"
	"fmt"

	"waypost/e2e/harness"
)

// books are what the API says of the tenant.
type books struct {
	// links are by ID, and leave out the deleted. clicks includes theirs.
	links         map[string]listedLink
	clicks        int
	balance, debt int64
}

type listedLink struct {
	ID, URL, State string
	Clicks         int
}

func (c *Checker) readBooks(ctx context.Context) (books, error) {
	var tenant struct {
		Stats  struct{ Clicks int }
		Wallet struct{ Balance, Debt struct{ Amount int64 } }
	}
	if err := c.tenant.Do(ctx, `{ tenant { stats { clicks } wallet { balance { amount } debt { amount } } } }`, nil,
		&tenant); err != nil {
		return books{}, fmt.Errorf("read the tenant: %w", err)
	}
	b := books{map[string]listedLink{}, tenant.Stats.Clicks, tenant.Wallet.Balance.Amount, tenant.Wallet.Debt.Amount}
	for variables := (harness.Object{}); ; {
		var page struct {
			Edges    []struct{ Node listedLink }
			PageInfo struct {
				HasNextPage bool
				EndCursor   string
			}
		}
		err := c.tenant.Do(ctx, `query($after: Cursor) { links(first: 250, after: $after) {
			edges { node { id url state clicks } } pageInfo { hasNextPage endCursor } } }`, variables, &page)
		if err != nil {
			return books{}, fmt.Errorf("list the links: %w", err)
		}
		for _, edge := range page.Edges {
			b.links[edge.Node.ID] = edge.Node
		}
		if !page.PageInfo.HasNextPage {
			return b, nil
		}
		variables["after"] = page.PageInfo.EndCursor
	}
}

func (r *record) judgeBooks(report *Report, b books, price int64) {
	byLink, all := r.tallies()
	report.Clicks, report.MayBeLost, report.Unanswered = b.clicks, all.mayBeLost, all.unanswered
	if !all.allows(b.clicks) {
		report.violate(Clicks, "the tenant has %d clicks, against %+v", b.clicks, all)
	}
	unclaimed := len(b.links)
	for _, l := range r.links {
		listed, found := b.links[l.id]
		if found {
			unclaimed--
		}
		switch want := l.latest(); {
		case !found && want.deleted:
		case !found:
			report.violate(LostLink, "the API does not list %s", l.code)
		case listed.URL != want.url || listed.State != want.listedAs():
			report.violate(Stale, "the API lists %s as %+v, not %+v", l.code, listed, want)
		case !byLink[l].allows(listed.Clicks):
			report.violate(Clicks, "%s has %d clicks, against %+v", l.code, listed.Clicks, byLink[l])
		}
	}
	if unclaimed > 0 {
		report.violate(Money, "the API lists %d links that no client was told of", unclaimed)
	}
	if want := r.credited - price*int64(len(r.links)); b.balance != want || want < 0 || b.debt != 0 {
		report.violate(Money, "the balance is %d and the debt %d, after credits of %d and %d links at %d", b.balance,
			b.debt, r.credited, len(r.links), price)
	}
}

func (s state) listedAs() string {
	switch {
	case s.deleted:
		return "nothing"
	case s.blocked:
		return "BLOCKED"
	case s.deactivated:
		return "DEACTIVATED"
	}
	return "ACTIVE"
}
