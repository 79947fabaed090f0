package links

import (
	"context"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/core/paging"
)

// Origin is where a link came from. The values are stored.
type Origin string

// A connected app counts as a key.
const (
	FromApp    Origin = "app"
	FromKey    Origin = "key"
	FromImport Origin = "import"
)

func originOf(ctx context.Context) Origin {
	if caller, _ := access.Caller(ctx); caller.UserID != uuid.Nil {
		return FromApp
	}
	return FromKey
}

// afterHandMade begins the cursor of a link in the second part of the list.
const afterHandMade = "."

// handMadeFirst reads two lists, newest first, of which each has an index.
func (s *Service) handMadeFirst(
	ctx context.Context, filter Filter, request paging.Request, inSecond bool,
) (rows []*ent.Link, err error) {
	err = s.filtered(ctx, filter, func(query *ent.LinkQuery) error {
		window, _ := request.Window(false) // List has checked it.
		if !inSecond {
			rows, err = query.Clone().Where(link.Origin(string(FromApp))).Modify(window.Apply).All(ctx)
			if err != nil || len(rows) > window.Size() {
				return err
			}
			window, _ = paging.Request{First: new(window.Size() - len(rows))}.Window(false)
		}
		rest, err := query.Where(link.OriginNEQ(string(FromApp))).Modify(window.Apply).All(ctx)
		rows = append(rows, rest...)
		return err
	})
	return rows, err
}
