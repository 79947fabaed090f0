package analytics

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
)

const (
	defaultListed = 10
	maxRecent     = 100
)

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
	ids := make([]uuid.UUID, len(recent))
	for i := range recent {
		ids[i] = recent[i].Link
	}
	known, err := r.service.Links.DescribeAll(access.InTenant(ctx, r.tenant), ids)
	for _, click := range recent {
		shown = append(shown, Click{At: click.At, ShortURL: known[click.Link].ShortURL, Values: click.Values()})
	}
	return shown, err
}
