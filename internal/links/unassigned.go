package links

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/store"
)

// Kind is what a link does for a visitor.
type Kind string

// Every kind.
const (
	Redirect   Kind = "REDIRECT"
	Page       Kind = "PAGE"
	Unassigned Kind = "UNASSIGNED"
)

func kindOf(url string) Kind {
	switch url {
	case destination.Unassigned:
		return Unassigned
	case destination.OwnPage:
		return Page
	default:
		return Redirect
	}
}

// Kind follows from the link's destination.
func (l Link) Kind() Kind { return kindOf(l.URL) }

// Only a batch, an import and a restored version can leave a link unassigned.
var errNoDestination = fault.At("url", fault.InvalidURL, "The destination must be an http or https address.")

const maxBatch = 1000

// Batch is some codes to print before they have a destination.
type Batch struct {
	Count  int
	Domain string
	// Title is followed by each code's number.
	Title   string
	Tags    []string
	MaxCost *int64
}

// CreateUnassigned makes and charges for all of a batch, or none.
func (s *Service) CreateUnassigned(ctx context.Context, batch Batch) (made []uuid.UUID, err error) {
	if batch.Count < 1 || batch.Count > maxBatch {
		return nil, fault.At("count", fault.InvalidInput, "A batch has between 1 and %d codes.", maxBatch)
	}
	wanted := make([]Settings, batch.Count)
	for i := range wanted {
		wanted[i] = Settings{URL: destination.Unassigned, Tags: batch.Tags}
		if title := strings.TrimSpace(batch.Title); title != "" {
			wanted[i].Title = new(fmt.Sprintf("%s %d", title, i+1))
		}
	}
	_, err = s.CreateTogether(ctx, batch.Domain, wanted, batch.MaxCost, func(_ *store.Tx, ids []uuid.UUID) error {
		made = ids
		return nil
	})
	if err != nil {
		return nil, err
	}
	return made, nil
}
