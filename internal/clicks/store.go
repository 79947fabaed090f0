package clicks

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/platform/store"
)

// Store keeps clicks and the figures that are made from them.
type Store interface {
	Writer
	Reader
}

// Writer is called across tenants. Each of its methods is safe to interrupt and call again.
type Writer interface {
	// Add stores the rows if the transaction commits, and else none. The Counter then hears of them.
	Add(ctx context.Context, tx *store.Tx, rows []Row) error
	// Flush brings all that has been added into the totals.
	Flush(ctx context.Context) error
	// Merge makes the rollups quicker to read. It changes no figure.
	Merge(ctx context.Context) error
	// Age applies the Retention, and erases what deleted tenants still have. No other tenant's total changes.
	Age(ctx context.Context) error
	// Erase deletes a tenant's clicks and rollups.
	Erase(ctx context.Context, tenant uuid.UUID) error
	// HandOver gives one tenant's clicks of some links to another, and makes both tenants' rollups agree. It follows
	// Flush.
	HandOver(ctx context.Context, h Handover) error
	// Recount rebuilds the rollups from the raw clicks, and then the totals.
	Recount(ctx context.Context) error
	// Reclassify describes each raw click's user agent as this release would. It returns how many clicks changed.
	Reclassify(ctx context.Context) (changed int64, err error)
}

// Reader sees only the tenant in its context, unless that spans tenants. A Query comes with both bounds.
type Reader interface {
	// Read sums up clicks. Without shares it leaves out the breakdowns and the top links, and is quicker.
	Read(ctx context.Context, q Query, shares bool) (*Reading, error)
	// PerLink returns the clicks by people of every link that has any.
	PerLink(ctx context.Context, q Query) (map[uuid.UUID]int64, error)
	// CutAt returns when the raw clicks begin, if the range has clicks from before that.
	CutAt(ctx context.Context, q Query) (*time.Time, error)
	// Slots returns each link's clicks by people since a time, by rollup.Slot. Some may be from before it.
	Slots(ctx context.Context, links []uuid.UUID, since time.Time) (map[uuid.UUID]map[int64]int64, error)
	// Measure returns a metric for each of the steps that begin at these times, and when the raw clicks begin.
	Measure(ctx context.Context, q Query, metric Metric, starts []time.Time) ([]int64, time.Time, error)
	// List returns raw clicks.
	List(ctx context.Context, q Query, part Listing) ([]Row, error)
	// Requests returns how often each link has been asked for after a time, by people and programs.
	Requests(ctx context.Context, links []uuid.UUID, after time.Time) (map[uuid.UUID]int64, error)
	// DayCounts returns a UTC day's clicks of all classes: those stored raw, and those that the figures show.
	// Where two figures differ, it gives the one that is further out.
	DayCounts(ctx context.Context, utcDay time.Time) (stored, shown int64, err error)
}
