package wallet

import (
	"math/big"
	"slices"
	"sort"
)

// Tier is the price of each link in a UTC month after so many.
type Tier struct {
	After       int64 `json:"after"`
	PerThousand int64 `json:"perThousand"`
}

// Tariff says what a wallet's next links cost. Each is priced in thousandths of a minor unit. A charge rounds up, and
// the next ones use what it paid ahead, so that any run of links costs its exact sum, rounded up once.
type Tariff struct {
	// Tiers rise from an After of 0. Only a single one can be free.
	Tiers []Tier
	// Made counts this month's links, and Included those that a plan still covers.
	Made, Included int64
	Prepaid        int64
}

// PerThousand is the price of the next link that is paid for.
func (t Tariff) PerThousand() (price int64) {
	for _, tier := range t.Tiers {
		if tier.After <= t.Made+t.Included {
			price = tier.PerThousand
		}
	}
	return price
}

// Cost is that of the next links, up to MaxAmount.
func (t Tariff) Cost(links int) int64 { return min(t.cost(int64(links)), MaxAmount) }

// Quote is the most that the next links cost, whoever uses what has been paid ahead.
func (t Tariff) Quote(links int) int64 {
	t.Prepaid = 0
	return t.Cost(links)
}

// IsFractional reports whether a link can cost a part of a minor unit.
func (t Tariff) IsFractional() bool {
	return slices.ContainsFunc(t.Tiers, func(tier Tier) bool { return tier.PerThousand%1000 != 0 })
}

// cost stops at one more than any wallet holds.
func (t Tariff) cost(links int64) int64 {
	sum, end := big.NewInt(999-t.Prepaid), t.Made+links
	for _, tier := range slices.Backward(t.Tiers) {
		if start := max(tier.After, t.Made+t.Included); start < end {
			sum.Add(sum, new(big.Int).Mul(big.NewInt(end-start), big.NewInt(tier.PerThousand)))
			end = start
		}
	}
	if sum.Div(sum, big.NewInt(1000)).Cmp(big.NewInt(MaxAmount)) > 0 {
		return MaxAmount + 1
	}
	return sum.Int64()
}

// Buys is how many links an amount pays for, or nil if they are free.
func (t Tariff) Buys(amount int64) *int64 {
	if t.PerThousand() == 0 {
		return nil
	}
	return new(int64(sort.Search(int(MaxAmount), func(links int) bool { return t.cost(int64(links)+1) > amount })))
}

// Share is amount × part ÷ whole, rounded down. The part is at most the whole.
func Share(amount, part, whole int64) int64 {
	product := new(big.Int).Mul(big.NewInt(amount), big.NewInt(part))
	return product.Div(product, big.NewInt(whole)).Int64()
}
