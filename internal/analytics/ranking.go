package analytics

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/conversions"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
)

// LinkShare is the figures of one link. ID is uuid.Nil where the caller cannot open it.
type LinkShare struct {
	ID       uuid.UUID
	ShortURL string
	Title    *string
	Figures
}

// TopLinks returns the most clicked links of a tenant or a domain.
func (r *Report) TopLinks(ctx context.Context, first *int, withResults bool) (top []LinkShare, err error) {
	size, err := listSize(first, clicks.MaxTopLinks)
	if err != nil || r.query.Link != uuid.Nil {
		return nil, err
	}
	lines, _, err := r.lines(ctx, rollup.Link, size, withResults)
	for _, line := range lines {
		top = append(top, LinkShare{ID: uuid.UUID([]byte(line.Value)), Figures: line.Figures})
	}
	return top, cmp.Or(err, r.name(ctx, top))
}

// name fills in what the caller may see of each link.
func (r *Report) name(ctx context.Context, shares []LinkShare) error {
	ids := make([]uuid.UUID, len(shares))
	for i := range shares {
		ids[i] = shares[i].ID
	}
	known, err := r.service.Links.DescribeAll(access.InTenant(ctx, r.tenant), ids)
	for i, id := range ids {
		l, found := known[id]
		if shares[i].ID, shares[i].ShortURL = uuid.Nil, cmp.Or(l.ShortURL, links.Gone); found && !r.public &&
			l.DeletedAt == nil {
			shares[i].ID, shares[i].Title = id, l.Title
		}
	}
	return err
}

// everyLink returns each link that had a click or a result, unnamed and in no order. The caller must not change it.
func (r *Report) everyLink(ctx context.Context) ([]LinkShare, error) {
	return r.ranked.get(func() (all []LinkShare, err error) {
		counts, err := inTurn(ctx, r, func() (map[uuid.UUID]int64, error) {
			return r.service.Clicks.PerLink(ctx,
				r.query)
		})
		var results conversions.ByValue
		if err == nil && !r.withoutConversions {
			results, err = r.resultsBy(ctx, rollup.Link, nil)
		}
		for id, n := range counts {
			all = append(all, LinkShare{ID: id, Figures: Figures{n, results.Of(string(id[:]))}})
			delete(results, string(id[:]))
		}
		for id, only := range results {
			all = append(all, LinkShare{ID: uuid.UUID([]byte(id)), Figures: Figures{Results: *only}})
		}
		return all, err
	})
}

// Rank is what links are ranked by: clicks, leads, sales, or revenue in a currency.
type Rank struct {
	By       string
	Currency string
}

// rankOffset keeps a rank positive, as a cursor needs, where refunds outweigh sales.
const rankOffset = 1 << 56

func (rank Rank) measure() (func(*Figures) int64, error) {
	var currency wallet.Currency
	switch {
	case rank.By == "leads":
		return func(f *Figures) int64 { return f.Leads }, nil
	case rank.By == "sales":
		return func(f *Figures) int64 { return f.Sales }, nil
	case rank.By != "revenue":
		return func(f *Figures) int64 { return f.Clicks }, nil
	case currency.UnmarshalText([]byte(rank.Currency)) != nil:
		return nil, fault.At("currency", fault.InvalidInput, "Name the currency to rank by, such as GHS.")
	}
	return func(f *Figures) int64 { return f.In(currency) + rankOffset }, nil
}

func (r *Report) inRank(ctx context.Context, rank Rank) (all []LinkShare, of func(*Figures) int64, err error) {
	if of, err = rank.measure(); err == nil {
		all, err = r.everyLink(ctx)
	}
	all = slices.Clone(all)
	slices.SortFunc(all, func(a, b LinkShare) int {
		return cmp.Or(cmp.Compare(of(&b.Figures), of(&a.Figures)), bytes.Compare(b.ID[:], a.ID[:]))
	})
	return all, of, err
}

// Ranking is a page of the links that had a click or a result.
type Ranking struct {
	paging.Page[LinkShare]
	Total     int
	EndCursor *string
}

// Ranking has no limit but that of a page.
func (r *Report) Ranking(ctx context.Context, rank Rank, request paging.Request, withResults bool) (Ranking, error) {
	window, err := request.Window(false)
	if err != nil {
		return Ranking{}, err
	} else if withResults && r.withoutConversions {
		return Ranking{}, errConversionsNotShared
	}
	all, of, err := r.inRank(ctx, rank)
	if err != nil {
		return Ranking{}, err
	}
	page := Ranking{Total: len(all)}
	page.Page = paging.Cut(window, slices.DeleteFunc(all, func(l LinkShare) bool {
		return !window.Admits(of(&l.Figures), l.ID)
	}))
	if n := len(page.Items); n > 0 {
		page.EndCursor = new(paging.RankCursor(of(&page.Items[n-1].Figures), page.Items[n-1].ID))
	}
	return page, r.name(ctx, page.Items)
}

// Channels returns the figures of each of a campaign's channels, in its order.
func (r *Report) Channels(ctx context.Context, c campaigns.Campaign) ([]Line, error) {
	all, err := r.everyLink(ctx)
	lines := make([]Line, len(c.Channels))
	for i, channel := range c.Channels {
		lines[i].Value = channel.Name()
	}
	for _, l := range all {
		if place := slices.Index(c.LinkIDs, l.ID); place >= 0 {
			lines[place%len(lines)].add(l.Figures)
		}
	}
	return lines, err
}
