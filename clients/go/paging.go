package client

import (
	"cmp"
	"context"
	"errors"
	"iter"
)

// Pages yields every item of a list. fetch returns the page at a cursor, which is nil at first, and the next cursor.
func Pages[T any](fetch func(cursor *string) (items []T, next string, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for cursor := (*string)(nil); ; {
			items, next, err := fetch(cursor)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if cursor = &next; next == "" {
				return
			}
		}
	}
}

// Links yields every link that passes a filter.
func (c *Client) Links(ctx context.Context, filter ListLinksParams) iter.Seq2[Link, error] {
	return Pages(func(cursor *string) ([]Link, string, error) {
		filter.Cursor = cursor
		page, err := c.ListLinksWithResponse(ctx, &filter)
		if err != nil || page.JSON200 == nil {
			return nil, "", unreadable(err)
		}
		return page.JSON200.Items, page.JSON200.NextCursor.GetOrEmpty(), nil
	})
}

// Events yields pages from a cursor until it has caught up. Store each one's NextCursor together with its items.
func (c *Client) Events(ctx context.Context, from ListEventsParams) iter.Seq2[*EventPage, error] {
	return func(yield func(*EventPage, error) bool) {
		for {
			page, err := c.ListEventsWithResponse(ctx, &from)
			if err != nil || page.JSON200 == nil {
				yield(nil, unreadable(err))
				return
			}
			if from.Cursor = &page.JSON200.NextCursor; !yield(page.JSON200, nil) || !page.JSON200.HasMore {
				return
			}
		}
	}
}

func unreadable(err error) error { return cmp.Or(err, errors.New("the answer is not the API's JSON")) }
