package conversions

import (
	"cmp"
	"slices"

	"waypost/internal/billing/wallet"
)

// Results are what some clicks brought. The zero value is nothing.
type Results struct {
	Leads, Sales int64
	// Converted is the clicks that brought their first lead or sale.
	Converted int64
	// Revenue is net of refunds, for each currency in the order of their codes.
	Revenue []wallet.Money
}

// IsZero reports whether nothing happened.
func (r *Results) IsZero() bool { return r.Leads == 0 && r.Sales == 0 && len(r.Revenue) == 0 }

// Add never adds one currency to another.
func (r *Results) Add(more Results) {
	r.Leads, r.Sales, r.Converted = r.Leads+more.Leads, r.Sales+more.Sales, r.Converted+more.Converted
	for _, money := range more.Revenue {
		at, known := slices.BinarySearchFunc(r.Revenue, money.Currency, func(m wallet.Money, c wallet.Currency) int {
			return cmp.Compare(m.Currency, c)
		})
		if known {
			r.Revenue[at].Amount += money.Amount
		} else {
			r.Revenue = slices.Insert(r.Revenue, at, money)
		}
	}
}

// Subtract undoes Add, but keeps a currency that comes to nothing.
func (r *Results) Subtract(part Results) {
	less := Results{Leads: -part.Leads, Sales: -part.Sales, Converted: -part.Converted}
	for _, money := range part.Revenue {
		less.Revenue = append(less.Revenue, wallet.Money{Amount: -money.Amount, Currency: money.Currency})
	}
	r.Add(less)
}

// In returns the revenue in one currency.
func (r *Results) In(currency wallet.Currency) int64 {
	for _, money := range r.Revenue {
		if money.Currency == currency {
			return money.Amount
		}
	}
	return 0
}

// ByValue are results by their clicks' value in one dimension. A link's is the 16 bytes of its ID.
type ByValue map[string]*Results

// Add counts more for a value.
func (b ByValue) Add(value []byte, more Results) {
	sum := b[string(value)]
	if sum == nil {
		sum = &Results{}
		b[string(value)] = sum
	}
	sum.Add(more)
}

// Of returns a value's results.
func (b ByValue) Of(value string) Results { return *cmp.Or(b[value], &Results{}) }
