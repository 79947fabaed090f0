package links

import (
	"context"
	"strings"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/access"
	"waypost/internal/destination"
	"waypost/internal/fault"
	"waypost/internal/paging"
)

// Filter narrows a list. Its zero value keeps every link.
type Filter struct {
	// Search is plain text, looked for in the code, destination and title in any letter case.
	Search string
	State  State
	// OldestFirst turns the order round.
	OldestFirst bool
}

// List returns a page of the caller's links, newest first.
func (s *Service) List(ctx context.Context, filter Filter, request paging.Request) (page paging.Page[Link], err error) {
	query, err := s.filtered(ctx, filter)
	if err != nil {
		return page, err
	}
	window, err := request.Window(filter.OldestFirst)
	if err != nil {
		return page, err
	}
	rows, err := query.Modify(window.Apply).All(ctx)
	if err != nil {
		return page, err
	}
	described := make([]Link, len(rows))
	for i, row := range rows {
		if described[i], err = s.describe(ctx, row); err != nil {
			return page, err
		}
	}
	return paging.Cut(window, described), nil
}

// Count returns how many of the caller's links pass the filter.
func (s *Service) Count(ctx context.Context, filter Filter) (int, error) {
	query, err := s.filtered(ctx, filter)
	if err != nil {
		return 0, err
	}
	return query.Count(ctx)
}

func (s *Service) filtered(ctx context.Context, filter Filter) (*ent.LinkQuery, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return nil, err
	}
	if err := fault.CheckText("search", filter.Search, destination.MaxBytes); err != nil {
		return nil, err
	}
	query := s.Store.Ent.Link.Query().Where(link.DeletedAtIsNil())
	if filter.State != "" {
		query.Where(inState(filter.State, s.Now()))
	}
	if text := strings.TrimSpace(filter.Search); text != "" {
		query.Where(link.Or(link.CodeContainsFold(text), link.URLContainsFold(text), link.TitleContainsFold(text)))
	}
	return query, nil
}
