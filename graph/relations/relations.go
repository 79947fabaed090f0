// Package relations owns the loaders that the rows of one page share. It stands apart so that the
// generated models can hold them.
package relations

import (
	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/moderation/rescreening"
)

// OfLinks loads each relation of a page of links at most once.
type OfLinks struct {
	ClickTotals func() (map[uuid.UUID]clicks.Counts, error)
	RecentDays  func() (map[uuid.UUID][]int64, error)
	Appealed    func() (map[uuid.UUID]bool, error)
	Broken      func() (map[uuid.UUID]*rescreening.Broken, error)
}
