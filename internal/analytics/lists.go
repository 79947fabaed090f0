package analytics

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/ent/link"
	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links"
)

const (
	defaultListed = 10
	maxRecent     = 100
)

// LinkShare is the clicks on one link. ID is uuid.Nil where the caller cannot open it.
type LinkShare struct {
	ID       uuid.UUID
	ShortURL string
	Title    *string
	Clicks   int64
}

// Click is one recent click.
type Click struct {
	At       time.Time
	ShortURL string
	Values   [rollup.Dimensions]string
}

func listSize(first *int, most int) (int, error) {
	if first == nil {
		return defaultListed, nil
	} else if *first < 0 || *first > most {
		return 0, fault.At("first", fault.InvalidInput, "This list holds between 0 and %d items, not %d.", most, *first)
	}
	return *first, nil
}

// TopLinks returns the most clicked links of a tenant or a domain.
func (r *Report) TopLinks(ctx context.Context, first *int) (top []LinkShare, err error) {
	size, err := listSize(first, clicks.MaxTopLinks)
	if err != nil || r.query.Link != uuid.Nil {
		return nil, err
	}
	reading, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	shares := reading.TopLinks[:min(size, len(reading.TopLinks))]
	known, err := r.linksNamed(ctx, len(shares), func(i int) string { return shares[i].Value })
	for _, share := range shares {
		l, found := known[share.Value]
		shown := LinkShare{ShortURL: l.ShortURL, Clicks: share.Clicks}
		if found && !r.public && l.DeletedAt == nil {
			shown.ID, shown.Title = l.ID, l.Title
		}
		top = append(top, shown)
	}
	return top, err
}

// Recent returns the latest clicks by people. A shared page shows none, since each is one person's.
func (r *Report) Recent(ctx context.Context, first *int) (shown []Click, err error) {
	size, err := listSize(first, maxRecent)
	if err != nil || r.public {
		return nil, err
	}
	release, err := readings.Take(ctx, r.share())
	if err != nil {
		return nil, err
	}
	defer release()
	recent, err := r.service.Clicks.Recent(ctx, r.query, size)
	if err != nil {
		return nil, err
	}
	known, err := r.linksNamed(ctx, len(recent), func(i int) string { return string(recent[i].Link[:]) })
	for _, click := range recent {
		shown = append(shown, Click{
			At: click.At, ShortURL: known[string(click.Link[:])].ShortURL, Values: click.Values(),
		})
	}
	return shown, err
}

// linksNamed looks up links by their values in the Link dimension.
func (r *Report) linksNamed(ctx context.Context, count int, value func(int) string) (map[string]links.Link, error) {
	ctx = access.InTenant(ctx, r.query.Tenant)
	ids := make([]uuid.UUID, count)
	for i := range ids {
		ids[i] = uuid.UUID([]byte(value(i)))
	}
	rows, err := r.service.Store.Ent.Link.Query().Where(link.IDIn(ids...)).All(ctx)
	known := map[string]links.Link{}
	for i := 0; i < len(rows) && err == nil; i++ {
		known[string(rows[i].ID[:])], err = r.service.Links.Describe(ctx, rows[i])
	}
	return known, err
}
