package wallet

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const mostListed = 10

// PriceList is what the operator sells, and for how much.
type PriceList struct {
	Tiers   []Tier  `json:"tiers"`
	Bonuses []Bonus `json:"bonuses"`
	Plans   []Plan  `json:"plans"`
	// Domains and Members are what a workspace may have without a plan. Nil is no limit.
	Domains *int64 `json:"domains"`
	Members *int64 `json:"members"`
}

// Bonus is added to a top-up of at least From.
type Bonus struct {
	From    int64 `json:"from"`
	Percent int   `json:"percent"`
}

// Plan is paid by the month.
type Plan struct {
	Name    string `json:"name"`
	Price   int64  `json:"price"`
	Links   int64  `json:"links"`
	Domains int64  `json:"domains"`
	Members int64  `json:"members"`
}

// Tariff is that of someone with no plan who has made no link this month.
func (l PriceList) Tariff() Tariff { return Tariff{Tiers: l.Tiers} }

// BonusOn is what a top-up earns.
func (l PriceList) BonusOn(amount int64) (earned int64) {
	for _, bonus := range l.Bonuses {
		if amount >= bonus.From {
			earned = max(earned, Share(amount, int64(bonus.Percent), 100))
		}
	}
	return earned
}

// PriceList is the operator's, or until there is one the settings' single price. It is public.
func (s *Service) PriceList(ctx context.Context, db store.DB) (PriceList, error) {
	saved, err := store.Column[PriceList](access.AcrossTenants(ctx), db, `SELECT list FROM price_list`)
	if len(saved) == 0 {
		return PriceList{Tiers: []Tier{{PerThousand: s.PerThousand()}}}, err
	}
	return saved[0], err
}

// Welcome is the credit that each verified address gets once.
func (s Settings) Welcome(list PriceList) int64 {
	return *cmp.Or(s.SignUpCredit, new(list.Tariff().Cost(int(s.FreeLinks))))
}

// SetPriceList holds from the next charge. Whoever is on a plan keeps it as it was.
func (s *Service) SetPriceList(ctx context.Context, list PriceList) error {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return err
	}
	if err := list.tidy(); err != nil {
		return err
	}
	return s.Store.InTx(access.AcrossTenants(ctx), func(tx *store.Tx) error {
		before, err := s.PriceList(ctx, tx)
		if err != nil {
			return err
		}
		tx.Queue(access.AcrossTenants(ctx), `
			INSERT INTO price_list VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET list = $2`, access.PlatformTenant,
			list)
		event := audit.Event{Action: audit.PriceListUpdate, Over: access.PlatformTenant}
		event.Changes.Note("tiers", fmt.Sprint(before.Tiers), fmt.Sprint(list.Tiers))
		event.Changes.Note("bonuses", fmt.Sprint(before.Bonuses), fmt.Sprint(list.Bonuses))
		event.Changes.Note("plans", fmt.Sprint(before.Plans), fmt.Sprint(list.Plans))
		return s.Audit.Record(ctx, tx, event)
	})
}

// tidy returns the first thing that is wrong.
func (l *PriceList) tidy() (problem error) {
	require := func(holds bool, field, message string) {
		if !holds && problem == nil {
			problem = fault.At(field, fault.InvalidInput, "%s", message)
		}
	}
	atLeast := func(least int64, field string, number *int64) {
		require(inRange(number) && (number == nil || *number >= least), field,
			map[int64]string{0: "This must be 0 or more.", 1: "This must be more than 0."}[least])
	}
	require(len(l.Tiers) > 0 && l.Tiers[0].After == 0, "tiers", "The first tier must begin after 0 links.")
	require(max(len(l.Tiers), len(l.Bonuses), len(l.Plans)) <= mostListed, "",
		fmt.Sprintf("There can be at most %d each of tiers, bonuses and plans.", mostListed))
	if problem != nil {
		return problem
	}
	for i, tier := range l.Tiers {
		at := fmt.Sprintf("tiers.%d.", i)
		require(inRange(&tier.After) && (i == 0 || tier.After > l.Tiers[i-1].After), at+"after",
			"Each tier must begin after more links than the one before.")
		atLeast(min(1, int64(len(l.Tiers)-1+len(l.Plans))), at+"perThousand", &tier.PerThousand)
	}
	for i, bonus := range l.Bonuses {
		at := fmt.Sprintf("bonuses.%d.", i)
		atLeast(1, at+"from", &bonus.From)
		require(bonus.Percent >= 1 && bonus.Percent <= 100, at+"percent", "A bonus is between 1 and 100 percent.")
	}
	for i := range l.Plans {
		plan, at := &l.Plans[i], fmt.Sprintf("plans.%d.", i)
		name, err := fault.Name("name", plan.Name)
		require(err == nil, at+"name", "A plan needs a name of one line, and at most 100 characters.")
		plan.Name = name
		require(!slices.ContainsFunc(l.Plans[:i], func(other Plan) bool { return other.Name == name }), at+"name",
			"Another plan has this name.")
		atLeast(1, at+"price", &plan.Price)
		atLeast(0, at+"links", &plan.Links)
		atLeast(0, at+"domains", &plan.Domains)
		atLeast(0, at+"members", &plan.Members)
	}
	atLeast(0, "domains", l.Domains)
	atLeast(1, "members", l.Members)
	return problem
}
